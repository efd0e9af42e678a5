// The ops of the tensor dialect. Most cases read an old value after an update.

// RUN: exg-opt %s --exg-bufferize | %{run-upstream} | FileCheck %s
// RUN: exg-opt %s --exg-bufferize=always-copy | %{run-upstream} | FileCheck %s

!Row = tensor<4xi32>
!Any = tensor<?xi32>

func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})

func.func private @show(%x: !Row) {
  %unranked = tensor.cast %x : !Row to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}

func.func private @show_any(%x: !Any) {
  %unranked = tensor.cast %x : !Any to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}

// Returns [1, 2, 3, 4] in a buffer that may be overwritten.
func.func private @fresh() -> !Row {
  %r = tensor.generate {
  ^bb0(%i: index):
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %e = arith.index_cast %next : index to i32
    tensor.yield %e : i32
  } : !Row
  return %r : !Row
}

func.func @pad() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v8 = arith.constant 8 : i32
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %padded = tensor.pad %x low[%c1] high[%c2] {
  ^bb0(%i: index):
    %e = arith.index_cast %i : index to i32
    tensor.yield %e : i32
  } : !Row to !Any
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %z = tensor.insert %v8 into %padded[%c2] : !Any
  // CHECK: [0, 1, 8, 3, 4, 5, 6]
  func.call @show_any(%z) : (!Any) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  return
}

// The padding reads the source, which must not lie in the result meanwhile.
func.func @pad_reads_source() {
  %c3 = arith.constant 3 : index
  %x = func.call @fresh() : () -> !Row
  %padded = tensor.pad %x low[2] high[0] {
  ^bb0(%i: index):
    %e = tensor.extract %x[%c3] : !Row
    %sum = arith.addi %e, %e : i32
    tensor.yield %sum : i32
  } : !Row to tensor<6xi32>
  %r = tensor.cast %padded : tensor<6xi32> to !Any
  // CHECK: [8, 8, 1, 2, 3, 4]
  func.call @show_any(%r) : (!Any) -> ()
  return
}

func.func @generate() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %reversed = tensor.generate {
  ^bb0(%i: index):
    %j = arith.subi %c3, %i : index
    %e = tensor.extract %x[%j] : !Row
    tensor.yield %e : i32
  } : !Row
  // CHECK: [4, 3, 2, 1]
  func.call @show(%reversed) : (!Row) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  return
}

// Each element updates its own version of the captured tensor.
func.func @generate_updates_capture() {
  %c1 = arith.constant 1 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %r = tensor.generate {
  ^bb0(%i: index):
    %y = tensor.insert %v9 into %x[%i] : !Row
    %e = tensor.extract %y[%c1] : !Row
    tensor.yield %e : i32
  } : !Row
  // CHECK: [2, 9, 2, 2]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @from_elements_and_splat() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %v1 = arith.constant 1 : i32
  %v2 = arith.constant 2 : i32
  %v3 = arith.constant 3 : i32
  %v4 = arith.constant 4 : i32
  %v7 = arith.constant 7 : i32
  %v9 = arith.constant 9 : i32
  %x = tensor.from_elements %v1, %v2, %v3, %v4 : !Row
  %y = tensor.insert %v9 into %x[%c1] : !Row
  %s = tensor.splat %v7[%c3] : !Any
  %t = tensor.insert %v9 into %s[%c1] : !Any
  // CHECK: [1, 9, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  // CHECK: [7, 9, 7]
  func.call @show_any(%t) : (!Any) -> ()
  // CHECK: [7, 7, 7]
  func.call @show_any(%s) : (!Any) -> ()
  return
}

func.func @reshape() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %shape = tensor.from_elements %c2, %c2 : tensor<2xindex>
  %square = tensor.reshape %x(%shape) : (!Row, tensor<2xindex>) -> tensor<?x?xi32>
  %updated = tensor.insert %v9 into %square[%c1, %c0] : tensor<?x?xi32>
  %flat = tensor.collapse_shape %updated [[0, 1]] : tensor<?x?xi32> into !Any
  // CHECK: [1, 2, 9, 4]
  func.call @show_any(%flat) : (!Any) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @reshape_strided_slice() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %odd = tensor.extract_slice %x[1] [2] [2] : !Row to tensor<2xi32>
  %shape = arith.constant dense<[2, 1]> : tensor<2xi32>
  %column = tensor.reshape %odd(%shape) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x1xi32>
  %y = tensor.insert %v9 into %x[%c3] : !Row
  %e = tensor.extract %column[%c1, %c0] : tensor<2x1xi32>
  %z = tensor.insert %e into %y[%c0] : !Row
  // CHECK: [4, 2, 3, 9]
  func.call @show(%z) : (!Row) -> ()
  return
}

func.func @concat() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %head = tensor.extract_slice %x[0] [%c2] [1] : !Row to !Any
  %r = tensor.concat dim(0) %y, %head, %y : (!Row, !Any, !Row) -> !Any
  // CHECK: [9, 2, 3, 4, 1, 2, 9, 2, 3, 4]
  func.call @show_any(%r) : (!Any) -> ()
  return
}

func.func @overlapping_slices() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = func.call @fresh() : () -> !Row
  %head = tensor.extract_slice %x[0] [%c3] [1] : !Row to !Any
  %r = tensor.insert_slice %head into %x[%c1] [%c3] [1] : !Any into !Row
  // CHECK: [1, 1, 2, 3]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @unranked_round_trip() {
  %c0 = arith.constant 0 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %unranked = tensor.cast %x : !Row to tensor<*xi32>
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %rank = tensor.rank %unranked : tensor<*xi32>
  %size = tensor.dim %unranked, %c0 : tensor<*xi32>
  %back = tensor.cast %unranked : tensor<*xi32> to !Row
  %e = arith.index_cast %size : index to i32
  %z = tensor.insert %e into %back[%rank] : !Row
  // CHECK: [1, 4, 3, 4]
  func.call @show(%z) : (!Row) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  return
}

func.func @select() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v9 = arith.constant 9 : i32
  %true = arith.constant true
  %false = arith.constant false
  %x = func.call @fresh() : () -> !Row
  %constant = arith.constant dense<[5, 6, 7, 8]> : !Row
  %a = arith.select %true, %x, %constant : !Row
  %b = arith.select %false, %x, %constant : !Row
  %p = tensor.insert %v9 into %a[%c0] : !Row
  %q = tensor.insert %v9 into %b[%c1] : !Row
  // CHECK: [9, 2, 3, 4]
  func.call @show(%p) : (!Row) -> ()
  // CHECK: [5, 9, 7, 8]
  func.call @show(%q) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  // CHECK: [5, 6, 7, 8]
  func.call @show(%constant) : (!Row) -> ()
  return
}

func.func @complex_elements() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %other = complex.constant [3.0 : f32, 4.0 : f32] : complex<f32>
  %x = tensor.splat %one : tensor<2xcomplex<f32>>
  %y = tensor.insert %other into %x[%c0] : tensor<2xcomplex<f32>>
  %z = tensor.insert %other into %x[%c1] : tensor<2xcomplex<f32>>
  %both = tensor.concat dim(0) %y, %z
      : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  %r = tensor.generate {
  ^bb0(%i: index):
    %e = tensor.extract %both[%i] : tensor<4xcomplex<f32>>
    %imaginary = complex.im %e : complex<f32>
    %whole = arith.fptosi %imaginary : f32 to i32
    tensor.yield %whole : i32
  } : !Row
  // CHECK: [4, 2, 2, 4]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @main() {
  call @pad() : () -> ()
  call @pad_reads_source() : () -> ()
  call @generate() : () -> ()
  call @generate_updates_capture() : () -> ()
  call @from_elements_and_splat() : () -> ()
  call @reshape() : () -> ()
  call @reshape_strided_slice() : () -> ()
  call @concat() : () -> ()
  call @overlapping_slices() : () -> ()
  call @unranked_round_trip() : () -> ()
  call @select() : () -> ()
  call @complex_elements() : () -> ()
  return
}

// Tensors that come from, or go to, memory that the program changes itself.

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

ml_program.global private mutable @state(dense<[1, 2, 3, 4]> : !Row) : !Row
ml_program.global private @fixed(dense<[5, 6, 7, 8]> : !Row) : !Row

func.func private @clear_first() {
  %c0 = arith.constant 0 : index
  %v0 = arith.constant 0 : i32
  %old = ml_program.global_load @state : !Row
  %new = tensor.insert %v0 into %old[%c0] : !Row
  ml_program.global_store @state = %new : !Row
  return
}

// A load is a value, whatever is stored later.
func.func @globals() {
  %c1 = arith.constant 1 : index
  %v9 = arith.constant 9 : i32
  %old = ml_program.global_load @state : !Row
  call @clear_first() : () -> ()
  %new = ml_program.global_load @state : !Row
  %local = tensor.insert %v9 into %new[%c1] : !Row
  %last = ml_program.global_load @state : !Row
  // CHECK: [1, 2, 3, 4]
  func.call @show(%old) : (!Row) -> ()
  // CHECK: [0, 9, 3, 4]
  func.call @show(%local) : (!Row) -> ()
  // CHECK: [0, 2, 3, 4]
  func.call @show(%last) : (!Row) -> ()
  return
}

func.func @constant_global() {
  %c1 = arith.constant 1 : index
  %v9 = arith.constant 9 : i32
  %x = ml_program.global_load @fixed : !Row
  %y = tensor.insert %v9 into %x[%c1] : !Row
  %again = ml_program.global_load @fixed : !Row
  // CHECK: [5, 9, 7, 8]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [5, 6, 7, 8]
  func.call @show(%again) : (!Row) -> ()
  return
}

// Unless it is writable, the buffer keeps its contents.
func.func @to_tensor() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v1 = arith.constant 1 : i32
  %v9 = arith.constant 9 : i32
  %buffer = memref.alloc() : memref<4xi32>
  linalg.fill ins(%v1 : i32) outs(%buffer : memref<4xi32>)
  %x = bufferization.to_tensor %buffer restrict : memref<4xi32> to !Row
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %kept = memref.load %buffer[%c0] : memref<4xi32>
  %z = tensor.insert %kept into %y[%c3] : !Row
  // CHECK: [9, 1, 1, 1]
  func.call @show(%z) : (!Row) -> ()
  return
}

// The buffer changes through an alias, and is freed, while the tensor lives.
func.func @to_tensor_of_changing_buffer() {
  %c0 = arith.constant 0 : index
  %v1 = arith.constant 1 : i32
  %v9 = arith.constant 9 : i32
  %true = arith.constant true
  %buffer = memref.alloc() : memref<4xi32>
  %alias = arith.select %true, %buffer, %buffer : memref<4xi32>
  linalg.fill ins(%v1 : i32) outs(%buffer : memref<4xi32>)
  %x = bufferization.to_tensor %buffer : memref<4xi32> to !Row
  memref.store %v9, %alias[%c0] : memref<4xi32>
  %y = bufferization.to_tensor %buffer : memref<4xi32> to !Row
  memref.dealloc %buffer : memref<4xi32>
  // CHECK: [1, 1, 1, 1]
  func.call @show(%x) : (!Row) -> ()
  // CHECK: [9, 1, 1, 1]
  func.call @show(%y) : (!Row) -> ()
  return
}

func.func @to_buffer() {
  %c0 = arith.constant 0 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %buffer = bufferization.to_buffer %x : !Row to memref<4xi32>
  memref.store %v9, %buffer[%c0] : memref<4xi32>
  %y = bufferization.to_tensor %buffer : memref<4xi32> to !Row
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @to_read_only_buffer() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %buffer = bufferization.to_buffer %x read_only : !Row to memref<4xi32, strided<[?], offset: ?>>
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %first = tensor.extract %y[%c0] : !Row
  %i = arith.index_cast %first : i32 to index
  %j = arith.subi %i, %c9 : index
  %old = memref.load %buffer[%j] : memref<4xi32, strided<[?], offset: ?>>
  %z = tensor.insert %old into %y[%c3] : !Row
  // CHECK: [9, 2, 3, 1]
  func.call @show(%z) : (!Row) -> ()
  return
}

func.func @alloc_tensor() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v1 = arith.constant 1 : i32
  %v2 = arith.constant 2 : i32
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %copy = bufferization.alloc_tensor() copy(%x) : !Row
  %y = tensor.insert %v9 into %copy[%c0] : !Row
  %empty = bufferization.alloc_tensor(%c2) : !Any
  %ones = linalg.fill ins(%v1 : i32) outs(%empty : !Any) -> !Any
  %twos = linalg.fill ins(%v2 : i32) outs(%empty : !Any) -> !Any
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  // CHECK: [1, 1]
  func.call @show_any(%ones) : (!Any) -> ()
  // CHECK: [2, 2]
  func.call @show_any(%twos) : (!Any) -> ()
  bufferization.dealloc_tensor %ones : !Any
  return
}

func.func @materialize_in_buffer() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v8 = arith.constant 8 : i32
  %v9 = arith.constant 9 : i32
  %buffer = memref.alloc() : memref<4xi32>
  %x = func.call @fresh() : () -> !Row
  %y = tensor.insert %v9 into %x[%c0] : !Row
  bufferization.materialize_in_destination %y in restrict writable %buffer
      : (!Row, memref<4xi32>) -> ()
  %z = tensor.insert %v8 into %y[%c1] : !Row
  %stored = bufferization.to_tensor %buffer : memref<4xi32> to !Row
  // CHECK: [9, 8, 3, 4]
  func.call @show(%z) : (!Row) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show(%stored) : (!Row) -> ()
  return
}

// The destination is a tensor, but the buffer behind it must get the value.
func.func @materialize_in_tensor() {
  %c3 = arith.constant 3 : index
  %v0 = arith.constant 0 : i32
  %buffer = memref.alloc() : memref<4xi32>
  linalg.fill ins(%v0 : i32) outs(%buffer : memref<4xi32>)
  %destination = bufferization.to_tensor %buffer restrict writable : memref<4xi32> to !Row
  %x = func.call @fresh() : () -> !Row
  %r = bufferization.materialize_in_destination %x in %destination : (!Row, !Row) -> !Row
  %last = memref.load %buffer[%c3] : memref<4xi32>
  %all = tensor.splat %last : !Row
  // CHECK: [1, 2, 3, 4]
  func.call @show(%r) : (!Row) -> ()
  // CHECK: [4, 4, 4, 4]
  func.call @show(%all) : (!Row) -> ()
  return
}

func.func @memory_space() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v1 = arith.constant 1 : i32
  %v9 = arith.constant 9 : i32
  %empty = bufferization.alloc_tensor() {memory_space = 1 : i64} : !Row
  %ones = linalg.fill ins(%v1 : i32) outs(%empty : !Row) -> !Row
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %ones) -> !Row {
    %next = tensor.insert %v9 into %t[%i] : !Row
    scf.yield %next : !Row
  }
  %x = func.call @fresh() : () -> !Row
  %sum = linalg.add ins(%r, %ones : !Row, !Row) outs(%x : !Row) -> !Row
  // CHECK: [10, 10, 2, 2]
  func.call @show(%sum) : (!Row) -> ()
  return
}

// A tensor in another memory space meets a branch and a callee.
func.func @mixed_memory_spaces() {
  %v1 = arith.constant 1 : i32
  %true = arith.constant true
  %empty = bufferization.alloc_tensor() {memory_space = 1 : i64} : !Row
  %ones = linalg.fill ins(%v1 : i32) outs(%empty : !Row) -> !Row
  %x = func.call @fresh() : () -> !Row
  %r = arith.select %true, %ones, %x : !Row
  // CHECK: [1, 1, 1, 1]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @main() {
  call @globals() : () -> ()
  call @constant_global() : () -> ()
  call @to_tensor() : () -> ()
  call @to_tensor_of_changing_buffer() : () -> ()
  call @to_buffer() : () -> ()
  call @to_read_only_buffer() : () -> ()
  call @alloc_tensor() : () -> ()
  call @materialize_in_buffer() : () -> ()
  call @materialize_in_tensor() : () -> ()
  call @memory_space() : () -> ()
  call @mixed_memory_spaces() : () -> ()
  return
}

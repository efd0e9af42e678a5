// Transfers that write only some elements must keep the others.

// RUN: exg-opt %s --exg-bufferize | %{run-upstream} | FileCheck %s
// RUN: exg-opt %s --exg-bufferize=always-copy | %{run-upstream} | FileCheck %s

!Row = tensor<4xi32>

func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})

func.func private @show(%x: !Row) {
  %unranked = tensor.cast %x : !Row to tensor<*xi32>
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

func.func @transfer_part() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v0 = arith.constant 0 : i32
  %x = func.call @fresh() : () -> !Row
  %pair = vector.transfer_read %x[%c0], %v0 : !Row, vector<2xi32>
  %y = vector.transfer_write %pair, %x[%c1] : vector<2xi32>, !Row
  // CHECK: [1, 1, 2, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @transfer_whole() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v0 = arith.constant 0 : i32
  %x = func.call @fresh() : () -> !Row
  %nines = arith.constant dense<9> : vector<4xi32>
  %y = vector.transfer_write %nines, %x[%c0] : vector<4xi32>, !Row
  %old = vector.transfer_read %x[%c2], %v0 : !Row, vector<3xi32>
  %z = vector.transfer_write %old, %y[%c0] : vector<3xi32>, !Row
  // CHECK: [3, 4, 0, 9]
  func.call @show(%z) : (!Row) -> ()
  return
}

// The vector is as large as the tensor, but starts inside it.
func.func @run_time_offset() {
  %c0 = arith.constant 0 : index
  %x = func.call @fresh() : () -> !Row
  %first = tensor.extract %x[%c0] : !Row
  %i = arith.index_cast %first : i32 to index
  %nines = arith.constant dense<9> : vector<4xi32>
  %y = vector.transfer_write %nines, %x[%i] : vector<4xi32>, !Row
  // CHECK: [1, 9, 9, 9]
  func.call @show(%y) : (!Row) -> ()
  return
}

func.func @one_row() {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %nines = arith.constant dense<9> : vector<2xi32>
  %y = vector.transfer_write %nines, %x[%c0, %c0] : vector<2xi32>, tensor<2x2xi32>
  %flat = tensor.collapse_shape %y [[0, 1]] : tensor<2x2xi32> into !Row
  // CHECK: [9, 9, 3, 4]
  func.call @show(%flat) : (!Row) -> ()
  return
}

func.func @mask_operand() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %x = func.call @fresh() : () -> !Row
  %nines = arith.constant dense<9> : vector<4xi32>
  %mask = vector.create_mask %c2 : vector<4xi1>
  %y = vector.transfer_write %nines, %x[%c0], %mask : vector<4xi32>, !Row
  // CHECK: [9, 9, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @masked_write() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %x = func.call @fresh() : () -> !Row
  %nines = arith.constant dense<9> : vector<4xi32>
  %mask = vector.create_mask %c3 : vector<4xi1>
  %y = vector.mask %mask {
    vector.transfer_write %nines, %x[%c0] : vector<4xi32>, !Row
  } : vector<4xi1> -> !Row
  // CHECK: [9, 9, 9, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @masked_read() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v7 = arith.constant 7 : i32
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %mask = vector.create_mask %c1 : vector<2xi1>
  %old = vector.mask %mask {
    vector.transfer_read %x[%c0], %v7 : !Row, vector<2xi32>
  } : vector<2xi1> -> vector<2xi32>
  %z = vector.transfer_write %old, %y[%c2] : vector<2xi32>, !Row
  // CHECK: [9, 2, 1, 7]
  func.call @show(%z) : (!Row) -> ()
  return
}

func.func @gather() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %y = tensor.insert %v9 into %x[%c0] : !Row
  %indices = arith.constant dense<[3, 0]> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %old = vector.gather %x[%c0] [%indices], %all, %indices
      : !Row, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  %z = vector.transfer_write %old, %y[%c2] : vector<2xi32>, !Row
  // CHECK: [9, 2, 4, 1]
  func.call @show(%z) : (!Row) -> ()
  return
}

func.func @main() {
  call @transfer_part() : () -> ()
  call @transfer_whole() : () -> ()
  call @run_time_offset() : () -> ()
  call @one_row() : () -> ()
  call @mask_operand() : () -> ()
  call @masked_write() : () -> ()
  call @masked_read() : () -> ()
  call @gather() : () -> ()
  return
}

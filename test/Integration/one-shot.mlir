// The ops of exg under upstream's bufferization.

// RUN: exg-opt %s --one-shot-bufferize=bufferize-function-boundaries --cse --exg-export \
// RUN:   | %{run-upstream} | FileCheck %s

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

exg.variable @state = dense<[5, 6, 7, 8]> : !Row

func.func @branch() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v8 = arith.constant 8 : i32
  %v9 = arith.constant 9 : i32
  %true = arith.constant true
  %false = arith.constant false
  %x = func.call @fresh() : () -> !Row
  %a = exg.if %true -> !Row {
    %y = tensor.insert %v9 into %x[%c0] : !Row
    exg.yield %y : !Row
  } else {
    exg.yield %x : !Row
  }
  %b = exg.if %false -> !Row {
    exg.yield %a : !Row
  } else {
    exg.yield %x : !Row
  }
  %c = tensor.insert %v8 into %b[%c1] : !Row
  // CHECK: [9, 2, 3, 4]
  func.call @show(%a) : (!Row) -> ()
  // CHECK: [1, 8, 3, 4]
  func.call @show(%c) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

// Two carries and a capture are one tensor at first, and the carries trade places.
func.func @for() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = func.call @fresh() : () -> !Row
  %r:2 = exg.for %i = %c0 to %c3 step %c1 carry (%a = %x, %b = %x) : !Row, !Row {
    %sum = linalg.add ins(%a, %x : !Row, !Row) outs(%a : !Row) -> !Row
    exg.yield %b, %sum : !Row, !Row
  }
  // CHECK: [2, 4, 6, 8]
  func.call @show(%r#0) : (!Row) -> ()
  // CHECK: [3, 6, 9, 12]
  func.call @show(%r#1) : (!Row) -> ()
  return
}

// Each trip starts from the same capture, and the old carry is read after its update.
func.func @updates_in_loop() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %v0 = arith.constant 0 : i32
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %start = func.call @fresh() : () -> !Row
  %r = exg.for %i = %c0 to %c2 step %c1 carry (%a = %start) : !Row {
    %y = tensor.insert %v0 into %x[%i] : !Row
    %b = tensor.insert %v9 into %a[%c3] : !Row
    %sum = linalg.add ins(%a, %y : !Row, !Row) outs(%y : !Row) -> !Row
    %next = linalg.add ins(%sum, %b : !Row, !Row) outs(%b : !Row) -> !Row
    exg.yield %next : !Row
  }
  // CHECK: [5, 12, 21, 30]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @while() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v0 = arith.constant 0 : i32
  %v5 = arith.constant 5 : i32
  %x = arith.constant dense<[1, 2, 3, 4]> : !Row
  %r:2 = exg.while (%a = %x, %b = %x) : !Row, !Row {
    %sum = linalg.add ins(%a, %b : !Row, !Row) outs(%a : !Row) -> !Row
    %first = tensor.extract %sum[%c0] : !Row
    %more = arith.cmpi slt, %first, %v5 : i32
    exg.condition(%more) %b, %sum : !Row, !Row
  } do (%a, %b) {
    %next = tensor.insert %v0 into %b[%c3] : !Row
    exg.yield %a, %next : !Row, !Row
  }
  // CHECK: [3, 6, 9, 0]
  func.call @show(%r#0) : (!Row) -> ()
  // CHECK: [5, 10, 15, 0]
  func.call @show(%r#1) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

// The body of a kernel must leave its input alone, and may yield it.
func.func @kernel() {
  %c0 = arith.constant 0 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %empty = tensor.empty() : !Row
  %r:2 = exg.kernel ins(%x : !Row) outs(%empty, %empty : !Row, !Row) {
  ^bb0(%a: !Row):
    %sum = linalg.add ins(%a, %a : !Row, !Row) outs(%a : !Row) -> !Row
    exg.yield %sum, %a : !Row, !Row
  } -> !Row, !Row
  %y = tensor.insert %v9 into %r#1[%c0] : !Row
  // CHECK: [2, 4, 6, 8]
  func.call @show(%r#0) : (!Row) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @variable() {
  %c0 = arith.constant 0 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %old = exg.read @state : !Row
  %done = exg.write @state, %x : !Row -> !exg.token
  %later = exg.after %x, [%done : !exg.token] : !Row
  %y = tensor.insert %v9 into %later[%c0] : !Row
  %new = exg.read @state : !Row
  // CHECK: [5, 6, 7, 8]
  func.call @show(%old) : (!Row) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show(%y) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%new) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @main() {
  call @branch() : () -> ()
  call @for() : () -> ()
  call @updates_in_loop() : () -> ()
  call @while() : () -> ()
  call @kernel() : () -> ()
  call @variable() : () -> ()
  return
}

// The loops and branches of scf and affine, and recursion.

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

// A loop as upstream tiles it, with a shorter last tile.
func.func private @add_tiled(%x: !Any, %y: !Any) -> !Any {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %x, %c0 : !Any
  %r = scf.for %i = %c0 to %n step %c3 iter_args(%t = %y) -> !Any {
    %size = affine.min affine_map<(i)[n] -> (3, n - i)>(%i)[%n]
    %in = tensor.extract_slice %x[%i] [%size] [1] : !Any to !Any
    %out = tensor.extract_slice %t[%i] [%size] [1] : !Any to !Any
    %sum = linalg.add ins(%in, %out : !Any, !Any) outs(%out : !Any) -> !Any
    %next = tensor.insert_slice %sum into %t[%i] [%size] [1] : !Any into !Any
    scf.yield %next : !Any
  }
  return %r : !Any
}

func.func @tiled() {
  %row = func.call @fresh() : () -> !Row
  %x = tensor.cast %row : !Row to !Any
  %twice = call @add_tiled(%x, %x) : (!Any, !Any) -> !Any
  %thrice = call @add_tiled(%x, %twice) : (!Any, !Any) -> !Any
  // CHECK: [3, 6, 9, 12]
  func.call @show_any(%thrice) : (!Any) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show_any(%x) : (!Any) -> ()
  return
}

// Each thread reads the half that the other one writes.
func.func @forall_swaps_halves() {
  %c2 = arith.constant 2 : index
  %x = func.call @fresh() : () -> !Row
  %r = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %x) -> !Row {
    %j = arith.subi %c2, %i : index
    %half = tensor.extract_slice %x[%j] [2] [1] : !Row to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %half into %out[%i] [2] [1] : tensor<2xi32> into !Row
    }
  }
  // CHECK: [3, 4, 1, 2]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @forall_updates_tiles() {
  %x = func.call @fresh() : () -> !Row
  %r = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %x) -> !Row {
    %half = tensor.extract_slice %out[%i] [2] [1] : !Row to tensor<2xi32>
    %twice = linalg.add ins(%half, %half : tensor<2xi32>, tensor<2xi32>)
        outs(%half : tensor<2xi32>) -> tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %out[%i] [2] [1] : tensor<2xi32> into !Row
    }
  }
  // CHECK: [2, 4, 6, 8]
  func.call @show(%r) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

// What no thread writes keeps its value, and a capture stays as it is for all.
func.func @forall_writes_part() {
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %shared = func.call @fresh() : () -> !Row
  %r = scf.forall (%i) in (2) shared_outs(%out = %x) -> !Row {
    %own = tensor.insert %v9 into %shared[%i] : !Row
    %first = tensor.extract_slice %own[0] [1] [1] : !Row to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %first into %out[%i] [1] [1] : tensor<1xi32> into !Row
    }
  }
  // CHECK: [9, 1, 3, 4]
  func.call @show(%r) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @index_switch() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> !Row {
    %next = scf.index_switch %i -> !Row
    case 0 {
      %u = tensor.insert %v9 into %t[%c0] : !Row
      scf.yield %u : !Row
    }
    case 1 {
      scf.yield %t : !Row
    }
    default {
      %u = linalg.add ins(%t, %x : !Row, !Row) outs(%x : !Row) -> !Row
      scf.yield %u : !Row
    }
    scf.yield %next : !Row
  }
  // CHECK: [10, 4, 6, 8]
  func.call @show(%r) : (!Row) -> ()
  return
}

func.func @execute_region() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v8 = arith.constant 8 : i32
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  %r:2 = scf.execute_region -> (!Row, !Row) {
    %y = tensor.insert %v9 into %x[%c0] : !Row
    scf.yield %y, %x : !Row, !Row
  }
  %z = tensor.insert %v8 into %r#1[%c1] : !Row
  // CHECK: [9, 2, 3, 4]
  func.call @show(%r#0) : (!Row) -> ()
  // CHECK: [1, 8, 3, 4]
  func.call @show(%z) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

// Each trip starts from the same tensor.
func.func @affine_for() {
  %v9 = arith.constant 9 : i32
  %x = func.call @fresh() : () -> !Row
  affine.for %i = 0 to 2 {
    %y = tensor.insert %v9 into %x[%i] : !Row
    // CHECK: [9, 2, 3, 4]
    // CHECK: [1, 9, 3, 4]
    func.call @show(%y) : (!Row) -> ()
  }
  return
}

// The size of the carry changes from trip to trip.
func.func @growing_carry() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v1 = arith.constant 1 : i32
  %start = tensor.splat %v1[%c1] : !Any
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %start) -> !Any {
    %old = tensor.extract %t[%i] : !Any
    %new = arith.addi %old, %v1 : i32
    %u = tensor.insert %new into %t[%i] : !Any
    %next = tensor.concat dim(0) %t, %u : (!Any, !Any) -> !Any
    scf.yield %next : !Any
  }
  // CHECK: [1, 2, 1, 3]
  func.call @show_any(%r) : (!Any) -> ()
  // CHECK: [1]
  func.call @show_any(%start) : (!Any) -> ()
  return
}

func.func @shrinking_carry() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v9 = arith.constant 9 : i32
  %row = func.call @fresh() : () -> !Row
  %x = tensor.cast %row : !Row to !Any
  %r = scf.while (%t = %x) : (!Any) -> !Any {
    %n = tensor.dim %t, %c0 : !Any
    %more = arith.cmpi ugt, %n, %c2 : index
    scf.condition(%more) %t : !Any
  } do {
  ^bb0(%t: !Any):
    %n = tensor.dim %t, %c0 : !Any
    %rest = arith.subi %n, %c1 : index
    %tail = tensor.extract_slice %t[1] [%rest] [1] : !Any to !Any
    %next = tensor.insert %v9 into %tail[%c0] : !Any
    scf.yield %next : !Any
  }
  // CHECK: [9, 4]
  func.call @show_any(%r) : (!Any) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show_any(%x) : (!Any) -> ()
  return
}

func.func @arms_of_different_sizes() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v8 = arith.constant 8 : i32
  %v9 = arith.constant 9 : i32
  %true = arith.constant true
  %row = func.call @fresh() : () -> !Row
  %x = tensor.cast %row : !Row to !Any
  %r = scf.if %true -> !Any {
    %head = tensor.extract_slice %x[0] [%c2] [1] : !Any to !Any
    scf.yield %head : !Any
  } else {
    scf.yield %x : !Any
  }
  %y = tensor.insert %v9 into %x[%c0] : !Any
  %z = tensor.insert %v8 into %r[%c1] : !Any
  // CHECK: [1, 8]
  func.call @show_any(%z) : (!Any) -> ()
  // CHECK: [9, 2, 3, 4]
  func.call @show_any(%y) : (!Any) -> ()
  return
}

// Each level reads its argument after the levels below have updated theirs.
func.func private @recurse(%x: !Row, %n: index) -> !Row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v0 = arith.constant 0 : i32
  %done = arith.cmpi eq, %n, %c0 : index
  %r = scf.if %done -> !Row {
    scf.yield %x : !Row
  } else {
    %m = arith.subi %n, %c1 : index
    %y = tensor.insert %v0 into %x[%m] : !Row
    %below = func.call @recurse(%y, %m) : (!Row, index) -> !Row
    %sum = linalg.add ins(%below, %x : !Row, !Row) outs(%below : !Row) -> !Row
    scf.yield %sum : !Row
  }
  return %r : !Row
}

func.func @recursion() {
  %c2 = arith.constant 2 : index
  %x = func.call @fresh() : () -> !Row
  %r = call @recurse(%x, %c2) : (!Row, index) -> !Row
  // CHECK: [2, 2, 9, 12]
  func.call @show(%r) : (!Row) -> ()
  // CHECK: [1, 2, 3, 4]
  func.call @show(%x) : (!Row) -> ()
  return
}

func.func @main() {
  call @tiled() : () -> ()
  call @forall_swaps_halves() : () -> ()
  call @forall_updates_tiles() : () -> ()
  call @forall_writes_part() : () -> ()
  call @index_switch() : () -> ()
  call @execute_region() : () -> ()
  call @affine_for() : () -> ()
  call @growing_carry() : () -> ()
  call @shrinking_carry() : () -> ()
  call @arms_of_different_sizes() : () -> ()
  call @recursion() : () -> ()
  return
}

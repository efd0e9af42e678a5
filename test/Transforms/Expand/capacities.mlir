// RUN: exg-opt %s --exg-import --exg-expand-sequences --exg-check-extents --canonicalize --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// A size from data is checked once, and the result is packed.
// CHECK-LABEL: exg.graph @from_data(
// CHECK-SAME:    %[[MOST:.+]]: index {exg.open = #exg.open<name = "capacity0", typical = 128, capacity = true>}
// CHECK-SAME:    -> (tensor<?xf32> {exg.packed = tensor<?x?xf32>}, tensor<2xi64>)
// CHECK:         exg.extent %{{.+}} at_most %[[MOST]] capacity "capacity0"
// CHECK-NOT:     exg.extent
// CHECK:         exg.return
func.func @from_data(%box: tensor<index>, %x: tensor<f32>) -> tensor<?x?xf32> {
  %n = tensor.extract %box[] : tensor<index>
  %element = tensor.extract %x[] : tensor<f32>
  %square = tensor.splat %element[%n, %n] : tensor<?x?xf32>
  return %square : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: exg.graph @bounded(%arg0: tensor<index>) -> (tensor<99xf32>
// CHECK:         exg.extent %{{.+}} at_most %c99 capacity "frames"
exg.graph @bounded(%box: tensor<index>) -> tensor<?xf32> attributes {exg.bounds = {frames = 99}} {
  %count = tensor.extract %box[] : tensor<index>
  %most = exg.capacity "frames"
  %n = exg.extent %count at_most %most
  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one[%n] : tensor<?xf32>
  exg.return %ones : tensor<?xf32>
}

// -----

// Two elements, and two more in each of ten trips.
// CHECK-LABEL: exg.graph @counted(%arg0: tensor<2xf32>) -> (tensor<22xf32>
func.func @counted(%x: tensor<2xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 10 : index
  %init = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %init) -> tensor<?xf32> {
    %longer = tensor.concat dim(0) %a, %x : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// CHECK-LABEL: exg.graph @arms({{.*}}) -> (tensor<5xf32>
func.func @arms(%flag: tensor<i1>, %x: tensor<2xf32>, %y: tensor<5xf32>) -> tensor<?xf32> {
  %r = exg.if %flag : tensor<i1> -> tensor<?xf32> {
    %short = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
    exg.yield %short : tensor<?xf32>
  } else {
    %long = tensor.cast %y : tensor<5xf32> to tensor<?xf32>
    exg.yield %long : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// A carry that broadcasts against its input needs no capacity of the caller.
// CHECK-LABEL: exg.graph @stretched(
// CHECK-NOT:     capacity
// CHECK:         exg.return
func.func @stretched(%first: tensor<?xf32>, %x: tensor<?xf32>, %box: tensor<index>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.extract %box[] : tensor<index>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %first) -> tensor<?xf32> {
    %sum = exg.elementwise add %h, %x : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
    scf.yield %sum : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

func.func @bound_from_data(%box: tensor<index>) {
  %n = tensor.extract %box[] : tensor<index>
  // expected-error @below {{has a bound that does not follow from sizes}}
  %m = exg.extent %n at_most %n
  return
}

// -----

func.func @name_of_a_dimension(%x: tensor<?xf32> {exg.dims = ["n"]}, %box: tensor<index>) {
  %count = tensor.extract %box[] : tensor<index>
  // expected-error @below {{needs a name that is not empty, and that no open dimension has}}
  %most = exg.capacity "n"
  %m = exg.extent %count at_most %most
  return
}

// -----

func.func @in_an_element(%x: tensor<4xi1>) -> tensor<4xi1> {
  %r = linalg.map ins(%x : tensor<4xi1>) outs(%x : tensor<4xi1>) (%flag: i1, %init: i1) {
    // expected-error @below {{depends on data, so it cannot lie in 'linalg.generic'}}
    exg.admit %flag, "it must be set"
    linalg.yield %flag : i1
  }
  return %r : tensor<4xi1>
}

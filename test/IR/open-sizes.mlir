// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @named
// CHECK-SAME:    {exg.open = #exg.open<name = "n", typical = 8, bound = 512>}
// CHECK-SAME:    {exg.dims = ["n", ""]}
// CHECK-SAME:    {exg.name = "pairs"}
// CHECK:         exg.admit %{{.+}}, "the length is {}" (%arg0)
// CHECK:         exg.reshape %{{.+}} sizes(%arg0) : tensor<?x4xf32> -> tensor<?x2x2xf32>
// CHECK:         exg.broadcast %{{.+}} sizes(%arg0, %arg0)
exg.graph @named(%n: index {exg.open = #exg.open<name = "n", typical = 8, bound = 512>},
                 %x: tensor<?x4xf32> {exg.dims = ["n", ""]}, %flag: i1)
    -> (tensor<?x?x2x2xf32> {exg.name = "pairs"}) {
  exg.admit %flag, "the length is {}" (%n)
  %y = exg.reshape %x sizes(%n) : tensor<?x4xf32> -> tensor<?x2x2xf32>
  %z = exg.broadcast %y sizes(%n, %n) : tensor<?x2x2xf32> -> tensor<?x?x2x2xf32>
  exg.return %z : tensor<?x?x2x2xf32>
}

// A `?` broadcasts to any static size but one.
// CHECK-LABEL: @inferred
exg.graph @inferred(%x: tensor<?x?x?xf32>, %y: tensor<0x1x3xf32>) {
  %z = exg.elementwise add %x, %y : tensor<?x?x?xf32>, tensor<0x1x3xf32> -> tensor<0x?x3xf32>
  exg.return
}

// CHECK-LABEL: @shelves
// CHECK:         %[[ARENA:.+]] = exg.arena : !exg.arena<?>
// CHECK:         %[[LOW:.+]] = exg.shelf %[[ARENA]] : !exg.arena<256>
// CHECK:         exg.shelf %[[ARENA]] bytes %arg0 above(%[[LOW]] : !exg.arena<256>) : !exg.arena<?>
exg.graph @shelves(%size: index) {
  %arena = exg.arena : !exg.arena<?>
  %low = exg.shelf %arena : !exg.arena<256>
  %high = exg.shelf %arena bytes %size above(%low : !exg.arena<256>) : !exg.arena<?>
  %slot = exg.slot %high[0] : !exg.arena<?> -> memref<?xi8>
  exg.return
}

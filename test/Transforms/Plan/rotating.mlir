// RUN: exg-opt %s --exg-plan-memory=forbid-heap | FileCheck %s

!Row = memref<16xf32>

// CHECK-LABEL: @one_carry(
// CHECK-NEXT:    memref.alloc() {{.*}} : memref<128xi8>
// CHECK:         scf.for {{.*}} iter_args(%[[OLD:.+]] = %arg0)
// CHECK:           memref.extract_aligned_pointer_as_index %[[OLD]]
// CHECK:           %[[SHARE:.+]] = arith.select
// CHECK:           %[[NEW:.+]] = memref.view %{{.+}}[%[[SHARE]]]
// CHECK:           scf.yield %[[NEW]]
func.func @one_carry(%x: !Row, %n: index) {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %x) -> !Row {
    %new = memref.alloc() : !Row
    memref.copy %old, %new : !Row to !Row
    scf.yield %new : !Row
  }
  memref.copy %r, %x : !Row to !Row
  return
}

// The last two instances are live while a third is made.
// CHECK-LABEL: @two_carries(
// CHECK-NEXT:    memref.alloc() {{.*}} : memref<192xi8>
// CHECK-NOT:     memref.alloc
func.func @two_carries(%x: !Row) {
  cf.br ^head(%x, %x : !Row, !Row)
^head(%older: !Row, %old: !Row):
  %new = memref.alloc() : !Row
  linalg.add ins(%older, %old : !Row, !Row) outs(%new : !Row)
  cf.br ^head(%old, %new : !Row, !Row)
}

// DEFINE: %{generate} = --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu
// RUN: exg-opt %s --exg-set-target=threads=4 %{generate} \
// RUN:   | FileCheck %s --implicit-check-not=scf.forall
// RUN: exg-opt %s --exg-set-target=threads=1 %{generate} | FileCheck %s --check-prefix=ONE

// ONE-NOT: scf.forall

// Each thread gets a task, and the last task takes the remainder.
// CHECK-LABEL: @much_work
// CHECK:         scf.forall (%[[TASK:.+]]) in (4)
// CHECK:           scf.for %
// CHECK:           %[[LAST:.+]] = arith.cmpi eq, %[[TASK]]
// CHECK-NEXT:      scf.if %[[LAST]]
// CHECK:             math.exp %{{.+}} : vector<3xf32>
exg.graph @much_work(%x: tensor<1048579xf32>) -> tensor<1048579xf32> {
  %r = math.exp %x : tensor<1048579xf32>
  exg.return %r : tensor<1048579xf32>
}

// CHECK-LABEL: @little_work
exg.graph @little_work(%x: tensor<64xf32>) -> tensor<64xf32> {
  %r = math.exp %x : tensor<64xf32>
  exg.return %r : tensor<64xf32>
}

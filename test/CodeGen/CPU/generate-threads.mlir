// DEFINE: %{generate} = --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu
// RUN: exg-opt %s --exg-set-target=threads=4 %{generate} \
// RUN:   | FileCheck %s --implicit-check-not=scf.forall
// RUN: exg-opt %s --exg-set-target=threads=1 %{generate} | FileCheck %s --check-prefix=ONE

// ONE-NOT: scf.forall

// Each thread gets five tasks. They share 131072 tiles and the remainder, which
// counts as one more.
// CHECK-LABEL: @much_work
// CHECK:         scf.forall (%[[TASK:.+]]) in (20)
// CHECK:           %[[SCALED:.+]] = arith.muli %[[TASK]], %c131073
// CHECK:           %[[BEGIN:.+]] = arith.divui %[[SCALED]], %c20
// CHECK:           %[[FULL:.+]] = arith.minui %[[BEGIN]], %c131072
// CHECK:           scf.for %{{.+}} = %[[FULL]] to
// CHECK:             math.exp %{{.+}} : vector<8xf32>
// CHECK:           %[[PAST:.+]] = arith.maxui %[[BEGIN]], %c131072
// CHECK:           %[[REST:.+]] = arith.subi %[[PAST]], %c131072
// CHECK:           scf.for %{{.+}} = %[[REST]] to
// CHECK:             math.exp %{{.+}} : vector<3xf32>
exg.graph @much_work(%x: tensor<1048579xf32>) -> tensor<1048579xf32> {
  %r = math.exp %x : tensor<1048579xf32>
  exg.return %r : tensor<1048579xf32>
}

// A thread gets at least one task, and at most sixteen.
// CHECK-LABEL: @some_work
// CHECK:         scf.forall (%{{.+}}) in (4)
exg.graph @some_work(%x: tensor<65536xf32>) -> tensor<65536xf32> {
  %r = math.exp %x : tensor<65536xf32>
  exg.return %r : tensor<65536xf32>
}

// CHECK-LABEL: @most_work
// CHECK:         scf.forall (%{{.+}}) in (64)
exg.graph @most_work(%x: tensor<16777216xf32>) -> tensor<16777216xf32> {
  %r = math.exp %x : tensor<16777216xf32>
  exg.return %r : tensor<16777216xf32>
}

// CHECK-LABEL: @little_work
exg.graph @little_work(%x: tensor<64xf32>) -> tensor<64xf32> {
  %r = math.exp %x : tensor<64xf32>
  exg.return %r : tensor<64xf32>
}

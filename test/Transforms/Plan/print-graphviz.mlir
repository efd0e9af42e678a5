// RUN: exg-opt %s --exg-print-graphviz -o /dev/null | FileCheck %s

!B = memref<64xi8>
!Part = memref<8xi8, strided<[1]>>

// CHECK:      digraph {
// CHECK:      subgraph cluster_{{[0-9]+}} {
// CHECK-NEXT: label="@buffers";
// CHECK-NEXT: [[X:n[0-9]+]] [shape=ellipse, label="%arg0 : memref<64xi8>", fillcolor="/set312/1"];
// CHECK:      [[A:n[0-9]+]] [shape=box, label="memref.alloc\n%alloc : memref<64xi8>", fillcolor="/set312/2"];
// CHECK-NEXT: [[VIEW:n[0-9]+]] [shape=box, label="memref.subview{{.*}}", fillcolor="/set312/2"];
// CHECK-NEXT: [[IF:n[0-9]+]] [shape=box, label="scf.if"];
// CHECK-NEXT: subgraph cluster_
// CHECK-NEXT: label="scf.if, region 0";
// CHECK-NEXT: [[COPY:n[0-9]+]] [shape=box, label="memref.copy"];
// CHECK-NEXT: [[YIELD:n[0-9]+]] [shape=box, label="scf.yield"];
// CHECK:      [[A]] -> [[VIEW]] [style=dashed];
// CHECK:      [[X]] -> [[COPY]];
// CHECK-NEXT: [[A]] -> [[COPY]] [dir=back, color=red];
// CHECK-NEXT: [[YIELD]] -> [[IF]] [style=dotted];
func.func @buffers(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  %view = memref.subview %a[0] [8] [1] : !B to !Part
  scf.if %flag {
    memref.copy %x, %a : !B to !B
  }
  return
}

// Names stay text, whatever they hold.
// CHECK: label="@a\"]; b -> c; \\";
// CHECK: label="math.exp\n\"}\\N<b>&amp;lt;\n {{.+}}\n%0 : tensor<4xf32>"
exg.graph @"a\"]; b -> c; \\"(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = math.exp %x : tensor<4xf32> loc("\"}\\N<b>&lt;\0A\01\FF")
  exg.return %r : tensor<4xf32>
}

// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-cpu \
// RUN:   | FileCheck %s --implicit-check-not=tensor --implicit-check-not=linalg

// The remainder gets code of its exact width, without a mask.
// CHECK-LABEL: @remainder
// CHECK:         ^bb0(%{{.+}}: memref<67xf32>, %{{.+}}: memref<67xf32>):
// CHECK:         scf.for
// CHECK:           math.exp %{{.+}} : vector<[[#]]xf32>
// CHECK:         }
// CHECK-NOT:     mask
// CHECK:         math.exp %{{.+}} : vector<3xf32>
// CHECK-NOT:     mask
// CHECK:         vector.store
exg.graph @remainder(%x: tensor<67xf32>) -> tensor<67xf32> {
  %r = math.exp %x : tensor<67xf32>
  exg.return %r : tensor<67xf32>
}

// A sum along the contiguous dimension keeps partial sums in the lanes.
// CHECK-LABEL: @sum_along_lanes
// CHECK:         %[[PARTIAL:.+]] = scf.for {{.*}} -> (vector<[[#]]xf32>)
// CHECK:         vector.reduction <add>, %[[PARTIAL]]
exg.graph @sum_along_lanes(%x: tensor<256xf32>, %init: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<256xf32>)
      outs(%init : tensor<f32>) dimensions = [0]
  exg.return %r : tensor<f32>
}

// A sum across rows has one result in each lane.
// CHECK-LABEL: @sum_across_rows
// CHECK-NOT:     vector.reduction
// CHECK:         vector.store
exg.graph @sum_across_rows(%x: tensor<64x64xf32>, %init: tensor<64xf32>)
    -> tensor<64xf32> {
  %r = linalg.reduce { arith.addf } ins(%x : tensor<64x64xf32>)
      outs(%init : tensor<64xf32>) dimensions = [0]
  exg.return %r : tensor<64xf32>
}

// The terms of a difference may not be reordered.
// CHECK-LABEL: @ordered_reduction
// CHECK:         scf.for {{.*}} -> (f32)
// CHECK:           arith.subf %{{.+}}, %{{.+}} : f32
exg.graph @ordered_reduction(%x: tensor<256xf32>, %init: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.subf } ins(%x : tensor<256xf32>)
      outs(%init : tensor<f32>) dimensions = [0]
  exg.return %r : tensor<f32>
}

// A pad is never stored. Inside, it is a plain load; on an edge whose place is not
// static, the lanes that fall outside select the padding.
// CHECK-LABEL: @pad
// CHECK-NOT:     memref.alloc
// CHECK:         %[[V:.+]] = scf.if
// CHECK-NEXT:      vector.load
// CHECK:         } else {
// CHECK:           %[[EDGE:.+]] = arith.select %{{.+}} : vector<[[#]]xi1>, vector<[[#]]xf32>
// CHECK-NEXT:      scf.yield %[[EDGE]]
// CHECK:         math.exp %[[V]]
exg.graph @pad(%x: tensor<44xf32>, %v: f32) -> tensor<64xf32> {
  %p = tensor.pad %x low[10] high[10] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<44xf32> to tensor<64xf32>
  %r = math.exp %p : tensor<64xf32>
  exg.return %r : tensor<64xf32>
}

// A body with a branch runs one element at a time.
// CHECK-LABEL: @branch_in_body
// CHECK-NOT:     vector
// CHECK:         scf.if
// CHECK-NOT:     vector
// CHECK:         memref.store
exg.graph @branch_in_body(%n: index) -> tensor<64xindex> {
  %r = tensor.generate {
  ^bb0(%i: index):
    %low = arith.cmpi ult, %i, %n : index
    %e = scf.if %low -> index { scf.yield %i : index } else { scf.yield %n : index }
    tensor.yield %e : index
  } : tensor<64xindex>
  exg.return %r : tensor<64xindex>
}

// A generic that writes only a diagonal first copies its init, in scalar loops.
// CHECK-LABEL: @diagonal
// CHECK:         scf.for
// CHECK-NEXT:      scf.for
// CHECK:             memref.store %{{.+}}, %[[OUT:.+]][
// CHECK:         scf.for
// CHECK:           memref.store %{{.+}}, %[[OUT]][%[[K:.+]], %[[K]]]
exg.graph @diagonal(%x: tensor<4xf32>, %init: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%init : tensor<4x4xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  exg.return %r : tensor<4x4xf32>
}

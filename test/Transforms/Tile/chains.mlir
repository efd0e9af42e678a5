// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-fuse --exg-tile=tile-bytes=4096 \
// RUN:   | FileCheck %s

!Rows = tensor<256x64xf32>

// All kernels are in one loop, and no tensor between them has all the rows.
// CHECK-LABEL: @softmax
// CHECK-NOT:     exg.kernel
// CHECK:         %[[R:.+]] = exg.for %[[I:[^ ]+]] = %c0 to %c256 step %c[[#ROWS:]] carry (%[[OUT:[^ ]+]] =
// CHECK:           %[[X:.+]] = tensor.extract_slice %arg0[%[[I]], 0] {{\[}}[[#ROWS]], 64]
// CHECK:           exg.kernel ins(%[[X]] :
// CHECK-NOT:       256x
// CHECK:           %[[NEXT:.+]] = tensor.insert_slice %{{.+}} into %[[OUT]][%[[I]], 0] {{\[}}[[#ROWS]], 64]
// CHECK-NEXT:      exg.yield %[[NEXT]]
// CHECK-NEXT:    }
// CHECK-NEXT:    exg.return %[[R]]
exg.graph @softmax(%x: !Rows) -> !Rows {
  %r = exg.softmax %x axis 1 : !Rows -> !Rows
  exg.return %r : !Rows
}

// The cut avoids the reduced dimension, wherever that is.
// CHECK-LABEL: @softmax_of_columns
// CHECK:         exg.for %[[I:[^ ]+]] =
// CHECK:           tensor.extract_slice %arg0[0, %[[I]]] [8, [[#]]]
exg.graph @softmax_of_columns(%x: tensor<8x2048xf32>) -> tensor<8x2048xf32> {
  %r = exg.softmax %x axis 0 : tensor<8x2048xf32> -> tensor<8x2048xf32>
  exg.return %r : tensor<8x2048xf32>
}

// The scale and the bias stay whole.
// CHECK-LABEL: @norm
// CHECK-NOT:     exg.kernel
// CHECK:         exg.for
// CHECK:           tensor.extract_slice %arg0
// CHECK-NOT:       tensor.extract_slice
// CHECK:           exg.kernel ins({{.*}}%arg1, %arg2 :
// CHECK:           tensor.insert_slice
// CHECK-NOT:     exg.kernel
exg.graph @norm(%x: !Rows, %s: tensor<64xf32>, %b: tensor<64xf32>) -> !Rows {
  %r = exg.layer_norm %x scale %s bias %b axis 1
      : (!Rows, tensor<64xf32>, tensor<64xf32>) -> !Rows
  exg.return %r : !Rows
}

// The wide middle exists only as a tile.
// CHECK-LABEL: @feed_forward
// CHECK-NOT:     256x64xf32
// CHECK:         exg.for %{{.+}} step %c[[#ROWS:]]
// CHECK:           %[[X:.+]] = tensor.extract_slice %arg0
// CHECK:           %[[MIDDLE:.+]] = exg.kernel ins(%[[X]], %arg1 : {{.*}} outs(%{{.+}} : tensor<[[#ROWS]]x64xf32>)
// CHECK:             math.tanh
// CHECK:           %[[Y:.+]] = exg.kernel ins(%[[MIDDLE]], %arg2 :
// CHECK:           tensor.insert_slice %[[Y]]
exg.graph @feed_forward(%x: tensor<256x8xf32>, %up: tensor<8x64xf32>, %down: tensor<64x8xf32>)
    -> tensor<256x8xf32> {
  %a = exg.matmul %x, %up : tensor<256x8xf32>, tensor<8x64xf32> -> !Rows
  %b = math.tanh %a : !Rows
  %r = exg.matmul %b, %down : !Rows, tensor<64x8xf32> -> tensor<256x8xf32>
  exg.return %r : tensor<256x8xf32>
}

!Heads = tensor<4x128x8xf32>

// A head is still large, so it is cut again, by the rows of the query. Each of
// those tiles reads all keys and values of its head.
// CHECK-LABEL: @attention
// CHECK-NOT:     128x128
// CHECK:         exg.for %[[HEAD:[^ ]+]] = %c0{{.*}} to %c4 step %c1
// CHECK-DAG:       tensor.extract_slice %arg1[%[[HEAD]], 0, 0] [1, 128, 8]
// CHECK-DAG:       tensor.extract_slice %arg2[%[[HEAD]], 0, 0] [1, 128, 8]
// CHECK-NOT:       128x128
// CHECK:           exg.for %[[ROW:[^ ]+]] = %c0{{.*}} to %c128 step %c[[#ROWS:]]
// CHECK:             tensor.extract_slice %{{.+}}[0, %[[ROW]], 0] [1, [[#ROWS]], 8]
// CHECK:             exg.kernel {{.*}} outs(%{{.+}} : tensor<1x[[#ROWS]]x128xf32>)
// CHECK-NOT:         128x128
// CHECK:             tensor.insert_slice %{{.+}}[0, %[[ROW]], 0]
// CHECK:           tensor.insert_slice %{{.+}}[%[[HEAD]], 0, 0]
exg.graph @attention(%q: !Heads, %k: !Heads, %v: !Heads) -> !Heads {
  %r = exg.attention %q, %k, %v : (!Heads, !Heads, !Heads) -> !Heads
  exg.return %r : !Heads
}

// The rows that the loop leaves get a tile of their own size.
// CHECK-LABEL: @remainder
// CHECK:         %[[MOST:.+]] = exg.for %{{.+}} to %c[[#END:]] step
// CHECK:         tensor.extract_slice %arg0{{\[}}[[#END]], 0] {{\[}}[[#257 - END]], 64]
// CHECK:         %[[ALL:.+]] = tensor.insert_slice %{{.+}} into %[[MOST]]{{\[}}[[#END]], 0]
// CHECK-NEXT:    exg.return %[[ALL]]
exg.graph @remainder(%x: tensor<257x64xf32>) -> tensor<257x64xf32> {
  %r = exg.softmax %x axis 1 : tensor<257x64xf32> -> tensor<257x64xf32>
  exg.return %r : tensor<257x64xf32>
}

// The index along the cut counts from the start of the tile. The other stays.
// CHECK-LABEL: @shifted_index
// CHECK:         exg.for %[[I:[^ ]+]] =
// CHECK:           exg.kernel ins({{.*}}, %[[I]] : {{.*}}, index)
// CHECK-NEXT:      ^bb0({{.*}}, %[[START:[^ ]+]]: index):
// CHECK:             %[[LOCAL:.+]] = linalg.index 0
// CHECK-NEXT:        %[[ROW:.+]] = arith.addi %[[LOCAL]], %[[START]]
// CHECK-NEXT:        %[[COLUMN:.+]] = linalg.index 1
// CHECK-NEXT:        arith.subi %[[ROW]], %[[COLUMN]]
exg.graph @shifted_index(%x: !Rows) -> !Rows {
  %s = exg.softmax %x axis 1 : !Rows -> !Rows
  %distance = tensor.generate {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %f = arith.sitofp %n : i32 to f32
    tensor.yield %f : f32
  } : !Rows
  %r = arith.mulf %s, %distance : !Rows
  exg.return %r : !Rows
}

// The producer reads a window, so it stays outside. Nothing else needs its
// result, so each tile replaces the rows that it has read.
// CHECK-LABEL: @overwritten_input
// CHECK:         %[[POOLED:.+]] = exg.kernel
// CHECK:         exg.for {{.*}} carry (%[[CARRY:[^ ]+]] = %[[POOLED]])
// CHECK:           tensor.extract_slice %[[CARRY]][
// CHECK:           tensor.insert_slice %{{.+}} into %[[CARRY]][
exg.graph @overwritten_input(%x: tensor<1x258x64xf32>) -> tensor<1x256x64xf32> {
  %p = exg.pool max %x window [3] : tensor<1x258x64xf32> -> tensor<1x256x64xf32>
  %r = exg.layer_norm %p axis 2 : (tensor<1x256x64xf32>) -> tensor<1x256x64xf32>
  exg.return %r : tensor<1x256x64xf32>
}

// A tensor that is used outside is computed whole, and is not overwritten.
// CHECK-LABEL: @used_outside
// CHECK:         %[[A:.+]] = exg.kernel {{.*}} outs(%{{.+}} : tensor<256x64xf32>)
// CHECK:           math.tanh
// CHECK:         %[[EMPTY:.+]] = tensor.empty() : tensor<256x64xf32>
// CHECK:         %[[R:.+]] = exg.for {{.*}} carry (%{{.+}} = %[[EMPTY]])
// CHECK:           tensor.extract_slice %[[A]][
// CHECK-NOT:       math.tanh
// CHECK:         exg.return %[[A]], %[[R]]
exg.graph @used_outside(%x: !Rows) -> (!Rows, !Rows) {
  %a = math.tanh %x : !Rows
  %r = exg.layer_norm %a axis 1 : (!Rows) -> !Rows
  exg.return %a, %r : !Rows, !Rows
}

// CHECK-LABEL: @in_a_loop
// CHECK:         exg.for %{{.+}} = %arg1 to %arg2
// CHECK-NOT:       exg.kernel
// CHECK:           exg.for %{{.+}} to %c256
// CHECK:             exg.kernel
exg.graph @in_a_loop(%x: !Rows, %first: index, %n: index) -> !Rows {
  %r = exg.for %i = %first to %n step %n carry (%a = %x) : !Rows {
    %next = exg.softmax %a axis 1 : !Rows -> !Rows
    exg.yield %next : !Rows
  }
  exg.return %r : !Rows
}

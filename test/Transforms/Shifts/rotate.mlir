// RUN: exg-opt %s --exg-expand-sequences --exg-simplify --exg-rotate-shift-registers | FileCheck %s

// One row is read at a time, so the ring has just one row more.
// CHECK:       exg.variable @line.slot = dense<0> : tensor<i64>
// CHECK:       exg.variable @line = {{.*}} : tensor<9x4xf32> {exg.ring = ["line.slot", array<i64: 0, 8, 9, 1>]}
// CHECK-LABEL: @delay
// CHECK:         %[[RING:.*]] = exg.read @line
// CHECK:         %[[SLOT:.*]] = arith.index_cast
// CHECK:         %[[NEXT:.*]] = tensor.insert_slice %arg0 into %[[RING]][%[[SLOT]], 0] [1, 4]
// CHECK:         exg.write @line, %[[NEXT]]
// CHECK:         tensor.extract_slice %[[NEXT]][%{{.*}}, 0] [1, 4]
exg.variable @line = dense<0.0> : tensor<8x4xf32>
exg.graph @delay(%x: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %old = exg.read @line : tensor<8x4xf32>
  %kept = tensor.extract_slice %old[0, 0] [7, 4] [1, 1] : tensor<8x4xf32> to tensor<7x4xf32>
  %oldest = tensor.extract_slice %old[7, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<1x4xf32>
  %next = exg.concat %x, %kept axis 0 : tensor<1x4xf32>, tensor<7x4xf32> -> tensor<8x4xf32>
  exg.write @line, %next : tensor<8x4xf32>
  exg.return %oldest : tensor<1x4xf32>
}

// All rows are read together, so each is stored twice.
// CHECK-LABEL: @moving_sum
// CHECK:         exg.for {{.*}} : tensor<20xf32>, tensor<f32>, index {
// CHECK:           %[[ONCE:.*]] = tensor.insert_slice %arg1 into
// CHECK:           %[[TWICE:.*]] = tensor.insert_slice %arg1 into %[[ONCE]]
// CHECK:           tensor.extract_slice %[[TWICE]][%{{.*}}] [10] [1]
exg.graph @moving_sum(%start: tensor<8xf32>, %x: tensor<2xf32>, %zero: tensor<f32>, %n: index) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = exg.for %i = %c0 to %n step %c1 carry (%old = %start, %sum = %zero) : tensor<8xf32>, tensor<f32> {
    %all = exg.concat %old, %x axis 0 : tensor<8xf32>, tensor<2xf32> -> tensor<10xf32>
    %total = exg.reduce sum %all axes [0] : tensor<10xf32> -> tensor<f32>
    %next = tensor.extract_slice %all[2] [8] [1] : tensor<10xf32> to tensor<8xf32>
    exg.yield %next, %total : tensor<8xf32>, tensor<f32>
  }
  exg.return %r#1 : tensor<f32>
}

// CHECK:       exg.variable @short = {{.*}} : tensor<2xf32>{{$}}
exg.variable @short = dense<0.0> : tensor<2xf32>
exg.graph @few_rows(%x: tensor<1xf32>) {
  %old = exg.read @short : tensor<2xf32>
  %kept = tensor.extract_slice %old[1] [1] [1] : tensor<2xf32> to tensor<1xf32>
  %next = exg.concat %kept, %x axis 0 : tensor<1xf32>, tensor<1xf32> -> tensor<2xf32>
  exg.write @short, %next : tensor<2xf32>
  exg.return
}

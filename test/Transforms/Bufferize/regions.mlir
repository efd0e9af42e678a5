// RUN: exg-opt %s --exg-expand-sequences --exg-fuse --exg-bufferize \
// RUN:   | FileCheck %s --implicit-check-not=exg.copy

// An op may write one part of a buffer while it reads another.

!Matrix = tensor<8x8xf32>
!Half = tensor<4x8xf32>
!Row = tensor<8xf32>

// CHECK-LABEL: @halves
// CHECK-DAG:     %[[TOP:.+]] = memref.subview %arg0[0, 0]
// CHECK-DAG:     %[[BOTTOM:.+]] = memref.subview %arg0[4, 0]
// CHECK:         exg.kernel ins(%[[BOTTOM]] : {{.*}}) outs(%[[TOP]] :
exg.graph private @halves(%x: !Matrix) -> !Matrix {
  %bottom = tensor.extract_slice %x[4, 0] [4, 8] [1, 1] : !Matrix to !Half
  %top = math.exp %bottom : !Half
  %r = tensor.insert_slice %top into %x[0, 0] [4, 8] [1, 1] : !Half into !Matrix
  exg.return %r : !Matrix
}

// Columns interleave in memory, but share no element.
// CHECK-LABEL: @columns
// CHECK-DAG:     %[[FROM:.+]] = memref.subview %arg0[0, 5]
// CHECK-DAG:     %[[TO:.+]] = memref.subview %arg0[0, 2]
// CHECK:         exg.kernel ins(%[[FROM]] : {{.*}}) outs(%[[TO]] :
exg.graph private @columns(%x: !Matrix) -> !Matrix {
  %column = tensor.extract_slice %x[0, 5] [8, 1] [1, 1] : !Matrix to !Row
  %new = math.exp %column : !Row
  %r = tensor.insert_slice %new into %x[0, 2] [8, 1] [1, 1] : !Row into !Matrix
  exg.return %r : !Matrix
}

// CHECK-LABEL: @even_and_odd
// CHECK-DAG:     %[[ODD:.+]] = memref.subview %arg0[1, 0] [4, 8] [2, 1]
// CHECK-DAG:     %[[EVEN:.+]] = memref.subview %arg0[0, 0] [4, 8] [2, 1]
// CHECK:         exg.kernel ins(%[[ODD]] : {{.*}}) outs(%[[EVEN]] :
exg.graph private @even_and_odd(%x: !Matrix) -> !Matrix {
  %odd = tensor.extract_slice %x[1, 0] [4, 8] [2, 1] : !Matrix to !Half
  %even = math.exp %odd : !Half
  %r = tensor.insert_slice %even into %x[0, 0] [4, 8] [2, 1] : !Half into !Matrix
  exg.return %r : !Matrix
}

// The run-time offsets differ by the height of the parts.
// CHECK-LABEL: @neighbouring_blocks
// CHECK-NOT:     memref.alloc
exg.graph private @neighbouring_blocks(%x: !Matrix, %i: index) -> !Matrix {
  %c2 = arith.constant 2 : index
  %j = arith.addi %i, %c2 : index
  %block = tensor.extract_slice %x[%i, 0] [2, 8] [1, 1] : !Matrix to tensor<2x8xf32>
  %new = math.exp %block : tensor<2x8xf32>
  %r = tensor.insert_slice %new into %x[%j, 0] [2, 8] [1, 1] : tensor<2x8xf32> into !Matrix
  exg.return %r : !Matrix
}

// Here they differ by less.
// CHECK-LABEL: @overlapping_blocks
// CHECK:         exg.copy {{.*}} would overwrite what it reads at other indices" : memref<2x8xf32
exg.graph private @overlapping_blocks(%x: !Matrix, %i: index) -> !Matrix {
  %c1 = arith.constant 1 : index
  %j = arith.addi %i, %c1 : index
  %block = tensor.extract_slice %x[%i, 0] [2, 8] [1, 1] : !Matrix to tensor<2x8xf32>
  %new = math.exp %block : tensor<2x8xf32>
  %r = tensor.insert_slice %new into %x[%j, 0] [2, 8] [1, 1] : tensor<2x8xf32> into !Matrix
  exg.return %r : !Matrix
}

// Two rows are the same or disjoint, and an elementwise op is safe either way.
// CHECK-LABEL: @any_two_rows
// CHECK-DAG:     %[[FROM:.+]] = memref.subview %arg0[%arg1, 0]
// CHECK-DAG:     %[[TO:.+]] = memref.subview %arg0[%arg2, 0]
// CHECK:         exg.kernel ins(%[[FROM]] : {{.*}}) outs(%[[TO]] :
exg.graph private @any_two_rows(%x: !Matrix, %i: index, %j: index) -> !Matrix {
  %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Matrix to !Row
  %new = math.exp %row : !Row
  %r = tensor.insert_slice %new into %x[%j, 0] [1, 8] [1, 1] : !Row into !Matrix
  exg.return %r : !Matrix
}

// A row crosses every column. Only the row is copied.
// CHECK-LABEL: @row_from_column
// CHECK:         exg.copy {{.*}} would overwrite what it reads at other indices" : memref<8xf32
exg.graph private @row_from_column(%x: !Matrix) -> !Matrix {
  %column = tensor.extract_slice %x[0, 5] [8, 1] [1, 1] : !Matrix to !Row
  %new = math.exp %column : !Row
  %r = tensor.insert_slice %new into %x[2, 0] [1, 8] [1, 1] : !Row into !Matrix
  exg.return %r : !Matrix
}

// The old value is read together with the new one, but not where they differ.
// CHECK-LABEL: @untouched_part_stays_valid
// CHECK-NOT:     memref.alloc
exg.graph private @untouched_part_stays_valid(%x: !Matrix, %y: !Row) -> (!Matrix, !Row) {
  %new = math.exp %y : !Row
  %r = tensor.insert_slice %new into %x[0, 0] [1, 8] [1, 1] : !Row into !Matrix
  %old = tensor.extract_slice %x[7, 0] [1, 8] [1, 1] : !Matrix to !Row
  %column = tensor.extract_slice %r[0, 0] [8, 1] [1, 1] : !Matrix to !Row
  %sum = arith.addf %old, %column : !Row
  exg.return %r, %sum : !Matrix, !Row
}

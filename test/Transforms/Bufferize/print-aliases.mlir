// RUN: exg-opt %s --exg-print-aliases | FileCheck %s

// The module stays as it is.
// RUN: exg-opt %s --exg-print-aliases -o %t > /dev/null
// RUN: exg-opt %s | diff - %t

!Matrix = tensor<4x8xf32>
!Row = tensor<8xf32>

// A region is an offset, and a size and stride for each dimension.
// CHECK-LABEL: @parts
// CHECK-NEXT:    %arg0: buffer 0, all
// CHECK-NEXT:    %[[FIRST:.+]]: buffer 0, 0 + [8 x 1]
// CHECK-NEXT:    %[[LAST:.+]]: buffer 0, 24 + [8 x 1]
// CHECK-NEXT:    %[[ANY:.+]]: buffer 0, 0 + 8 * ? + [8 x 1]
// CHECK:         'linalg.add': %[[FIRST]] is disjoint from %[[LAST]]
// CHECK:         'linalg.sub': %[[FIRST]] may alias %[[ANY]]
// CHECK-NEXT:    summary of 'exg.graph'
// CHECK-NEXT:      result 0 must alias %arg0
// CHECK-NOT:       modifies
exg.graph private @parts(%x: !Matrix, %i: index) -> !Row {
  %first = tensor.extract_slice %x[0, 0] [1, 8] [1, 1] : !Matrix to !Row
  %last = tensor.extract_slice %x[3, 0] [1, 8] [1, 1] : !Matrix to !Row
  %any = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : !Matrix to !Row
  %empty = tensor.empty() : !Row
  %a = linalg.add ins(%first, %last : !Row, !Row) outs(%empty : !Row) -> !Row
  %b = linalg.sub ins(%first, %any : !Row, !Row) outs(%empty : !Row) -> !Row
  exg.return %last : !Row
}

// CHECK-LABEL: @rows
// CHECK:         summary of 'exg.for'
// CHECK-NEXT:      result 0 must alias %arg0
// CHECK:           modifies the buffer of %arg0: 0 + 8 * ? + [8 x 1]
// CHECK:         %splat: buffer 0, 0 + 8 * ? + [8 x 1]
// CHECK:         'tensor.insert_slice': %splat must alias
// CHECK-NEXT:    summary of 'exg.graph'
// CHECK-NEXT:      result 0 must alias %arg0
// CHECK-NEXT:      modifies the buffer of %arg0: 0 + 8 * ? + [8 x 1]
exg.graph private @rows(%x: !Matrix, %n: index, %v: f32) -> !Matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = exg.for %i = %c0 to %n step %c1 carry (%t = %x) : !Matrix {
    %row = tensor.splat %v : !Row
    %next = tensor.insert_slice %row into %t[%i, 0] [1, 8] [1, 1] : !Row into !Matrix
    exg.yield %next : !Matrix
  }
  exg.return %r : !Matrix
}

// CHECK-LABEL: @pick
// CHECK:         %0: buffer 2, all, borrows
// CHECK-NEXT:    summary of 'exg.if'
// CHECK-NEXT:      result 0 may alias %arg1
// CHECK-NEXT:      result 0 may alias %arg2
exg.graph @pick(%flag: i1, %x: !Row, %y: !Row, %i: index) -> f32 {
  %picked = exg.if %flag -> !Row {
    exg.yield %x : !Row
  } else {
    exg.yield %y : !Row
  }
  %e = tensor.extract %picked[%i] : !Row
  exg.return %e : f32
}

// Only the run tells where a traded carry ends.
// CHECK-LABEL: @swap
// CHECK-NEXT:    %[[P:.+]]: buffer 0, all, traded
// CHECK-NEXT:    %[[Q:.+]]: buffer 1, all, traded
// CHECK:         summary of 'exg.for'
// CHECK-NEXT:      result 0 may alias %[[P]]
// CHECK-NEXT:      result 0 may alias %[[Q]]
exg.graph @swap(%n: index, %v: f32, %w: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = tensor.splat %v : !Row
  %q = tensor.splat %w : !Row
  %r:2 = exg.for %i = %c0 to %n step %c1 carry (%a = %p, %b = %q) : !Row, !Row {
    exg.yield %b, %a : !Row, !Row
  }
  %e = tensor.extract %r#0[%n] : !Row
  exg.return %e : f32
}

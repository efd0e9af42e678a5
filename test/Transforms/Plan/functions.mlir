// RUN: exg-opt %s --exg-plan-memory=forbid-heap \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc --implicit-check-not=exg.

// The pass checks its own offsets, so the size of the arena tells the rest.

!B = memref<64xi8>

// CHECK-LABEL: @no_scratch
// CHECK-NEXT:    return
func.func @no_scratch() {
  return
}

// The deallocations go, and do not lengthen a lifetime.
// CHECK-LABEL: @chain
// CHECK-NEXT:    %[[ARENA:.+]] = memref.alloc() {alignment = 64 : i64, bufferization.manual_deallocation} : memref<128xi8>
// CHECK-COUNT-3: memref.view %[[ARENA]]
// CHECK:         memref.dealloc %[[ARENA]]
// CHECK-NEXT:    return
func.func @chain(%x: !B) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  %c = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %a, %b : !B to !B
  memref.copy %b, %c : !B to !B
  memref.dealloc %a : !B
  memref.dealloc %b : !B
  memref.dealloc %c : !B
  return
}

// CHECK-LABEL: @views
// CHECK-NEXT:    memref.alloc() {{.*}} memref<128xi8>
// CHECK:         memref.dealloc
func.func @views(%x: !B, %i: index) -> i8 {
  %a = memref.alloc() : !B
  %square = memref.expand_shape %a [[0, 1]] output_shape [8, 8] : !B into memref<8x8xi8>
  %turned = memref.transpose %square (i, j) -> (j, i) : memref<8x8xi8> to memref<8x8xi8, strided<[1, 8]>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %a : !B -> memref<i8>, index, index, index
  memref.copy %x, %a : !B to !B
  %b = memref.alloc() : !B
  memref.copy %x, %b : !B to !B
  %e = memref.load %turned[%i, %i] : memref<8x8xi8, strided<[1, 8]>>
  memref.dealloc %base : memref<i8>
  return %e : i8
}

// CHECK-LABEL: @arms_share
// CHECK-NEXT:    memref.alloc() {{.*}} memref<64xi8>
// CHECK:         memref.dealloc
func.func @arms_share(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  scf.if %flag {
    memref.copy %x, %a : !B to !B
  } else {
    memref.copy %x, %b : !B to !B
  }
  return
}

// %a is dead in the first arm, though it is used before and after it in the text.
// CHECK-LABEL: @gap
// CHECK-NEXT:    memref.alloc() {{.*}} memref<64xi8>
// CHECK:         memref.dealloc
func.func @gap(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  scf.if %flag {
    %b = memref.alloc() : !B
    memref.copy %x, %b : !B to !B
  } else {
    memref.copy %a, %x : !B to !B
  }
  return
}

// CHECK-LABEL: @leaves_its_arm
// CHECK-NEXT:    memref.alloc() {{.*}} memref<128xi8>
// CHECK:         memref.dealloc
func.func @leaves_its_arm(%x: !B, %flag: i1) {
  %r = scf.if %flag -> !B {
    %a = memref.alloc() : !B
    memref.copy %x, %a : !B to !B
    scf.yield %a : !B
  } else {
    scf.yield %x : !B
  }
  %b = memref.alloc() : !B
  memref.copy %x, %b : !B to !B
  memref.copy %r, %x : !B to !B
  return
}

// %a lives throughout the loop; %b and %c share.
// CHECK-LABEL: @affine_loop
// CHECK-NEXT:    memref.alloc() {{.*}} memref<128xi8>
// CHECK:         memref.dealloc
func.func @affine_loop(%x: !B) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  affine.for %i = 0 to 64 {
    %e = affine.load %a[%i] : !B
    %b = memref.alloc() : !B
    affine.store %e, %b[%i] : !B
    memref.dealloc %b : !B
    affine.if affine_set<(i) : (i - 8 >= 0)>(%i) {
      %c = memref.alloc() : !B
      affine.store %e, %c[%i] : !B
    }
  }
  return
}

// CHECK-LABEL: @jump_back
// CHECK-NEXT:    memref.alloc() {{.*}} memref<128xi8>
// CHECK:         memref.dealloc
func.func @jump_back(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  cf.br ^head
^head:
  memref.copy %a, %x : !B to !B
  cf.cond_br %flag, ^latch, ^exit
^latch:
  %b = memref.alloc() : !B
  memref.copy %x, %b : !B to !B
  cf.br ^head
^exit:
  return
}

// CHECK-LABEL: @two_exits
// CHECK-NEXT:    %[[ARENA:.+]] = memref.alloc() {{.*}} memref<64xi8>
// CHECK:         memref.dealloc %[[ARENA]]
// CHECK-NEXT:    return
// CHECK:         memref.dealloc %[[ARENA]]
// CHECK-NEXT:    return
func.func @two_exits(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  cf.cond_br %flag, ^first, ^second
^first:
  %b = memref.alloc() : !B
  memref.copy %x, %b : !B to !B
  return
^second:
  memref.copy %a, %x : !B to !B
  return
}

// CHECK-LABEL: @clamped
// CHECK-NEXT:    memref.alloc() {{.*}} memref<256xi8>
// CHECK:         %[[SIZE:.+]] = arith.minui
// CHECK:         memref.view %{{.+}}[%[[SIZE]]] : memref<256xi8> to memref<?x4xf32>
// CHECK:         memref.dealloc
func.func @clamped(%n: index, %v: f32) {
  %c16 = arith.constant 16 : index
  %size = arith.minui %n, %c16 : index
  %a = memref.alloc(%size) : memref<?x4xf32>
  linalg.fill ins(%v : f32) outs(%a : memref<?x4xf32>)
  return
}

// CHECK-LABEL: @bounded_by_loop
// CHECK-NEXT:    memref.alloc() {{.*}} memref<256xi8>
// CHECK:         memref.dealloc
func.func @bounded_by_loop(%v: f32) {
  %c1 = arith.constant 1 : index
  %c65 = arith.constant 65 : index
  scf.for %i = %c1 to %c65 step %c1 {
    %a = memref.alloc(%i) : memref<?xf32>
    linalg.fill ins(%v : f32) outs(%a : memref<?xf32>)
  }
  return
}

// Each iteration of a parallel loop gets a cache line of its own.
// CHECK-LABEL: @parallel
// CHECK-NEXT:    memref.alloc() {{.*}} memref<192xi8>
// CHECK:         scf.parallel (%[[I:.+]]) =
// CHECK:           %[[DISTANCE:.+]] = arith.subi %[[I]], %c2
// CHECK:           %[[TRIP:.+]] = arith.divui %[[DISTANCE]], %c2
// CHECK:           %[[OFFSET:.+]] = arith.muli %[[TRIP]], %c64
// CHECK:           memref.view %{{.+}}[%[[OFFSET]]][] : memref<192xi8> to memref<f32>
// CHECK:         memref.dealloc
func.func @parallel(%v: f32) {
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i) = (%c2) to (%c7) step (%c2) {
    %a = memref.alloc() : memref<f32>
    memref.store %v, %a[] : memref<f32>
    memref.dealloc %a : memref<f32>
  }
  return
}

// The iterations are not in step, so %a and %b cannot share.
// CHECK-LABEL: @forall
// CHECK-NEXT:    memref.alloc() {{.*}} memref<768xi8>
// CHECK:         scf.forall (%[[I:.+]], %[[J:.+]]) in
// CHECK:           %[[INNER:.+]] = arith.muli %[[I]], %c64
// CHECK:           %[[OUTER:.+]] = arith.muli %[[J]], %c128
// CHECK:           %[[OFFSET:.+]] = arith.addi %[[OUTER]], %[[INNER]]
// CHECK:           memref.view %{{.+}}[%[[OFFSET]]][] : memref<384xi8> to memref<64xi8>
// CHECK:         memref.dealloc
func.func @forall(%x: !B) {
  scf.forall (%i, %j) in (2, 3) {
    %a = memref.alloc() : !B
    memref.copy %x, %a : !B to !B
    %b = memref.alloc() : !B
    memref.copy %x, %b : !B to !B
  }
  return
}

// CHECK-LABEL: @affine_parallel
// CHECK-NEXT:    memref.alloc() {{.*}} memref<512xi8>
// CHECK:         memref.dealloc
func.func @affine_parallel(%x: !B) {
  affine.parallel (%i) = (0) to (4) {
    affine.for %j = 0 to 100 {
      affine.parallel (%k) = (0) to (2) {
        %a = memref.alloc() : !B
        memref.copy %x, %a : !B to !B
      }
    }
  }
  return
}

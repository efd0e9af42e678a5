// RUN: exg-opt %s --exg-plan-memory=forbid-heap \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OWN --implicit-check-not=memref.alloc
// RUN: exg-opt %s --exg-plan-memory='forbid-heap arena-argument' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,GIVEN --implicit-check-not=memref.alloc

!B = memref<64xi8>

// CHECK: func.func private @leaf(%arg0: memref<64xi8>, %[[ARENA:.+]]: memref<64xi8>)
// CHECK:   memref.view %[[ARENA]]
func.func private @leaf(%x: !B) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  return
}

// The two frames share; %a is live beside them.
// CHECK: func.func private @middle(%arg0: memref<64xi8>, %arg1: memref<128xi8>)
// CHECK-COUNT-2: call @leaf(%{{.+}}, %{{.+}})
func.func private @middle(%x: !B) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  call @leaf(%a) : (!B) -> ()
  call @leaf(%a) : (!B) -> ()
  return
}

// OWN:      func.func @entry(%arg0: memref<64xi8>)
// OWN-NEXT:   memref.alloc() {{.*}} memref<128xi8>
// GIVEN:    func.func @entry(%arg0: memref<64xi8>, %arg1: memref<128xi8>)
func.func @entry(%x: !B) {
  call @middle(%x) : (!B) -> ()
  return
}

// CHECK: func.func private @identity(%arg0: memref<64xi8>)
func.func private @identity(%x: !B) -> !B {
  return %x : !B
}

// %a lives as long as the result of the call.
// OWN:      func.func @returned_argument(%arg0: memref<64xi8>)
// OWN-NEXT:   memref.alloc() {{.*}} memref<128xi8>
// GIVEN:    func.func @returned_argument(%arg0: memref<64xi8>, %arg1: memref<128xi8>)
func.func @returned_argument(%x: !B) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  %same = call @identity(%a) : (!B) -> !B
  call @leaf(%x) : (!B) -> ()
  memref.copy %same, %x : !B to !B
  return
}

// Each level of a recursion allocates an arena, which holds the frames of other callees.
// CHECK:      func.func private @recursive(%arg0: memref<64xi8>, %arg1: i1)
// CHECK-NEXT:   memref.alloc() {{.*}} memref<128xi8>
// CHECK:        call @recursive(%arg0, %arg1)
func.func private @recursive(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  scf.if %flag {
    func.call @recursive(%x, %flag) : (!B, i1) -> ()
  }
  call @leaf(%a) : (!B) -> ()
  return
}

// So does a function that runs in parallel, and one whose address is taken.
// CHECK:      func.func private @in_parallel(%arg0: memref<64xi8>)
// CHECK-NEXT:   memref.alloc() {{.*}} memref<64xi8>
func.func private @in_parallel(%x: !B) {
  call @leaf(%x) : (!B) -> ()
  return
}

// CHECK:      func.func private @by_address(%arg0: memref<64xi8>)
// CHECK-NEXT:   memref.alloc() {{.*}} memref<64xi8>
func.func private @by_address(%x: !B) {
  call @leaf(%x) : (!B) -> ()
  return
}

// CHECK: func.func @no_frames(%arg0: memref<64xi8>, %arg1: index)
func.func @no_frames(%x: !B, %n: index) {
  scf.forall (%i) in (%n) {
    func.call @in_parallel(%x) : (!B) -> ()
  }
  %f = func.constant @by_address : (!B) -> ()
  func.call_indirect %f(%x) : (!B) -> ()
  return
}

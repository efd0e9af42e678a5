// RUN: exg-opt %s --exg-plan-memory | FileCheck %s --implicit-check-not=memref.alloc
// A planned module is left as it is.
// RUN: exg-opt %s --exg-plan-memory --exg-plan-memory --exg-verify-plan | FileCheck %s

// The pass checks its own offsets, so the size of the arena tells the rest.

!Buffer = memref<64xi8>

// CHECK-LABEL: @no_scratch
// CHECK-NEXT:    exg.return
exg.graph @no_scratch() {
  exg.return
}

// A lifetime runs from the first access to the last, so %a and %c share.
// CHECK-LABEL: @chain
// CHECK-NEXT:    %[[ARENA:.+]] = exg.arena : !exg.arena<128>
// CHECK-NEXT:    exg.slot %[[ARENA]]
// CHECK-NEXT:    exg.slot %[[ARENA]]
// CHECK-NEXT:    exg.slot %[[ARENA]]
exg.graph @chain(%x: !Buffer) {
  %a = memref.alloc() : !Buffer
  %b = memref.alloc() : !Buffer
  %c = memref.alloc() : !Buffer
  exg.copy %x to %a because "" : !Buffer to !Buffer
  exg.copy %a to %b because "" : !Buffer to !Buffer
  exg.copy %b to %c because "" : !Buffer to !Buffer
  exg.return
}

// An access through a view keeps the buffer alive.
// CHECK-LABEL: @view
// CHECK-NEXT:    !exg.arena<128>
exg.graph @view(%x: !Buffer, %i: index) -> i8 {
  %a = memref.alloc() : !Buffer
  %b = memref.alloc() : !Buffer
  %view = memref.subview %a[0] [8] [1] : !Buffer to memref<8xi8, strided<[1]>>
  exg.copy %x to %a because "" : !Buffer to !Buffer
  exg.copy %x to %b because "" : !Buffer to !Buffer
  %e = memref.load %view[%i] : memref<8xi8, strided<[1]>>
  exg.return %e : i8
}

// CHECK-LABEL: @arms_share
// CHECK-NEXT:    !exg.arena<64>
exg.graph @arms_share(%flag: i1, %x: !Buffer) {
  exg.if %flag {
    %a = memref.alloc() : !Buffer
    exg.copy %x to %a because "" : !Buffer to !Buffer
    exg.yield
  } else {
    %b = memref.alloc() : !Buffer
    exg.copy %x to %b because "" : !Buffer to !Buffer
    exg.yield
  }
  exg.return
}

// The next trip reads %a again, so %b cannot take its place.
// CHECK-LABEL: @captured_by_loop
// CHECK-NEXT:    !exg.arena<128>
exg.graph @captured_by_loop(%n: index, %x: !Buffer) {
  %a = memref.alloc() : !Buffer
  exg.copy %x to %a because "" : !Buffer to !Buffer
  exg.for %i = %n to %n step %n {
    exg.copy %a to %x because "" : !Buffer to !Buffer
    %b = memref.alloc() : !Buffer
    exg.copy %x to %b because "" : !Buffer to !Buffer
    exg.yield
  }
  exg.return
}

// A frame lives only during its call. A callee without scratch needs none.
// CHECK-LABEL: @frames
// CHECK-NEXT:    !exg.arena<128>
// CHECK-NEXT:    %[[FIRST:.+]] = exg.slot {{.*}} -> memref<128xi8>
// CHECK-NEXT:    exg.call @chain(%{{.+}}) frame(%[[FIRST]] :
// CHECK-NEXT:    %[[SECOND:.+]] = exg.slot
// CHECK-NEXT:    exg.call @chain(%{{.+}}) frame(%[[SECOND]] :
// CHECK-NEXT:    exg.call @no_scratch() :
exg.graph @frames(%x: !Buffer) {
  exg.call @chain(%x) : (!Buffer) -> ()
  exg.call @chain(%x) : (!Buffer) -> ()
  exg.call @no_scratch() : () -> ()
  exg.return
}

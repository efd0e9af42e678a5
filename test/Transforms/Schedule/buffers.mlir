// RUN: exg-opt %s --exg-schedule | FileCheck %s

// In each graph, the peak would fall if the first buffer were done with before the second is filled.

!B = memref<1024xf32>

// CHECK-LABEL: @peak_falls
// CHECK:         memref.copy
// CHECK-NOT:     memref.copy
// CHECK:         memref.load
// CHECK:         memref.copy
// CHECK:         memref.load
func.func @peak_falls(%x: !B, %i: index) -> (f32, f32) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %x, %b : !B to !B
  %p = memref.load %a[%i] : !B
  %q = memref.load %b[%i] : !B
  return %p, %q : f32, f32
}

// The arguments of a graph are apart, so the copies may pair up.
// CHECK-LABEL: @apart(
// CHECK:         memref.copy %arg{{.}}, %[[FIRST:.+]] :
// CHECK-NEXT:    memref.copy %[[FIRST]], %arg
exg.graph @apart(%x: !B, %y: !B {exg.output}, %z: !B {exg.output}) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %y, %a : !B to !B
  memref.copy %x, %b : !B to !B
  memref.copy %b, %z : !B to !B
  memref.copy %a, %y : !B to !B
  exg.return
}

// Each argument must be read before it is overwritten.
// CHECK-LABEL: @conflict(
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %alloc
// CHECK:         memref.copy %alloc
exg.graph @conflict(%x: !B {exg.output}, %y: !B {exg.output}) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %y, %b : !B to !B
  memref.copy %b, %x : !B to !B
  memref.copy %a, %y : !B to !B
  exg.return
}

// Those of a function may be one buffer.
// CHECK-LABEL: @function_arguments(
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %alloc
// CHECK:         memref.copy %alloc
func.func @function_arguments(%x: !B, %y: !B, %z: !B, %w: !B) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %y, %b : !B to !B
  memref.copy %a, %z : !B to !B
  memref.copy %b, %w : !B to !B
  return
}

// So may those of a graph that writes one without saying so.
// CHECK-LABEL: @unmarked(
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %alloc
// CHECK:         memref.copy %alloc
exg.graph @unmarked(%x: !B, %y: !B, %z: !B, %w: !B) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %y, %b : !B to !B
  memref.copy %a, %z : !B to !B
  memref.copy %b, %w : !B to !B
  exg.return
}

// CHECK-LABEL: @shared(
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %arg
// CHECK:         memref.copy %alloc
// CHECK:         memref.copy %alloc
exg.graph private @shared(%x: !B {exg.shares = array<i64: 3>}, %y: !B {exg.shares = array<i64: 2>},
    %z: !B {exg.output}, %w: !B {exg.output}) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %y, %b : !B to !B
  memref.copy %a, %z : !B to !B
  memref.copy %b, %w : !B to !B
  exg.return
}

memref.global "private" @state : !B = dense<0.0>

// CHECK-LABEL: @variable(
// CHECK:         memref.copy %{{.+}}, %alloc
// CHECK:         memref.copy %{{.+}}, %alloc
// CHECK:         memref.copy %alloc
// CHECK:         memref.copy %alloc
exg.graph @variable(%x: !B {exg.output}) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  %state = memref.get_global @state : !B
  %again = memref.get_global @state : !B
  memref.copy %state, %a : !B to !B
  memref.copy %x, %b : !B to !B
  memref.copy %b, %again : !B to !B
  memref.copy %a, %x : !B to !B
  exg.return
}

func.func private @unknown()

// Nothing passes a call whose effects are unknown.
// CHECK-LABEL: @effect(
// CHECK-COUNT-2: memref.copy
// CHECK:         call @unknown
// CHECK-COUNT-2: memref.load
func.func @effect(%x: !B, %i: index) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %x, %b : !B to !B
  call @unknown() : () -> ()
  %p = memref.load %a[%i] : !B
  %q = memref.load %b[%i] : !B
  return
}

// An assertion may be what keeps an access in bounds.
// CHECK-LABEL: @assertion(
// CHECK-COUNT-2: memref.store
// CHECK:         cf.assert
// CHECK-COUNT-2: memref.load
func.func @assertion(%v: f32, %i: index, %ok: i1) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.store %v, %a[%i] : !B
  memref.store %v, %b[%i] : !B
  cf.assert %ok, "in bounds"
  %p = memref.load %a[%i] : !B
  %q = memref.load %b[%i] : !B
  return
}

// CHECK-LABEL: @ordered(
// CHECK:         memref.copy %arg1
// CHECK:         exg.after
// CHECK:         memref.copy %{{.+}}, %arg2
exg.graph @ordered(%x: !B, %y: !B, %z: !B {exg.output}, %w: !B {exg.output}) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %y, %b : !B to !B
  %later = exg.after %a, [%b : !B] : !B
  memref.copy %later, %z : !B to !B
  memref.copy %b, %w : !B to !B
  exg.return
}

// A buffer is freed only after its last access.
// CHECK-LABEL: @freed(
// CHECK-NOT:     memref.dealloc
// CHECK:         memref.load %[[FIRST:.+]][
// CHECK:         memref.dealloc %[[FIRST]]
func.func @freed(%x: !B, %i: index) {
  %a = memref.alloc() : !B
  %b = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  memref.copy %x, %b : !B to !B
  %p = memref.load %a[%i] : !B
  %q = memref.load %b[%i] : !B
  memref.dealloc %a : !B
  memref.dealloc %b : !B
  return
}

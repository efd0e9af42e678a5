// RUN: exg-opt %s --exg-verify-plan --split-input-file --verify-diagnostics

// Each store and load stands for any access.

// Slots may touch, and may share bytes one after the other or in two arms.
exg.graph @valid(%flag: i1, %v: i64) {
  %arena = exg.arena : !exg.arena<16>
  %a = exg.slot %arena[0] : !exg.arena<16> -> memref<i64>
  %b = exg.slot %arena[8] : !exg.arena<16> -> memref<i64>
  %c = exg.slot %arena[0] : !exg.arena<16> -> memref<i64>
  memref.store %v, %a[] : memref<i64>
  memref.store %v, %b[] : memref<i64>
  exg.if %flag {
    %x = memref.load %a[] : memref<i64>
    exg.yield
  } else {
    memref.store %v, %c[] : memref<i64>
    exg.yield
  }
  %y = memref.load %b[] : memref<i64>
  exg.return
}

// -----

exg.graph @partial_overlap(%v: i64, %w: i8) {
  %arena = exg.arena : !exg.arena<16>
  // expected-note @below {{the other is at bytes [0, 8)}}
  %a = exg.slot %arena[0] : !exg.arena<16> -> memref<i64>
  // expected-error @below {{the slot at bytes [7, 8) overlaps another that is live}}
  %b = exg.slot %arena[7] : !exg.arena<16> -> memref<i8>
  memref.store %v, %a[] : memref<i64>
  // expected-note @below {{both are live here}}
  memref.store %w, %b[] : memref<i8>
  %x = memref.load %a[] : memref<i64>
  exg.return
}

// -----

exg.graph @live_through_view(%v: i64) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  // expected-error @below {{overlaps another}}
  %b = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  %view = memref.cast %a : memref<i64> to memref<i64, strided<[]>>
  memref.store %v, %a[] : memref<i64>
  // expected-note @below {{both are live here}}
  memref.store %v, %b[] : memref<i64>
  %x = memref.load %view[] : memref<i64, strided<[]>>
  exg.return
}

// -----

// The store to %b follows the last load of %a in the text, but not in time.
exg.graph @across_back_edge(%n: index, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  memref.store %v, %a[] : memref<i64>
  exg.for %i = %n to %n step %n {
    %x = memref.load %a[] : memref<i64>
    // expected-error @below {{overlaps another}}
    %b = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
    // expected-note @below {{both are live here}}
    memref.store %x, %b[] : memref<i64>
    exg.yield
  }
  exg.return
}

// -----

// %a is not used in the branch, but must survive it.
exg.graph @across_branch(%flag: i1, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  memref.store %v, %a[] : memref<i64>
  exg.if %flag {
    exg.yield
  } else {
    // expected-error @below {{overlaps another}}
    %b = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
    // expected-note @below {{both are live here}}
    memref.store %v, %b[] : memref<i64>
    exg.yield
  }
  %x = memref.load %a[] : memref<i64>
  exg.return
}

// -----

exg.graph private @callee() {
  %arena = exg.arena : !exg.arena<8>
  exg.return
}
exg.graph @across_call(%v: i64) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  memref.store %v, %a[] : memref<i64>
  // expected-error @below {{overlaps another}}
  %frame = exg.slot %arena[0] : !exg.arena<8> -> memref<8xi8>
  // expected-note @below {{both are live here}}
  exg.call @callee() frame(%frame : memref<8xi8>) : () -> ()
  %x = memref.load %a[] : memref<i64>
  exg.return
}

// -----

exg.graph private @callee() {
  %arena = exg.arena : !exg.arena<8>
  exg.return
}
exg.graph @frame_missing() {
  // expected-error @below {{needs as its frame a slot of 8 bytes at a multiple of 64}}
  exg.call @callee() : () -> ()
  exg.return
}

// -----

exg.graph private @callee() {
  %arena = exg.arena : !exg.arena<8>
  exg.return
}
exg.graph @frame_too_small() {
  %arena = exg.arena : !exg.arena<64>
  %frame = exg.slot %arena[0] : !exg.arena<64> -> memref<7xi8>
  // expected-error @below {{needs as its frame a slot of 8 bytes}}
  exg.call @callee() frame(%frame : memref<7xi8>) : () -> ()
  exg.return
}

// -----

exg.graph private @callee() {
  %arena = exg.arena : !exg.arena<8>
  exg.return
}
exg.graph @frame_misaligned() {
  %arena = exg.arena : !exg.arena<64>
  %frame = exg.slot %arena[32] : !exg.arena<64> -> memref<8xi8>
  // expected-error @below {{at a multiple of 64}}
  exg.call @callee() frame(%frame : memref<8xi8>) : () -> ()
  exg.return
}

// -----

exg.graph @escaping_slot() -> memref<i64> {
  %arena = exg.arena : !exg.arena<8>
  %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  // expected-error @below {{passes a slot on, which the plan cannot follow}}
  exg.return %a : memref<i64>
}

// -----

// A slot may leave its arm, and then lives on with the result.
exg.graph @slot_leaves_its_arm(%flag: i1, %x: memref<i64>, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  %r = exg.if %flag -> memref<i64> {
    // expected-note @below {{the other is at}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
    memref.store %v, %a[] : memref<i64>
    exg.yield %a : memref<i64>
  } else {
    exg.yield %x : memref<i64>
  }
  // expected-error @below {{overlaps another}}
  %b = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  // expected-note @below {{both are live here}}
  memref.store %v, %b[] : memref<i64>
  %y = memref.load %r[] : memref<i64>
  exg.return
}

// -----

// A slot lives as long as a branch result that may be it.
exg.graph @live_through_branch(%flag: i1, %x: memref<i64>, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  // expected-error @below {{overlaps another}}
  %b = exg.slot %arena[0] : !exg.arena<8> -> memref<i64>
  memref.store %v, %a[] : memref<i64>
  %r = exg.if %flag -> memref<i64> {
    exg.yield %x : memref<i64>
  } else {
    exg.yield %a : memref<i64>
  }
  // expected-note @below {{both are live here}}
  memref.store %v, %b[] : memref<i64>
  %y = memref.load %r[] : memref<i64>
  exg.return
}

// -----

// %b reaches the first result only by the back edge.
exg.graph @live_through_traded_carries(%n: index, %v: i64) {
  %arena = exg.arena : !exg.arena<16>
  %a = exg.slot %arena[0] : !exg.arena<16> -> memref<i64>
  // expected-note @below {{the other is at bytes [8, 16)}}
  %b = exg.slot %arena[8] : !exg.arena<16> -> memref<i64>
  // expected-error @below {{overlaps another}}
  %c = exg.slot %arena[8] : !exg.arena<16> -> memref<i64>
  %r:2 = exg.for %i = %n to %n step %n carry (%p = %a, %q = %b) : memref<i64>, memref<i64> {
    memref.store %v, %q[] : memref<i64>
    exg.yield %q, %p : memref<i64>, memref<i64>
  }
  // expected-note @below {{both are live here}}
  memref.store %v, %c[] : memref<i64>
  %x = memref.load %r#0[] : memref<i64>
  exg.return
}

// -----

// Once the results of the loop are dead, the bytes are free again.
exg.graph @free_after_traded_carries(%n: index, %v: i64) {
  %arena = exg.arena : !exg.arena<16>
  %a = exg.slot %arena[0] : !exg.arena<16> -> memref<i64>
  %b = exg.slot %arena[8] : !exg.arena<16> -> memref<i64>
  %c = exg.slot %arena[8] : !exg.arena<16> -> memref<i64>
  %r:2 = exg.for %i = %n to %n step %n carry (%p = %a, %q = %b) : memref<i64>, memref<i64> {
    memref.store %v, %q[] : memref<i64>
    exg.yield %q, %p : memref<i64>, memref<i64>
  }
  %x = memref.load %r#0[] : memref<i64>
  memref.store %x, %c[] : memref<i64>
  exg.return
}

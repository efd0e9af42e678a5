// RUN: exg-opt %s --exg-verify-plan --split-input-file --verify-diagnostics

// The checker on upstream's branches, loops and calls.

!Cell = memref<i64>

// The store to %b follows the last load of %a in the text, but not in time.
exg.graph @jump_back(%flag: i1, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    // expected-note @below {{the other is at}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    cf.br ^head
  ^head:
    %x = memref.load %a[] : !Cell
    cf.cond_br %flag, ^latch, ^exit
  ^latch:
    // expected-error @below {{overlaps another}}
    %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    // expected-note @below {{both are live here}}
    memref.store %v, %b[] : !Cell
    cf.br ^head
  ^exit:
    scf.yield
  }
  exg.return
}

// -----

!Cell = memref<i64>

// No load of %a can be reached from the exit.
exg.graph @free_after_loop(%flag: i1, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    cf.br ^head
  ^exit:
    %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %b[] : !Cell
    scf.yield
  ^head:
    %x = memref.load %a[] : !Cell
    cf.cond_br %flag, ^head, ^exit
  }
  exg.return
}

// -----

!Cell = memref<i64>

exg.graph @through_block_argument(%flag: i1, %v: i64, %other: !Cell) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    cf.cond_br %flag, ^make, ^join(%other : !Cell)
  ^make:
    // expected-note @below {{the other is at}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    cf.br ^join(%a : !Cell)
  ^join(%either: !Cell):
    // expected-error @below {{overlaps another}}
    %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    // expected-note @below {{both are live here}}
    memref.store %v, %b[] : !Cell
    %x = memref.load %either[] : !Cell
    scf.yield
  }
  exg.return
}

// -----

!Cell = memref<i64>

// %a reaches the load only by the back edge.
exg.graph @through_carry(%n: index, %v: i64, %other: !Cell) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    // expected-note @below {{the other is at}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    %r = scf.for %i = %n to %n step %n iter_args(%p = %other) -> !Cell {
      %x = memref.load %p[] : !Cell
      // expected-error @below {{overlaps another}}
      %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
      // expected-note @below {{both are live here}}
      memref.store %v, %b[] : !Cell
      scf.yield %a : !Cell
    }
    scf.yield
  }
  exg.return
}

// -----

!Cell = memref<i64>

exg.graph @through_while(%flag: i1, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    // expected-note @below {{the other is at}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    %r = scf.while (%p = %a) : (!Cell) -> !Cell {
      %x = memref.load %p[] : !Cell
      scf.condition(%flag) %p : !Cell
    } do {
    ^bb0(%q: !Cell):
      // expected-error @below {{overlaps another}}
      %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
      // expected-note @below {{both are live here}}
      memref.store %v, %b[] : !Cell
      scf.yield %q : !Cell
    }
    scf.yield
  }
  exg.return
}

// -----

!Cell = memref<i64>

// The slot would overlap itself of the iteration before.
exg.graph @carried_to_itself(%n: index, %other: !Cell) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    %r = scf.for %i = %n to %n step %n iter_args(%p = %other) -> !Cell {
      // expected-error @below {{is carried around a loop to where it is made again}}
      %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
      memref.copy %p, %a : !Cell to !Cell
      scf.yield %a : !Cell
    }
    scf.yield
  }
  exg.return
}

// -----

!Cell = memref<i64>

exg.graph @jumps_to_itself(%other: !Cell) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    cf.br ^head(%other : !Cell)
  ^head(%p: !Cell):
    // expected-error @below {{is carried around a loop to where it is made again}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.copy %p, %a : !Cell to !Cell
    cf.br ^head(%a : !Cell)
  }
  exg.return
}

// -----

!Cell = memref<i64>

func.func private @identity(%x: !Cell) -> !Cell {
  return %x : !Cell
}
exg.graph @returned_by_callee(%v: i64) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
  memref.store %v, %a[] : !Cell
  %same = func.call @identity(%a) : (!Cell) -> !Cell
  // expected-error @below {{overlaps another}}
  %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
  // expected-note @below {{both are live here}}
  memref.store %v, %b[] : !Cell
  %x = memref.load %same[] : !Cell
  exg.return
}

// -----

!Cell = memref<i64>

exg.graph @through_select(%flag: i1, %v: i64, %other: !Cell) {
  %arena = exg.arena : !exg.arena<8>
  // expected-note @below {{the other is at}}
  %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
  memref.store %v, %a[] : !Cell
  %either = arith.select %flag, %other, %a : !Cell
  // expected-error @below {{overlaps another}}
  %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
  // expected-note @below {{both are live here}}
  memref.store %v, %b[] : !Cell
  %x = memref.load %either[] : !Cell
  exg.return
}

// -----

!Cell = memref<i64>

// One arm has a gap in the lifetime of %a.
exg.graph @in_a_gap(%flag: i1, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    scf.if %flag {
      %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
      memref.store %v, %b[] : !Cell
    } else {
      %x = memref.load %a[] : !Cell
    }
    scf.yield
  }
  exg.return
}

// -----

!Cell = memref<i64>

// In a loop there is no such gap.
exg.graph @no_gap_in_loop(%flag: i1, %n: index, %v: i64) {
  %arena = exg.arena : !exg.arena<8>
  scf.execute_region {
    // expected-note @below {{the other is at}}
    %a = exg.slot %arena[0] : !exg.arena<8> -> !Cell
    memref.store %v, %a[] : !Cell
    scf.for %i = %n to %n step %n {
      scf.if %flag {
        // expected-error @below {{overlaps another}}
        %b = exg.slot %arena[0] : !exg.arena<8> -> !Cell
        // expected-note @below {{both are live here}}
        memref.store %v, %b[] : !Cell
      } else {
        %x = memref.load %a[] : !Cell
      }
    }
    scf.yield
  }
  exg.return
}

// RUN: exg-opt %s --exg-plan-memory=memory-limit=100 --split-input-file \
// RUN:   --verify-diagnostics

exg.graph @heap(%n: index) -> memref<4xf32> {
  // expected-remark @below {{stays on the heap: no bound on its size can be proved; clamp each size, as with arith.minui}}
  %dynamic = memref.alloc(%n) : memref<?xf32>
  // expected-remark @below {{it asks for a layout of its own, or an alignment above 64}}
  %aligned = memref.alloc() {alignment = 4096} : memref<4xf32>
  // expected-remark @below {{it asks for a layout of its own}}
  %strided = memref.alloc() : memref<4xf32, strided<[2]>>
  // expected-remark @below {{the size of its elements is not known}}
  %nested = memref.alloc() : memref<4xmemref<f32>>
  // expected-remark @below {{it is returned}}
  %returned = memref.alloc() : memref<4xf32>
  exg.return %returned : memref<4xf32>
}

// -----

exg.graph private @subgraph() {
  // expected-remark @below {{the frame of a subgraph lies in the default memory space}}
  %a = memref.alloc() : memref<4xf32, 3>
  exg.return
}
exg.graph @caller() {
  exg.call @subgraph() : () -> ()
  exg.return
}

// -----

!Cell = memref<f32>

func.func private @free(%x: !Cell) {
  memref.dealloc %x : !Cell
  return
}
func.func private @identity(%x: !Cell) -> !Cell {
  return %x : !Cell
}

func.func @escapes(%box: memref<!Cell>, %unknown: (!Cell) -> ()) -> (!Cell, index) {
  // expected-remark-re @below {{'func.call_indirect' at {{.+}} may keep or free it}}
  %a = memref.alloc() : !Cell
  call_indirect %unknown(%a) : (!Cell) -> ()
  // expected-remark-re @below {{'func.call' at {{.+}} may keep or free it}}
  %b = memref.alloc() : !Cell
  call @free(%b) : (!Cell) -> ()
  // expected-remark-re @below {{'memref.store' at {{.+}} may keep or free it}}
  %c = memref.alloc() : !Cell
  memref.store %c, %box[] : memref<!Cell>
  // expected-remark @below {{'memref.extract_aligned_pointer_as_index' at}}
  %d = memref.alloc() : !Cell
  %address = memref.extract_aligned_pointer_as_index %d : !Cell -> index
  // expected-remark @below {{it is returned}}
  %e = memref.alloc() : !Cell
  %same = call @identity(%e) : (!Cell) -> !Cell
  return %same, %address : !Cell, index
}

func.func @shared_deallocation(%flag: i1, %n: index) {
  // expected-remark @below {{no bound on its size}}
  %a = memref.alloc(%n) : memref<?xf32>
  // expected-remark-re @below {{'memref.dealloc' at {{.+}} frees either it or a buffer that stays there}}
  %b = memref.alloc() : memref<4xf32>
  %cast = memref.cast %b : memref<4xf32> to memref<?xf32>
  %either = arith.select %flag, %a, %cast : memref<?xf32>
  memref.dealloc %either : memref<?xf32>
  return
}

exg.graph @carried(%x: !Cell, %n: index) {
  %r = exg.for %i = %n to %n step %n carry (%old = %x) : !Cell {
    // expected-remark @below {{it outlives an iteration of its loop in a graph}}
    %new = memref.alloc() : !Cell
    memref.copy %old, %new : !Cell to !Cell
    exg.yield %new : !Cell
  }
  exg.return
}

func.func @many_iterations(%n: index) {
  scf.forall (%i) in (%n) {
    // expected-remark @below {{each iteration of a parallel loop needs one, and they may be too many}}
    %a = memref.alloc() : !Cell
  }
  scf.forall (%i, %j) in (32, 33) {
    // expected-remark @below {{they may be too many}}
    %a = memref.alloc() : !Cell
  }
  return
}

func.func @asynchronous(%v: f32) {
  // expected-remark-re @below {{'async.execute' at {{.+}} may use it at any time}}
  %outside = memref.alloc() : !Cell
  %token = async.execute {
    // expected-remark-re @below {{it lies in 'async.execute' at {{.+}}, whose regions may run at any time}}
    %inside = memref.alloc() : !Cell
    memref.store %v, %outside[] : !Cell
    async.yield
  }
  return
}

func.func @isolated() {
  builtin.module {
    // expected-remark @below {{it lies in a region that is isolated from the arena}}
    %a = memref.alloc() : !Cell
  }
  return
}

// -----

exg.graph @at_limit(%x: memref<100xi8>) {
  %a = memref.alloc() : memref<100xi8>
  exg.copy %x to %a because "" : memref<100xi8> to memref<100xi8>
  exg.return
}

// -----

// The error points at the peak.
exg.graph @past_limit(%x: memref<64xi8>) {
  // expected-note @below {{64 bytes of 'memref<64xi8>'}}
  %a = memref.alloc() : memref<64xi8>
  // expected-note @below {{64 bytes of 'memref<64xi8>'}}
  %b = memref.alloc() : memref<64xi8>
  exg.copy %x to %a because "" : memref<64xi8> to memref<64xi8>
  // expected-error @below {{the arena needs 128 bytes, but the memory limit is 100; 128 bytes are live here}}
  exg.copy %a to %b because "" : memref<64xi8> to memref<64xi8>
  exg.return
}

// -----

!Terabyte = memref<1099511627776xi8>

// expected-error @below {{needs 2199023255552 bytes, but at most 1099511627776 are supported}}
exg.graph @arena_too_large() {
  %a = memref.alloc() : !Terabyte
  %b = memref.alloc() : !Terabyte
  exg.copy %a to %b because "" : !Terabyte to !Terabyte
  exg.return
}

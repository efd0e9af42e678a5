// RUN: exg-opt %s --exg-plan-memory=memory-limit=100 --split-input-file \
// RUN:   --verify-diagnostics

exg.graph @heap(%n: index, %flag: i1) -> memref<4xf32> {
  // expected-remark @below {{stays on the heap: it has no static size}}
  %dynamic = memref.alloc(%n) : memref<?xf32>
  // expected-remark @below {{it asks for a layout, memory space or alignment of its own}}
  %aligned = memref.alloc() {alignment = 4096} : memref<4xf32>
  // expected-remark @below {{it asks for a layout, memory space or alignment of its own}}
  %elsewhere = memref.alloc() : memref<4xf32, 3>
  scf.if %flag {
    // expected-remark @below {{it lies in a region that is not exg control flow}}
    %nested = memref.alloc() : memref<4xf32>
  }
  // expected-remark @below {{it is freed by hand or passed on}}
  %freed = memref.alloc() : memref<4xf32>
  memref.dealloc %freed : memref<4xf32>
  // expected-remark @below {{it is freed by hand or passed on}}
  %returned = memref.alloc() : memref<4xf32>
  exg.return %returned : memref<4xf32>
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
  %a = memref.alloc() : memref<64xi8>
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

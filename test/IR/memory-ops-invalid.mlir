// RUN: exg-opt %s --split-input-file --verify-diagnostics

exg.graph @copy_c1_shape(%x: memref<4xf32>, %y: memref<2x2xf32>) {
  // expected-error @below {{cannot copy 'memref<4xf32>' to 'memref<2x2xf32>'}}
  exg.copy %x to %y because "" : memref<4xf32> to memref<2x2xf32>
  exg.return
}

// -----

exg.graph @copy_c1_element(%x: memref<4xf32>, %y: memref<4xi32>) {
  // expected-error @below {{cannot copy 'memref<4xf32>' to 'memref<4xi32>'}}
  exg.copy %x to %y because "" : memref<4xf32> to memref<4xi32>
  exg.return
}

// -----

exg.graph @arena_c1_second() {
  // expected-note @below {{the first is here}}
  %a = exg.arena : !exg.arena<64>
  // expected-error @below {{is the graph's second}}
  %b = exg.arena : !exg.arena<64>
  exg.return
}

// -----

exg.graph @arena_in_loop(%n: index) {
  exg.for %i = %n to %n step %n {
    // expected-error @below {{expects parent op 'exg.graph'}}
    %a = exg.arena : !exg.arena<64>
    exg.yield
  }
  exg.return
}

// -----

exg.graph @slot_c1_layout(%arena: !exg.arena<256>) {
  // expected-error @below {{cannot lay out 'memref<4xf32, strided<[2]>>' in an arena}}
  %s = exg.slot %arena[0] : !exg.arena<256> -> memref<4xf32, strided<[2]>>
  exg.return
}

// -----

exg.graph @slot_c1_no_size(%arena: !exg.arena<256>) {
  // expected-error @below {{cannot lay out 'memref<4xmemref<f32>>' in an arena}}
  %s = exg.slot %arena[0] : !exg.arena<256> -> memref<4xmemref<f32>>
  exg.return
}

// -----

exg.graph @slot_c2_misaligned(%arena: !exg.arena<256>) {
  // expected-error @below {{has offset 4, which is not a multiple of 8}}
  %s = exg.slot %arena[4] : !exg.arena<256> -> memref<4xf64>
  exg.return
}

// -----

// expected-note @below {{the arena holds 256 bytes}}
exg.graph @slot_c3_past_end(%arena: !exg.arena<256>) {
  // expected-error @below {{needs 64 bytes at offset 196}}
  %s = exg.slot %arena[196] : !exg.arena<256> -> memref<16xf32>
  exg.return
}

// -----

// expected-note @below {{the arena holds 256 bytes}}
exg.graph @slot_c3_end_overflows(%arena: !exg.arena<256>) {
  // expected-error @below {{needs 2 bytes at offset 9223372036854775807}}
  %s = exg.slot %arena[9223372036854775807] : !exg.arena<256> -> memref<2xi8>
  exg.return
}

// -----

exg.graph @slot_c3_before_start(%arena: !exg.arena<256>) {
  // expected-error @below {{whose value is non-negative}}
  %s = exg.slot %arena[-4] : !exg.arena<256> -> memref<f32>
  exg.return
}

// -----

exg.graph private @callee(!exg.arena<64>)
exg.graph @arena_c2_passed_on() {
  %arena = exg.arena : !exg.arena<64>
  // expected-error @below {{cannot use an arena; take a slot of it}}
  exg.call @callee(%arena) : (!exg.arena<64>) -> ()
  exg.return
}

// -----

exg.graph @reclaim_c1(%x: memref<4xf32>) {
  // expected-error @below {{must take all of a dense input that is donated}}
  %spare = exg.reclaim %x : memref<4xf32> -> !exg.arena<16>
  exg.return
}

// -----

exg.graph @reclaim_c2(%x: memref<16xi8> {exg.donated}) {
  %spare = exg.reclaim %x : memref<16xi8> -> !exg.arena<16>
  // expected-error @below {{must be a slot with elements no wider than those of the input}}
  %slot = exg.slot %spare[0] : !exg.arena<16> -> memref<4xf32>
  exg.return
}

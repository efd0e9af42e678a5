// RUN: exg-opt %s --exg-verify-plan --split-input-file --verify-diagnostics

// %c lies above %a by way of %b, and %d may share with it once it is dead.
exg.graph @valid(%n: index, %i: index, %v: i8) {
  %arena = exg.arena : !exg.arena<?>
  %low = exg.shelf %arena bytes %n : !exg.arena<?>
  %middle = exg.shelf %arena above(%low : !exg.arena<?>) : !exg.arena<64>
  %high = exg.shelf %arena bytes %n above(%middle : !exg.arena<64>) : !exg.arena<?>
  %beside = exg.shelf %arena bytes %n above(%low : !exg.arena<?>) : !exg.arena<?>
  %a = exg.slot %low[0] : !exg.arena<?> -> memref<?xi8>
  %c = exg.slot %high[0] : !exg.arena<?> -> memref<?xi8>
  %d = exg.slot %beside[0] : !exg.arena<?> -> memref<?xi8>
  memref.store %v, %a[%i] : memref<?xi8>
  memref.store %v, %c[%i] : memref<?xi8>
  memref.store %v, %d[%i] : memref<?xi8>
  %x = memref.load %a[%i] : memref<?xi8>
  exg.return
}

// -----

// %b starts at byte 1024, so the two overlap only if %n is larger than that.
exg.graph @overlap_at_large_sizes(%n: index, %i: index, %v: i8) {
  %arena = exg.arena : !exg.arena<?>
  %open = exg.shelf %arena bytes %n : !exg.arena<?>
  %spacer = exg.shelf %arena : !exg.arena<1024>
  %high = exg.shelf %arena above(%spacer : !exg.arena<1024>) : !exg.arena<64>
  // expected-note @below {{the other is here}}
  %a = exg.slot %open[0] : !exg.arena<?> -> memref<?xi8>
  // expected-error @below {{at some sizes, the slot may overlap another that is live}}
  %b = exg.slot %high[0] : !exg.arena<64> -> memref<64xi8>
  memref.store %v, %a[%i] : memref<?xi8>
  // expected-note @below {{both are live here}}
  memref.store %v, %b[%i] : memref<64xi8>
  %x = memref.load %a[%i] : memref<?xi8>
  exg.return
}

// -----

exg.graph @one_shelf(%n: index, %i: index, %v: i8) {
  %arena = exg.arena : !exg.arena<?>
  %shelf = exg.shelf %arena bytes %n : !exg.arena<?>
  // expected-note @below {{the other is}}
  %a = exg.slot %shelf[0] : !exg.arena<?> -> memref<?xi8>
  // expected-error @below {{overlaps another that is live}}
  %b = exg.slot %shelf[0] : !exg.arena<?> -> memref<?xi8>
  memref.store %v, %a[%i] : memref<?xi8>
  // expected-note @below {{both are live here}}
  memref.store %v, %b[%i] : memref<?xi8>
  %x = memref.load %a[%i] : memref<?xi8>
  exg.return
}

// RUN: exg-opt %s --exg-hoist-checks | FileCheck %s

memref.global @a : memref<i1> = dense<true>
memref.global @b : memref<i1> = dense<true>

exg.graph private @check(%holds: i1) {
  exg.require %holds, "in a callee"
  exg.return
}

// The writes keep their order, behind all checks that can do without them.
// CHECK-LABEL: @independent
// CHECK:         "an argument"
// CHECK:         "another variable"
// CHECK-NEXT:    exg.call @check
// CHECK-NEXT:    memref.store %arg0
// CHECK-NEXT:    memref.store %arg1
exg.graph @independent(%x: i1, %y: i1) {
  %a = memref.get_global @a : memref<i1>
  %b = memref.get_global @b : memref<i1>
  memref.store %x, %a[] : memref<i1>
  exg.require %y, "an argument"
  %old = memref.load %b[] : memref<i1>
  memref.store %y, %b[] : memref<i1>
  exg.require %old, "another variable"
  exg.call @check(%x) : (i1) -> ()
  exg.return
}

// A check of the new value stays behind the write. So does a loop that only
// that check may keep from running for ever.
// CHECK-LABEL: @dependent
// CHECK:         "an argument"
// CHECK-NEXT:    memref.store
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    "the new value"
// CHECK-NEXT:    exg.while
exg.graph @dependent(%x: i1, %y: i1) {
  %a = memref.get_global @a : memref<i1>
  memref.store %x, %a[] : memref<i1>
  %new = memref.load %a[] : memref<i1>
  exg.require %new, "the new value"
  %r = exg.while (%more = %y) : i1 {
    exg.condition(%more) %more : i1
  } do (%more) {
    exg.yield %more : i1
  }
  exg.require %y, "an argument"
  exg.return
}

exg.graph private @write(%x: i1) {
  %a = memref.get_global @a : memref<i1>
  memref.store %x, %a[] : memref<i1>
  exg.return
}

// CHECK-LABEL: @in_a_branch
// CHECK:         exg.if
// CHECK-NEXT:      exg.require
// CHECK-NEXT:      exg.call @write
exg.graph @in_a_branch(%x: i1, %y: i1) {
  exg.if %x {
    exg.call @write(%x) : (i1) -> ()
    exg.require %y, "an argument"
    exg.yield
  } else {
    exg.yield
  }
  exg.return
}

// This graph writes an argument without saying so, and so may be given any
// buffers. The load may be of the variable.
// CHECK-LABEL: @unknown_aliases
// CHECK:         memref.store %arg0, %{{[0-9]+}}[]
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    exg.require
exg.graph private @unknown_aliases(%x: i1, %any: memref<i1>) {
  %a = memref.get_global @a : memref<i1>
  memref.store %x, %a[] : memref<i1>
  %new = memref.load %any[] : memref<i1>
  exg.require %new, "perhaps the new value"
  memref.store %x, %any[] : memref<i1>
  exg.return
}

// RUN: exg-opt %s --allow-unregistered-dialect --exg-deallocate --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=memref.copy

!Any = memref<?xf32>
func.func private @make() -> !Any
func.func private @view(!Any) -> (!Any {bufferize.aliases = 0})

// CHECK-LABEL: @local(
// CHECK:         %[[MADE:.+]] = call @make
// CHECK:         "other.use"
// CHECK-NEXT:    memref.dealloc %[[MADE]]
// CHECK-NEXT:    "other.later"
func.func @local() {
  %made = call @make() : () -> !Any
  %same = call @view(%made) : (!Any) -> !Any
  "other.use"(%same) : (!Any) -> ()
  "other.later"() : () -> ()
  return
}

// CHECK-LABEL: @frees(
// CHECK:         memref.dealloc %arg0
// CHECK-LABEL: @given_away(
func.func private @frees(%x: !Any) {
  memref.dealloc %x : !Any
  return
}
func.func @given_away(%n: index) {
  %a = memref.alloc(%n) : !Any
  call @frees(%a) : (!Any) -> ()
  return
}

// CHECK-LABEL: @loop(
// CHECK:         %[[R:.+]]:2 = scf.for {{.*}} iter_args(%[[OLD:.+]] = %arg0, %{{.+}} = %false)
// CHECK:           scf.if
// CHECK-NEXT:        memref.dealloc %[[OLD]]
// CHECK:         scf.if %[[R]]#1
// CHECK-NEXT:      memref.dealloc %[[R]]#0
func.func @loop(%x: !Any, %n: index) {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %x) -> !Any {
    %new = memref.alloc(%i) : !Any
    "other.step"(%old, %new) : (!Any, !Any) -> ()
    scf.yield %new : !Any
  }
  "other.use"(%r) : (!Any) -> ()
  return
}

// The buffer dies on one edge, and after its use on the other.
// CHECK-LABEL: @blocks(
// CHECK:       ^bb2:
// CHECK-NEXT:    memref.dealloc
// CHECK:         "other.use"
// CHECK-NEXT:    memref.dealloc
func.func @blocks(%n: index, %flag: i1) {
  cf.br ^head
^head:
  %a = memref.alloc(%n) : !Any
  cf.cond_br %flag, ^head, ^exit
^exit:
  "other.use"(%a) : (!Any) -> ()
  return
}

// CHECK-LABEL: @maybe_new(
// CHECK:         %[[R:.+]]:2 = scf.if
// CHECK:         %[[OWNED:.+]] = scf.if %[[R]]#1
// CHECK:           memref.copy %[[R]]#0
// CHECK:         return %[[OWNED]]
func.func @maybe_new(%x: !Any, %n: index, %flag: i1) -> !Any {
  %r = scf.if %flag -> !Any {
    %new = memref.alloc(%n) : !Any
    scf.yield %new : !Any
  } else {
    scf.yield %x : !Any
  }
  return %r : !Any
}

// Its address is taken, so even this result has to be new.
// CHECK-LABEL: @identity(
// CHECK:         memref.copy %arg0, %[[NEW:.+]] :
// CHECK:         return %[[NEW]]
func.func private @identity(%x: !Any) -> !Any {
  return %x : !Any
}

// CHECK-LABEL: @indirect(
// CHECK:         %[[A:.+]] = memref.alloc
// CHECK:         %[[B:.+]] = call_indirect
// CHECK-NEXT:    memref.dealloc %[[A]]
// CHECK-NEXT:    "other.use"
// CHECK-NEXT:    memref.dealloc %[[B]]
func.func @indirect(%n: index) {
  %f = func.constant @identity : (!Any) -> !Any
  %a = memref.alloc(%n) : !Any
  %b = func.call_indirect %f(%a) : (!Any) -> !Any
  "other.use"(%b) : (!Any) -> ()
  return
}

// CHECK-LABEL: @as_tensor(
// CHECK:         "other.use"
// CHECK-NEXT:    memref.dealloc
func.func @as_tensor(%n: index, %slot: memref<!Any>) -> tensor<?xf32> {
  %a = memref.alloc(%n) : !Any
  %t = bufferization.to_tensor %a : !Any to tensor<?xf32>
  "other.use"(%t) : (tensor<?xf32>) -> ()
  // expected-remark-re @below {{this buffer is not freed here: 'memref.store' at {{.+}} hands it on}}
  %b = memref.alloc(%n) : !Any
  memref.store %b, %slot[] : memref<!Any>
  // expected-remark-re @below {{'func.return' at {{.+}} hands it on}}
  %c = memref.alloc(%n) : !Any
  %u = bufferization.to_tensor %c : !Any to tensor<?xf32>
  return %u : tensor<?xf32>
}

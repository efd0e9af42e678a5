// RUN: exg-opt %s --exg-print-liveness -o /dev/null | FileCheck %s

!Row = tensor<16xf32>
!B = memref<64xi8>

// CHECK-LABEL: @tensors
// CHECK-NEXT:    'math.exp': new {%0}, live {%0}, freed {}, 64 bytes
// CHECK-NEXT:    'math.tanh': new {%1}, live {%0, %1}, freed {}, 128 bytes
// CHECK-NEXT:    'tensor.extract': new {}, live {%0, %1}, freed {%0}, 128 bytes
// CHECK-NEXT:    'tensor.extract': new {}, live {%1}, freed {%1}, 64 bytes
// CHECK-NEXT:    peak: 128 bytes
exg.graph @tensors(%x: !Row, %i: index) -> f32 {
  %a = math.exp %x : !Row
  %b = math.tanh %x : !Row
  %p = tensor.extract %a[%i] : !Row
  %q = tensor.extract %b[%i] : !Row
  %e = arith.addf %p, %q : f32
  exg.return %e : f32
}

// CHECK-LABEL: @callee
// CHECK-NEXT:    'memref.copy': new {%alloc}, live {%alloc}, freed {%alloc}, 64 bytes
// CHECK-NEXT:    peak: 64 bytes
func.func private @callee(%x: !B) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  return
}

// %a is dead in the first arm. A call counts its callee's peak.
// CHECK-LABEL: @allocations
// CHECK-NEXT:    'memref.copy': new {%alloc}, live {%alloc}, freed {}, 64 bytes
// CHECK-NEXT:    'scf.if': new {}, live {%alloc}, freed {%alloc}, 64 bytes
// CHECK-NEXT:      'func.call': new {}, live {}, freed {}, 64 bytes
// CHECK-NEXT:      'func.call': new {%alloc}, live {%alloc}, freed {%alloc}, 128 bytes
// CHECK-NEXT:    peak: 128 bytes
func.func @allocations(%x: !B, %flag: i1) {
  %a = memref.alloc() : !B
  memref.copy %x, %a : !B to !B
  scf.if %flag {
    func.call @callee(%x) : (!B) -> ()
  } else {
    func.call @callee(%a) : (!B) -> ()
  }
  return
}

// CHECK-LABEL: @slots
// CHECK-NEXT:    'memref.copy': new {%1}, live {%1}, freed {}, 64 bytes, footprint 64, ratio 1.00
// CHECK-NEXT:    'memref.copy': new {%2}, live {%1, %2}, freed {%1}, 128 bytes, footprint 128, ratio 1.00
// CHECK-NEXT:    'memref.copy': new {}, live {%2}, freed {%2}, 64 bytes, footprint 128, ratio 0.50
// CHECK-NEXT:    peak: 128 bytes
exg.graph @slots(%x: !B) {
  %arena = exg.arena : !exg.arena<128>
  %a = exg.slot %arena[0] : !exg.arena<128> -> !B
  %b = exg.slot %arena[64] : !exg.arena<128> -> !B
  memref.copy %x, %a : !B to !B
  memref.copy %a, %b : !B to !B
  memref.copy %b, %x : !B to !B
  exg.return
}

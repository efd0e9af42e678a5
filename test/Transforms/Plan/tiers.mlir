// RUN: exg-opt %s --exg-plan-memory='tiers=1:1024:1 report=%t.json' | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// RUN: exg-opt %s --exg-plan-memory='tiers=#gpu.address_space<workgroup>:4096:1,0::10' | FileCheck %s --check-prefix=NAMED
// RUN: not exg-opt %s --exg-plan-memory=tiers=1:512:1,0:512:2 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: not exg-opt %s --exg-plan-memory=tiers=1:256k:1 2>&1 | FileCheck %s --check-prefix=FORM
// RUN: not exg-opt %s --exg-plan-memory=tiers=f32:8:1 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not exg-opt %s --exg-plan-memory=tiers=1:8:1,1:8:2 2>&1 | FileCheck %s --check-prefix=TWICE

// NAMED: memref<2048xi8, #gpu.address_space<workgroup>>
// FULL:  error: the buffers of this function do not fit into the tiers
// FORM:  error: the tier '1:256k:1' is not SPACE:BYTES:COST
// UNKNOWN: error: the tier 'f32:8:1' names no memory space
// TWICE: error: the tier '1:8:2' names the memory space of an earlier one

// REPORT:      "tiers": [
// REPORT:        "capacity": 1024,
// REPORT-NEXT:   "first_come_traffic": 5120,
// REPORT-NEXT:   "memory_space": "1",
// REPORT-NEXT:   "traffic": 25600

!Row = memref<256xf32>
func.func private @external(!Row)

// The first to come is used less than the second.
// CHECK-LABEL: @busiest(
// CHECK:         linalg.copy ins(%arg0 : memref<256xf32>) outs(%{{.+}} : memref<256xf32>)
// CHECK:         linalg.copy ins(%arg0 : memref<256xf32>) outs(%{{.+}} : memref<256xf32, 1>)
func.func @busiest(%x: !Row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %cold = memref.alloc() : !Row
  %hot = memref.alloc() : !Row
  linalg.copy ins(%x : !Row) outs(%cold : !Row)
  linalg.copy ins(%x : !Row) outs(%hot : !Row)
  scf.for %i = %c0 to %c10 step %c1 {
    linalg.exp ins(%hot : !Row) outs(%hot : !Row)
  }
  linalg.add ins(%cold, %hot : !Row, !Row) outs(%x : !Row)
  return
}

// A buffer that has a space keeps it, and takes its room.
// CHECK-LABEL: @pinned(
// CHECK:         linalg.exp ins(%{{.+}} : memref<256xf32, 1>) outs(%{{.+}} : memref<256xf32>)
func.func @pinned() {
  %pinned = memref.alloc() : memref<256xf32, 1>
  %free = memref.alloc() : !Row
  linalg.exp ins(%pinned : memref<256xf32, 1>) outs(%free : !Row)
  linalg.exp ins(%free : !Row) outs(%free : !Row)
  return
}

// CHECK-LABEL: @called(
// CHECK:         %[[BACK:.+]] = memref.memory_space_cast %{{.+}} : memref<256xf32, 1> to memref<256xf32>
// CHECK:         call @external(%[[BACK]])
func.func @called(%v: f32) {
  %a = memref.alloc() : !Row
  linalg.fill ins(%v : f32) outs(%a : !Row)
  call @external(%a) : (!Row) -> ()
  return
}

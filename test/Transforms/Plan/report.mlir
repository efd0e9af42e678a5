// RUN: exg-opt %s --exg-plan-memory=report=%t.json -o /dev/null
// RUN: FileCheck %s < %t.json
// RUN: not exg-opt %s --exg-plan-memory=report=%t.missing/report.json 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNWRITABLE

// UNWRITABLE: cannot write '

!Buffer = memref<64xi8>

// %a and the frame are live together; %b reuses their space.
// CHECK:      "arena_bytes": 128,
// CHECK-NEXT: "constant_bytes": 16,
// CHECK-NEXT: "copies": [
memref.global "private" constant @weights : memref<4xf32> = dense<1.0>
memref.global @state : memref<2xf32> = dense<0.0>

exg.graph @main(%n: index, %x: !Buffer) {
  %a = memref.alloc() : !Buffer
  // A kernel that only moves data counts as a copy.
  // CHECK:      "bytes": 64,
  // CHECK-NEXT: "location": "{{.*}}report.mlir:[[@LINE+3]]:3",
  // CHECK-NEXT: "loop_depth": 0,
  // CHECK-NEXT: "reason": "in a kernel"
  exg.kernel ins(%x : !Buffer) outs(%a : !Buffer) copy "in a kernel" {
  ^bb0(%t: tensor<64xi8>):
    exg.yield %t : tensor<64xi8>
  }
  exg.for %i = %n to %n step %n {
    exg.call @callee(%n, %a) : (index, !Buffer) -> ()
    exg.yield
  }
  %b = memref.alloc() : !Buffer
  %e = memref.load %b[%n] : !Buffer
  %heap = memref.alloc(%n) : memref<?xi8>
  exg.return
}

// The caller's loop counts too.
// CHECK:      "loop_depth": 2,
// CHECK-NEXT: "reason": "in a callee"
exg.graph private @callee(%n: index, %x: !Buffer) {
  exg.for %i = %n to %n step %n {
    %c = memref.alloc() : !Buffer
    exg.copy %x to %c because "in a callee" : !Buffer to !Buffer
    exg.yield
  }
  exg.return
}

// CHECK:      "heap_allocations": 1,
// CHECK-NEXT: "input_bytes": 64,
// CHECK-NEXT: "output_bytes": 0,
// CHECK-NEXT: "peak_live_bytes": 128,
// CHECK-NEXT: "persistent_bytes": 8,
// CHECK-NEXT: "ram_bytes": 200,
// CHECK-NEXT: "stack_bytes": null,
// CHECK-NEXT: "unshared_bytes": 192

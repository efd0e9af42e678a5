// RUN: exg-opt %s --split-input-file --verify-diagnostics --exg-plan-memory=reclaim-inputs | FileCheck %s

!Buffer = memref<64xf32>

// The first buffer is live together with the input.
// CHECK-LABEL: @second_buffer
// CHECK:         exg.arena : !exg.arena<256>
// CHECK:         exg.copy %arg0
// CHECK-NEXT:    %[[SPARE:.*]] = exg.reclaim %arg0 : memref<64xf32> -> !exg.arena<256>
// CHECK-NEXT:    exg.slot %[[SPARE]][0]
exg.graph @second_buffer(%x: !Buffer {exg.donated}, %y: !Buffer {exg.output}) {
  %a = memref.alloc() : !Buffer
  exg.copy %x to %a because "" : !Buffer to !Buffer
  %b = memref.alloc() : !Buffer
  exg.copy %a to %b because "" : !Buffer to !Buffer
  exg.copy %b to %y because "" : !Buffer to !Buffer
  exg.return
}

// Bytes may lie at any address.
// CHECK-LABEL: @wider_elements
// CHECK-NOT:     exg.reclaim
exg.graph @wider_elements(%unread: memref<1024xi8> {exg.donated}, %y: !Buffer {exg.output}) {
  %a = memref.alloc() : !Buffer
  exg.copy %a to %y because "" : !Buffer to !Buffer
  exg.return
}

// -----

exg.graph @used_again(%x: memref<4xf32> {exg.donated}, %y: memref<4xf32> {exg.output}) {
  %spare = exg.reclaim %x : memref<4xf32> -> !exg.arena<16>
  // expected-error @below {{uses an input that has been reclaimed}}
  exg.copy %x to %y because "" : memref<4xf32> to memref<4xf32>
  exg.return
}

// RUN: exg-opt %s --split-input-file --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-fuse \
// RUN:     --exg-bufferize --exg-generate-gpu --exg-plan-memory --exg-lower-gpu \
// RUN:   | FileCheck %s --implicit-check-not='call @exgDevice{{Launch|Read}}' \
// RUN:     --implicit-check-not=gpu.func --implicit-check-not=gpu.launch

// Small neighbours share a kernel, with a barrier between them.
// CHECK:       gpu.module
// CHECK:         gpu.shuffle
// CHECK:         gpu.barrier
// CHECK:         arith.subf
// CHECK:         gpu.func @exg_kernel_0({{.+}}) kernel
// CHECK-LABEL: llvm.func @exg_entry_neighbours
// CHECK:         call @exgDeviceBegin
// CHECK:         call @exgDeviceLaunch
// CHECK:         call @exgDeviceEnd
!T = tensor<32x32xf32>
exg.graph @neighbours(%x: !T) -> !T {
  %s = exg.reduce sum %x axes [1] : !T -> tensor<32xf32>
  %r = exg.elementwise sub %x, %s : !T, tensor<32xf32> -> !T
  exg.return %r : !T
}

// -----

// A small loop runs on the device, with its condition, its check and its callee.
// CHECK:       @exg_device_messages("{{.+}}too low
// CHECK:       gpu.module
// CHECK:         llvm.func internal @[[CALLEE:[a-z_0-9]+]](
// CHECK:           arith.muli {{.+}} : i32
// CHECK:         llvm.call @[[CALLEE]](
// CHECK:         gpu.func
// CHECK-NOT:   @exg_graph_square
// CHECK-LABEL: llvm.func @exg_entry_small_loop
// CHECK:         call @exgDeviceLaunch
!T = tensor<100xi32>
exg.graph private @square(%x: !T) -> !T {
  %r = arith.muli %x, %x : !T
  exg.return %r : !T
}
exg.graph @small_loop(%x: !T) -> !T {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %limit = arith.constant 1000 : i32
  %r = exg.while (%t = %x) : !T {
    %first = tensor.extract %t[%c0] : !T
    %grows = arith.cmpi sgt, %first, %one : i32
    exg.require %grows, "too low"
    %more = arith.cmpi slt, %first, %limit : i32
    exg.condition(%more) %t : !T
  } do (%t) {
    %next = exg.call @square(%t) : (!T) -> !T
    exg.yield %next : !T
  }
  exg.return %r : !T
}

// -----

// The host counts the trips of a large loop, and waits for the device only to
// restore the seal of the variables.
// CHECK:       gpu.func
// CHECK-LABEL: llvm.func @exg_entry_counted
// CHECK:         arith.cmpi slt
// CHECK:         call @exgDeviceLaunch
// CHECK:         arith.addi
// CHECK:         call @exgDeviceRead
// CHECK:         call @exgDeviceUpload
!T = tensor<1048576xi32>
exg.graph @counted(%x: !T) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %old = exg.read @state : !T
  %r = exg.for %i = %c0 to %c9 step %c1 carry (%t = %old) : !T {
    %next = arith.muli %t, %x : !T
    exg.yield %next : !T
  }
  exg.write @state, %r : !T
  exg.return
}
exg.variable @state = dense<3> : !T

// -----

// Where the data decides, the device repeats the body and the test, and the host
// waits for no trip.
// CHECK-COUNT-2: gpu.func
// CHECK-LABEL: llvm.func @exg_entry_data_dependent
// CHECK:         call @exgDeviceLaunch
// CHECK:         call @exgDeviceOpenWhile
// CHECK-COUNT-2: call @exgDeviceLaunch
// CHECK:         call @exgDeviceCloseRegion
// CHECK:         call @exgDeviceRead
// CHECK:         call @exgDeviceUpload
!T = tensor<1048576xi32>
exg.variable @state = dense<3> : !T
exg.graph @data_dependent(%x: !T) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %old = exg.read @state : !T
  %r = exg.while (%t = %old) : !T {
    %first = tensor.extract %t[%c0] : !T
    %second = tensor.extract %t[%c1] : !T
    %more = arith.cmpi sle, %first, %second : i32
    exg.condition(%more) %t : !T
  } do (%t) {
    %next = arith.muli %t, %x : !T
    exg.yield %next : !T
  }
  exg.write @state, %r : !T
  exg.return
}

// -----

// Equal kernels are compiled once.
// CHECK:       gpu.func
// CHECK-LABEL: llvm.func @exg_entry_first
// CHECK:         call @exgDeviceLaunch
// CHECK-LABEL: llvm.func @exg_entry_second
// CHECK:         call @exgDeviceLaunch
!T = tensor<1048576xi32>
exg.graph @first(%x: !T) -> !T {
  %r = arith.muli %x, %x : !T
  exg.return %r : !T
}
exg.graph @second(%x: !T) -> !T {
  %r = arith.muli %x, %x : !T
  exg.return %r : !T
}

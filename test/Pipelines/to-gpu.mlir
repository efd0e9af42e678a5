// The host's part is valid LLVM IR that never allocates, and holds the kernels.

// DEFINE: %{check} = mlir-translate --mlir-to-llvmir \
// DEFINE:   | FileCheck %s --implicit-check-not=malloc --check-prefix=CHECK
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-gpu | %{check} --check-prefix=PTX
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-gpu=separate-launches | %{check} --check-prefix=PTX
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-gpu=format=simulated | %{check} --check-prefix=SIMULATED

// CHECK-DAG:     @exg_arena_bytes_main = constant i64
// CHECK-DAG:     @exg_device_code = constant
// PTX-DAG:       @exg_device_image = {{.+}}.entry exg_kernel_0(
// SIMULATED-DAG: @exg_device_image = {{.+}}define ptx_kernel void @exg_kernel_0(
// CHECK:         define i32 @exg_entry_main(ptr

// The loop, its branch and its call are one launch, unless they are kept apart.
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-gpu=format=nvvm \
// RUN:   | FileCheck %s --check-prefix=MERGED --implicit-check-not='call @exgDevice{{Launch|Read}}'
// RUN: exg-opt %{examples}/collatz.mlir --exg-to-gpu='format=nvvm separate-launches' \
// RUN:   | FileCheck %s --check-prefix=SEPARATE

// MERGED: gpu.module
// MERGED:   nvvm.barrier
// MERGED: call @exgDeviceLaunch

// SEPARATE: call @exgDeviceLaunch
// SEPARATE: call @exgDeviceOpenWhile
// SEPARATE: call @exgDeviceLaunch
// SEPARATE: call @exgDeviceOpenIf
// SEPARATE: call @exgDeviceLaunch

// The GPU's phases print and parse.
// RUN: exg-opt %{examples}/collatz.mlir --exg-import --exg-expand-sequences --exg-set-target=cpu=sm_80 \
// RUN:     --exg-fuse --exg-bufferize \
// RUN:   | exg-opt --exg-generate-gpu | exg-opt --exg-plan-memory | exg-opt --exg-lower-gpu | exg-opt \
// RUN:   | FileCheck %s --check-prefix=PHASES

// PHASES: gpu.func @exg_kernel_0
// PHASES: llvm.func @exg_entry_main

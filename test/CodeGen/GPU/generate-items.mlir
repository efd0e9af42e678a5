// DEFINE: %{generate} = --exg-set-target=cpu=sm_80 --exg-expand-sequences --exg-fuse --exg-bufferize --exg-generate-gpu
// RUN: exg-opt %s %{generate} | FileCheck %s

// Each thread moves 16 bytes at once.
// CHECK-LABEL: @elementwise
// CHECK:         exg.kernel
// CHECK-NEXT:    ^bb0(%{{.+}}: memref<1048576xf32>, %{{.+}}: memref<1048576xf32>):
// CHECK:           gpu.launch blocks({{[^)]+}}) in (%{{[a-z0-9]+}} = %c[[#BLOCKS:]], %{{[a-z0-9]+}} = %c1, %{{[a-z0-9]+}} = %c1)
// CHECK-SAME:          threads({{.+}}) in (%{{[a-z0-9]+}} = %c[[#div(262144, BLOCKS)]], %{{[a-z0-9]+}} = %c1, %{{[a-z0-9]+}} = %c1) {
// CHECK-NOT:         scf.
// CHECK:             vector.load {{.+}} {alignment = 16 : i64} {{.+}} vector<4xf32>
// CHECK-NEXT:        arith.addf
// CHECK-NEXT:        vector.store {{.+}} {alignment = 16 : i64}
// CHECK-NEXT:        gpu.terminator
exg.graph @elementwise(%x: tensor<1048576xf32>) -> tensor<1048576xf32> {
  %r = arith.addf %x, %x : tensor<1048576xf32>
  exg.return %r : tensor<1048576xf32>
}

// No vector divides this extent, and the last block has idle threads.
// CHECK-LABEL: @odd_extent
// CHECK:         gpu.launch
// CHECK:           %[[INSIDE:.+]] = arith.cmpi ult
// CHECK:           scf.if %[[INSIDE]]
// CHECK-NOT:         vector
// CHECK:             memref.store
exg.graph @odd_extent(%x: tensor<1048577xf32>) -> tensor<1048577xf32> {
  %r = arith.addf %x, %x : tensor<1048577xf32>
  exg.return %r : tensor<1048577xf32>
}

// With four elements each, the threads' single loads would not be neighbours.
// CHECK-LABEL: @unaligned_view
// CHECK:         gpu.launch
// CHECK-NOT:       vector
// CHECK:           memref.store
exg.graph @unaligned_view(%x: tensor<1048577xf32>) -> tensor<1048576xf32> {
  %v = tensor.extract_slice %x[1] [1048576] [1] : tensor<1048577xf32> to tensor<1048576xf32>
  %r = arith.addf %v, %v : tensor<1048576xf32>
  exg.return %r : tensor<1048576xf32>
}

// A warp has a row to itself, so shuffles suffice.
// CHECK-LABEL: @short_rows
// CHECK:           gpu.launch
// CHECK-NOT:         shared
// CHECK-COUNT-5:     gpu.shuffle xor
// CHECK-NOT:         gpu.{{shuffle|barrier}}
// CHECK:             gpu.terminator
exg.graph @short_rows(%x: tensor<8192x256xf32>) -> tensor<8192xf32> {
  %r = exg.reduce sum %x axes [1] : tensor<8192x256xf32> -> tensor<8192xf32>
  exg.return %r : tensor<8192xf32>
}

// The warps of a long row meet in shared memory. A shuffle moves half of an i64.
// CHECK-LABEL: @long_rows
// CHECK:           gpu.launch {{.+}} dynamic_shared_memory_size
// CHECK-COUNT-10:    gpu.shuffle xor {{.+}} : i32
// CHECK:             memref.store {{.+}} #gpu.address_space<workgroup>
// CHECK-NEXT:        gpu.barrier
// CHECK:             scf.if
// CHECK:               memref.load {{.+}} #gpu.address_space<workgroup>
exg.graph @long_rows(%x: tensor<16x16384xi64>) -> tensor<16xi64> {
  %r = exg.reduce sum %x axes [1] : tensor<16x16384xi64> -> tensor<16xi64>
  exg.return %r : tensor<16xi64>
}

// Neighbouring threads take neighbouring columns, and share nothing.
// CHECK-LABEL: @columns
// CHECK:         gpu.launch
// CHECK-NOT:       gpu.{{shuffle|barrier}}
// CHECK:           scf.for {{.+}} -> (vector<4xf32>)
// CHECK-NOT:       gpu.{{shuffle|barrier}}
// CHECK:           gpu.terminator
exg.graph @columns(%x: tensor<16x262144xf32>) -> tensor<262144xf32> {
  %r = exg.reduce sum %x axes [0] : tensor<16x262144xf32> -> tensor<262144xf32>
  exg.return %r : tensor<262144xf32>
}

// A copy becomes a kernel, which keeps the reason for the report.
// CHECK-LABEL: @copy
// CHECK-NOT:     exg.copy
// CHECK:         exg.kernel {{.+}}"{{.+}}"
// CHECK:           gpu.launch
exg.graph @copy(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  exg.return %x : tensor<4096xf32>
}

// A tile is turned in shared memory.
// CHECK-LABEL: @transpose
// CHECK:         gpu.launch
// CHECK:           memref.store {{.+}} #gpu.address_space<workgroup>>
// CHECK:           gpu.barrier
// CHECK:           memref.load {{.+}} #gpu.address_space<workgroup>>
exg.graph @transpose(%x: tensor<1024x512xf32>) -> tensor<512x1024xf32> {
  %r = exg.transpose %x [1, 0] : tensor<1024x512xf32> -> tensor<512x1024xf32>
  exg.return %r : tensor<512x1024xf32>
}

// Blocks share a long reduction, and a second launch combines their parts.
// CHECK-LABEL: @long_reduction
// CHECK:         gpu.launch blocks({{[^)]+}}) in (%{{[a-z0-9]+}} = %c{{[0-9][0-9]+}},
// CHECK:         gpu.launch blocks({{[^)]+}}) in (%{{[a-z0-9]+}} = %c1,
exg.graph @long_reduction(%x: tensor<4000000xf32>) -> tensor<f32> {
  %r = exg.reduce sum %x axes [0] : tensor<4000000xf32> -> tensor<f32>
  exg.return %r : tensor<f32>
}

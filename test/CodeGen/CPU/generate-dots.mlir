// DEFINE: %{generate} = exg-opt --exg-expand-sequences --exg-simplify --exg-assign-layouts --exg-fuse \
// DEFINE:   --exg-bufferize --exg-generate-cpu
// RUN: sed 's/FEATURE[S]/+avx2,+avxvnni/' %s | %{generate} | FileCheck %s --check-prefixes=CHECK,VNNI
// RUN: sed 's/FEATURE[S]/+avx2/' %s | %{generate} | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: sed 's/FEATURE[S]/+dotprod/' %s | %{generate} | FileCheck %s --check-prefixes=CHECK,DOT
// RUN: sed 's/FEATURE[S]/+dotprod,+i8mm/' %s | %{generate} | FileCheck %s --check-prefixes=CHECK,I8MM
// RUN: sed 's/FEATURE[S]/+avx2,+avxvnni/' %s | exg-opt --exg-to-llvm | FileCheck %s --check-prefix=LOWERED

// LOWERED: llvm.func internal @exg_kernel{{.*}} target_features = #llvm.target_features<["+avx2", "+avxvnni"]>
module attributes {exg.target = #exg.target<features = "FEATURES">} {
  // Unknown weights might saturate a sum in 16 bits.
  // CHECK-LABEL: @bytes(
  // VNNI:          "llvm.x86.avx512.vpdpbusd.256"
  // AVX2-NOT:      pmadd.ub.sw
  // AVX2:          "llvm.x86.avx2.pmadd.wd"
  // AVX2-NOT:      pmadd.ub.sw
  // DOT:           "llvm.aarch64.neon.sdot"
  // I8MM:          "llvm.aarch64.neon.usdot"
  exg.graph @bytes(%x: tensor<12x64xi8>, %w: tensor<64x16xi8>) -> tensor<12x16xi32> {
    %wide = arith.extui %x : tensor<12x64xi8> to tensor<12x64xi32>
    %y = exg.matmul %wide, %w : tensor<12x64xi32>, tensor<64x16xi8> -> tensor<12x16xi32>
    exg.return %y : tensor<12x16xi32>
  }

  // Four bits cannot, and pass for either sign. Each block is scaled once.
  // CHECK-LABEL: @blocks(
  // CHECK:         vector.reduction <add>
  // VNNI:          "llvm.x86.avx512.vpdpbusd.256"
  // AVX2:          "llvm.x86.avx2.pmadd.ub.sw"
  // DOT:           "llvm.aarch64.neon.sdot"
  // I8MM:          "llvm.aarch64.neon.usdot"
  // CHECK:         arith.sitofp
  // CHECK:         arith.mulf {{.*}} fastmath<contract>
  exg.graph @blocks(%x: tensor<12x64xi8>, %s: tensor<12x2xf32>, %bytes: tensor<32x16xi8>, %t: tensor<2x16xf32>)
      -> tensor<12x16xf32> {
    %eight = arith.constant dense<8> : tensor<i8>
    %a = exg.dequantize %x, %s block 32 axis 1 : (tensor<12x64xi8>, tensor<12x2xf32>) -> tensor<12x64xf32>
    %q = exg.unpack %bytes axis 0 unsigned : tensor<32x16xi8> -> tensor<64x16xi8>
    %w = exg.dequantize %q, %t zero %eight unsigned block 32 axis 0
        : (tensor<64x16xi8>, tensor<2x16xf32>, tensor<i8>) -> tensor<64x16xf32>
    %y = exg.matmul %a, %w : tensor<12x64xf32>, tensor<64x16xf32> -> tensor<12x16xf32>
    exg.return %y : tensor<12x16xf32>
  }
}

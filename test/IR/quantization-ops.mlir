// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @quantization(
// CHECK-NEXT:    exg.unpack %arg0 axis 1 unsigned :
// CHECK-NEXT:    exg.dequantize %0, %arg1 zero %arg2 unsigned block 32 axis 1 :
// CHECK-NEXT:    exg.quantize %1, %arg3 :
exg.graph @quantization(%bytes: tensor<?x20xi8>, %scales: tensor<?x2xf16>, %zero: tensor<i8>, %step: tensor<f16>) {
  %q = exg.unpack %bytes axis 1 unsigned : tensor<?x20xi8> -> tensor<?x40xi8>
  %w = exg.dequantize %q, %scales zero %zero unsigned block 32 axis 1
      : (tensor<?x40xi8>, tensor<?x2xf16>, tensor<i8>) -> tensor<?x40xf16>
  %r = exg.quantize %w, %step : (tensor<?x40xf16>, tensor<f16>) -> tensor<?x40xi16>
  exg.return
}

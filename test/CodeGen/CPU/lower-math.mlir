// RUN: exg-opt %s --exg-lower-math --split-input-file | FileCheck %s

// Polynomials stay in vector registers.
// CHECK-LABEL: @polynomials
// CHECK-NOT:     {{math.(exp|tanh|erf)|call}}
// CHECK:         return
func.func @polynomials(%x: vector<8xf32>) -> vector<8xf32> {
  %a = math.exp %x : vector<8xf32>
  %b = math.tanh %a : vector<8xf32>
  %c = math.erf %b : vector<8xf32>
  return %c : vector<8xf32>
}

// Only a vector with a huge lane leaves the registers.
// CHECK-LABEL: @waves
// CHECK:         arith.extf %{{.+}} : vector<8xf32> to vector<8xf64>
// CHECK:         scf.if
// CHECK-NEXT:      llvm.intr.sin
func.func @waves(%x: vector<8xf32>) -> vector<8xf32> {
  %r = math.sin %x : vector<8xf32>
  return %r : vector<8xf32>
}

// Without the flag `contract`, the rounding between the ops does not fold away.
// CHECK-LABEL: @bfloat
// CHECK:         arith.truncf %{{[^ ]+}} : f32 to bf16
// CHECK:         arith.truncf %{{[^ ]+}} : f32 to bf16
func.func @bfloat(%x: bf16, %y: bf16) -> bf16 {
  %a = arith.addf %x, %y : bf16
  %b = arith.addf %a, %y : bf16
  return %b : bf16
}

// CHECK-LABEL: @half_precision
// CHECK:         arith.extf %{{.+}} : f16 to f32
// CHECK-NOT:     math.tanh
// CHECK:         arith.truncf %{{.+}} : f32 to f16
func.func @half_precision(%x: f16) -> f16 {
  %r = math.tanh %x : f16
  return %r : f16
}

// -----

// CHECK-LABEL: @double_precision
// CHECK-NOT:     math.{{exp|log|atan|erf}}
// CHECK-NOT:     call
// CHECK:         return
func.func @double_precision(%x: f64) -> f64 {
  %a = math.exp %x : f64
  %l = math.log %a : f64
  %t = math.atan %l : f64
  %b = math.erf %t : f64
  return %b : f64
}

// -----

// Each lane has its own exponent, whose parity as an integer gives the sign.
// CHECK-LABEL: @integer_power
// CHECK-SAME:    %[[N:[^:]+]]: vector<4xi32>
// CHECK:         arith.sitofp %[[N]]
// CHECK:         %[[ODD:.+]] = arith.trunci %[[N]]
// CHECK:         arith.select %[[ODD]]
func.func @integer_power(%x: vector<4xf64>, %n: vector<4xi32>) -> vector<4xf64> {
  %r = math.fpowi %x, %n : vector<4xf64>, vector<4xi32>
  return %r : vector<4xf64>
}

// The masks are LLVM's fcInf and fcNormal.
// CHECK-LABEL: @classes
// CHECK-NEXT:    "llvm.intr.is.fpclass"(%{{.+}}) <{bit = 516 : i32}>
// CHECK-NEXT:    "llvm.intr.is.fpclass"(%{{.+}}) <{bit = 264 : i32}>
func.func @classes(%x: f32) -> (i1, i1) {
  %infinite = math.isinf %x : f32
  %normal = math.isnormal %x : f32
  return %infinite, %normal : i1, i1
}

// -----

// CHECK-LABEL: @double_to_half
// CHECK:         %[[ODD:.+]] = arith.truncf %{{.+}} : f64 to f32
// CHECK:         arith.truncf %[[ODD]] : f32 to f16
func.func @double_to_half(%x: f64) -> f16 {
  %r = arith.truncf %x : f64 to f16
  return %r : f16
}

// CHECK-LABEL: @integer_power
// CHECK-NOT:     math.ipowi
// CHECK:         arith.muli
func.func @integer_power(%x: vector<4xi8>, %n: vector<4xi8>) -> vector<4xi8> {
  %r = math.ipowi %x, %n : vector<4xi8>
  return %r : vector<4xi8>
}

// -----

// CHECK-LABEL: @extremes
// CHECK:         llvm.intr.maximum(%arg1, %arg0)
// CHECK:         llvm.intr.minimum(%arg1, %arg0)
// CHECK:         arith.maximumf
func.func @extremes(%best: vector<8xf32>, %x: vector<8xf32>)
    -> (vector<8xf32>, vector<8xf32>, vector<8xf32>) {
  %a = arith.maximumf %best, %x fastmath<nsz> : vector<8xf32>
  %b = arith.minimumf %best, %x fastmath<nsz> : vector<8xf32>
  %c = arith.maximumf %best, %x : vector<8xf32>
  return %a, %b, %c : vector<8xf32>, vector<8xf32>, vector<8xf32>
}

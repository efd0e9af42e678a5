// RUN: exg-opt %s | exg-opt | FileCheck %s
// RUN: exg-opt %s --mlir-print-op-generic | exg-opt | FileCheck %s
// RUN: exg-opt %s --emit-bytecode | exg-opt | FileCheck %s

// CHECK-LABEL: @broadcasting(
// CHECK-NEXT:    exg.elementwise add %arg0, %arg1 :
exg.graph @broadcasting(%x: tensor<2x1xf32>, %y: tensor<3xf32>) {
  %r = exg.elementwise add %x, %y : tensor<2x1xf32>, tensor<3xf32> -> tensor<2x3xf32>
  exg.return
}

// CHECK-LABEL: @dynamic(
// CHECK-NEXT:    exg.elementwise mul %arg0, %arg1 :
exg.graph @dynamic(%x: tensor<?x3xf32>, %y: tensor<f32>) {
  %r = exg.elementwise mul %x, %y : tensor<?x3xf32>, tensor<f32> -> tensor<?x3xf32>
  exg.return
}

// CHECK-LABEL: @select(
// CHECK-NEXT:    exg.elementwise select %arg0, %arg1, %arg2 :
exg.graph @select(%c: tensor<2x1xi1>, %x: tensor<3xi8>, %y: tensor<i8>) {
  %r = exg.elementwise select %c, %x, %y
      : tensor<2x1xi1>, tensor<3xi8>, tensor<i8> -> tensor<2x3xi8>
  exg.return
}

// CHECK-LABEL: @cast(
// CHECK-NEXT:    exg.cast %arg0 :
exg.graph @cast(%x: tensor<4xi32>) {
  %r = exg.cast %x : tensor<4xi32> -> tensor<4xbf16>
  exg.return
}

// CHECK-LABEL: @reduce_keep_dims(
// CHECK-NEXT:    exg.reduce sum %arg0 axes [2, 0] keep_dims :
exg.graph @reduce_keep_dims(%x: tensor<2x3x4xf32>) {
  %r = exg.reduce sum %x axes [2, 0] keep_dims : tensor<2x3x4xf32> -> tensor<1x3x1xf32>
  exg.return
}

// CHECK-LABEL: @reduce_no_axes(
// CHECK-NEXT:    exg.reduce max %arg0 axes [] :
exg.graph @reduce_no_axes(%x: tensor<2xi32>) {
  %r = exg.reduce max %x axes [] : tensor<2xi32> -> tensor<2xi32>
  exg.return
}

// CHECK-LABEL: @on_floats
exg.graph @on_floats(%x: tensor<4xf32>) {
  // CHECK-NEXT: exg.elementwise add %
  %add = exg.elementwise add %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise sub %
  %sub = exg.elementwise sub %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise mul %
  %mul = exg.elementwise mul %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise div %
  %div = exg.elementwise div %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise rem %
  %rem = exg.elementwise rem %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise min %
  %min = exg.elementwise min %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise max %
  %max = exg.elementwise max %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise pow %
  %pow = exg.elementwise pow %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise neg %
  %neg = exg.elementwise neg %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise abs %
  %abs = exg.elementwise abs %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise relu %
  %relu = exg.elementwise relu %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise exp %
  %exp = exg.elementwise exp %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise log %
  %log = exg.elementwise log %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise sqrt %
  %sqrt = exg.elementwise sqrt %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise rsqrt %
  %rsqrt = exg.elementwise rsqrt %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise reciprocal %
  %reciprocal = exg.elementwise reciprocal %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise tanh %
  %tanh = exg.elementwise tanh %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise erf %
  %erf = exg.elementwise erf %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise sigmoid %
  %sigmoid = exg.elementwise sigmoid %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise sin %
  %sin = exg.elementwise sin %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise cos %
  %cos = exg.elementwise cos %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise floor %
  %floor = exg.elementwise floor %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise ceil %
  %ceil = exg.elementwise ceil %x : tensor<4xf32> -> tensor<4xf32>
  // CHECK-NEXT: exg.elementwise round %
  %round = exg.elementwise round %x : tensor<4xf32> -> tensor<4xf32>
  exg.return
}

// CHECK-LABEL: @on_bits
exg.graph @on_bits(%x: tensor<4xi1>) {
  // CHECK-NEXT: exg.elementwise and %
  %and = exg.elementwise and %x, %x : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise or %
  %or = exg.elementwise or %x, %x : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise xor %
  %xor = exg.elementwise xor %x, %x : tensor<4xi1>, tensor<4xi1> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise not %
  %not = exg.elementwise not %x : tensor<4xi1> -> tensor<4xi1>
  exg.return
}

// CHECK-LABEL: @comparisons
exg.graph @comparisons(%x: tensor<4xi8>) {
  // CHECK-NEXT: exg.elementwise eq %
  %eq = exg.elementwise eq %x, %x : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise ne %
  %ne = exg.elementwise ne %x, %x : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise lt %
  %lt = exg.elementwise lt %x, %x : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise le %
  %le = exg.elementwise le %x, %x : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise gt %
  %gt = exg.elementwise gt %x, %x : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
  // CHECK-NEXT: exg.elementwise ge %
  %ge = exg.elementwise ge %x, %x : tensor<4xi8>, tensor<4xi8> -> tensor<4xi1>
  exg.return
}

// CHECK-LABEL: @reductions
exg.graph @reductions(%x: tensor<4xf32>) {
  // CHECK-NEXT: exg.reduce sum %
  %sum = exg.reduce sum %x axes [0] : tensor<4xf32> -> tensor<f32>
  // CHECK-NEXT: exg.reduce product %
  %product = exg.reduce product %x axes [0] : tensor<4xf32> -> tensor<f32>
  // CHECK-NEXT: exg.reduce min %
  %min = exg.reduce min %x axes [0] : tensor<4xf32> -> tensor<f32>
  // CHECK-NEXT: exg.reduce max %
  %max = exg.reduce max %x axes [0] : tensor<4xf32> -> tensor<f32>
  // CHECK-NEXT: exg.reduce mean %
  %mean = exg.reduce mean %x axes [0] : tensor<4xf32> -> tensor<f32>
  // CHECK-NEXT: exg.reduce sum_squares %
  %sum_squares = exg.reduce sum_squares %x axes [0] : tensor<4xf32> -> tensor<f32>
  exg.return
}

// CHECK-LABEL: @quantifiers
exg.graph @quantifiers(%x: tensor<4xi1>) {
  // CHECK-NEXT: exg.reduce all %
  %all = exg.reduce all %x axes [0] : tensor<4xi1> -> tensor<i1>
  // CHECK-NEXT: exg.reduce any %
  %any = exg.reduce any %x axes [0] : tensor<4xi1> -> tensor<i1>
  exg.return
}

//===- IntegerSums.cpp - Products of dequantized tensors ------------------===//
//
// Quantizers leave a product in floats, between ops that dequantize and
// quantize. Its scales can be taken out of the sum, which is then exact:
//
//   sum of (a * s) * (w * t)    =>    float(sum of a * w) * (s * t)
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/IntegerSums.h"

#include "Analysis/Bounds.h"
#include "Analysis/Quantized.h"
#include "Transforms/BodyEditor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

static Value buildIntegerSums(SequenceBuilder &builder,
                              const Contraction &product,
                              ArrayRef<Quantized> factors) {
  linalg::GenericOp op = product.op;
  TensorSpec type = TensorSpec::of(op.getResult(0)).with(builder.getI32Type());
  IndexedTensor init{
      buildInit(builder, ElementwiseKind::Add, type),
      llvm::to_vector(op.getIndexingMapsArray().back().getResults())};
  return BodyEditor::build(
      builder, op.getLoc(), product.nest.getExactExtents(), init,
      [&](BodyEditor &body, Value sum) {
        Value left = body.take(factors[0].steps, LoopMapping());
        Value right = body.take(factors[1].steps, LoopMapping());
        return arith::AddIOp::create(body, sum,
                                     arith::MulIOp::create(body, left, right));
      });
}

static Value buildScaling(SequenceBuilder &builder, linalg::GenericOp op,
                          Value sums, ArrayRef<Quantized> factors) {
  LoopMapping mapping = mapToIndices(op.getIndexingMapsArray().back());
  Value init = op.getDpsInits().front(), start = getFillValue(init);
  auto compute = [&](BodyEditor &body) {
    Value scale = arith::ConstantOp::create(body, body.getF32FloatAttr(1));
    for (const Quantized &factor : factors)
      if (factor.scale)
        scale = body.createOrFold<arith::MulFOp>(
            body.take(factor.scale, mapping), scale);
    Value real =
        arith::SIToFPOp::create(body, scale.getType(), body.readInPlace(sums));
    real = arith::MulFOp::create(body, real, scale);
    if (start && matchPattern(start, m_AnyZeroFloat()))
      return real;
    return Value(arith::AddFOp::create(body, body.readInPlace(init), real));
  };
  return BodyEditor::buildElementwise(builder, op.getLoc(),
                                      TensorSpec::of(op.getResult(0)), compute);
}

void exg::sumInIntegers(const Contraction &product) {
  std::optional<int64_t> terms = product.countTerms();
  if (!terms || !isa_and_present<arith::MulFOp>(product.multiplication))
    return;
  SmallVector<Quantized, 2> factors;
  double most = *terms;
  for (const Contraction::Factor &factor : product.factors) {
    std::optional<Quantized> element = Quantized::read(factor.value);
    if (!element || product.variesAlongDepth(element->scale))
      return;
    factors.push_back(*element);
    most *= findMostMagnitude(element->steps);
  }
  if (most > INT32_MAX)
    return;

  IRRewriter rewriter(product.op);
  SequenceBuilder builder(product.op, rewriter);
  Value sums = buildIntegerSums(builder, product, factors);
  rewriter.replaceOp(product.op,
                     buildScaling(builder, product.op, sums, factors));
}

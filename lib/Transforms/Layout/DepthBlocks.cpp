//===- DepthBlocks.cpp - A loop for each level of blocks ------------------===//
//
// A product reads block scales and 4-bit pairs by dividing its index. With a
// loop for each divisor, no division is left, and a scale is loaded once for a
// block:
//
//   x[k], bytes[k floordiv 2], scale[k floordiv 32]
//     =>  x[b, j, h], bytes[16 * b + j], scale[b]
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/DepthBlocks.h"

#include "Transforms/BodyEditor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the divisors of `loop` in the maps of `op`, largest first, as far as
/// each divides the one before. The first is the extent, and the last is one.
static SmallVector<int64_t> findLevels(linalg::GenericOp op, AffineExpr loop,
                                       int64_t extent) {
  SmallVector<int64_t> divisors{1}, levels{extent};
  for (AffineMap map : op.getIndexingMapsArray()) {
    for (AffineExpr index : map.getResults()) {
      if (index.getKind() != AffineExprKind::FloorDiv)
        continue;
      auto quotient = cast<AffineBinaryOpExpr>(index);
      if (quotient.getLHS() == loop)
        divisors.push_back(
            cast<AffineConstantExpr>(quotient.getRHS()).getValue());
    }
  }
  llvm::sort(divisors, std::greater());
  for (int64_t divisor : divisors)
    if (divisor > 0 && divisor < levels.back() && levels.back() % divisor == 0)
      levels.push_back(divisor);
  return levels;
}

/// Returns `tensor` with its static dimension `dim` split into `sizes`.
static Value buildSplit(OpBuilder &builder, Location loc, Value tensor,
                        size_t dim, ArrayRef<int64_t> sizes) {
  Shape shape;
  SmallVector<ReassociationIndices> groups;
  for (auto [position, size] : llvm::enumerate(shapeOf(tensor))) {
    int64_t first = shape.size();
    llvm::append_range(shape, position == dim ? sizes : ArrayRef(size));
    groups.push_back(
        llvm::to_vector<2>(llvm::seq<int64_t>(first, shape.size())));
  }
  Extents extents = findShape(tensor);
  extents.insert(extents.begin() + dim, sizes.size() - 1, 1);
  TensorSpec split =
      TensorSpec::fit(tensorTypeOf(tensor).clone(shape), extents);
  return tensor::ExpandShapeOp::create(builder, loc, split.type, tensor, groups,
                                       UnitSlice(builder, loc, split).sizes);
}

static void split(const Contraction &product, unsigned position,
                  ArrayRef<int64_t> levels) {
  linalg::GenericOp op = product.op;
  IRRewriter rewriter(op);
  AffineExpr loop = rewriter.getAffineDimExpr(position);
  Extents loops(product.nest.getExactExtents());
  Shape sizes;
  SmallVector<AffineExpr> parts;
  AffineExpr quotient = rewriter.getAffineConstantExpr(0);
  LoopMapping mapping{{loop.floorDiv(levels.front()), quotient}};
  for (auto [outer, inner] : llvm::zip(levels, levels.drop_front())) {
    sizes.push_back(outer / inner);
    parts.push_back(parts.empty() ? loop
                                  : rewriter.getAffineDimExpr(loops.size()));
    (parts.size() == 1 ? loops[position] : loops.emplace_back()) = sizes.back();
    quotient = quotient * (outer / inner) + parts.back();
    mapping[loop.floorDiv(inner)] = quotient;
  }
  mapping[loop % levels.drop_back().back()] = parts.back();

  // The data get a dimension for each loop, so that they can be reordered.
  SmallVector<std::pair<Value, IndexedTensor>> reshaped;
  for (OpOperand *input : product.reducedInputs) {
    AffineMap map = op.getMatchingIndexingMap(input);
    std::optional<unsigned> dim = map.getResultPosition(loop);
    if (!dim || !selectsDims(map) ||
        tensorTypeOf(input->get()).isDynamicDim(*dim) ||
        matchPattern(input->get(), m_Constant()))
      continue;
    IndexedTensor read{
        buildSplit(rewriter, op.getLoc(), input->get(), *dim, sizes),
        llvm::to_vector(map.getResults())};
    read.indices.insert(read.indices.begin() + *dim + 1, parts.begin() + 1,
                        parts.end());
    reshaped.emplace_back(op.getMatchingBlockArgument(input), read);
  }
  IndexedTensor init{
      op.getDpsInits().front(),
      llvm::to_vector(op.getIndexingMapsArray().back().getResults())};
  auto compute = [&](BodyEditor &body, Value sum) {
    body.substitute(op.getRegionOutputArgs().front(), sum);
    for (const auto &[element, read] : reshaped)
      body.substitute(element, body.read(read.tensor, read.indices));
    return body.take(op.getBody()->getTerminator()->getOperand(0), mapping);
  };
  rewriter.replaceOp(
      op, BodyEditor::build(rewriter, op.getLoc(), loops, init, compute));
}

void exg::splitDepthIntoBlocks(const Contraction &product) {
  if (product.factors.empty())
    return;
  for (unsigned loop : product.nest.getReductionLoops()) {
    if (product.nest.isOpen(loop))
      continue;
    SmallVector<int64_t> levels =
        findLevels(product.op, getAffineDimExpr(loop, product.op->getContext()),
                   product.nest.getExtents()[loop]);
    if (levels.size() > 2)
      return split(product, loop, levels);
  }
}

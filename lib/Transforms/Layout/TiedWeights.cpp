//===- TiedWeights.cpp - One copy of weights with several uses ------------===//
//
// A language model often gathers its embeddings from the matrix of its last
// product. That needs its own layout, but a gather can read any:
//
//   table[token, k]   =>   panels[token floordiv 16, k, token mod 16]
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/TiedWeights.h"

#include "Analysis/Indexing.h"
#include "Transforms/Layout/ConstantMoves.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

/// Whether `op` reads single elements, or one row such as that of a token.
static bool isGather(Operation *op) {
  constexpr int64_t kMinRows = 16;
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  return isa<tensor::ExtractOp>(op) ||
         (slice && slice.hasUnitStride() && slice.getType().hasStaticShape() &&
          slice.getType().getNumElements() * kMinRows <=
              slice.getSourceType().getNumElements());
}

/// Makes a gather one of single elements.
static tensor::ExtractOp toElements(Operation *gather) {
  auto slice = dyn_cast<tensor::ExtractSliceOp>(gather);
  if (!slice)
    return cast<tensor::ExtractOp>(gather);
  IRRewriter rewriter(slice);
  Location loc = slice.getLoc();
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  tensor::ExtractOp element;
  auto read = [&](OpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> at =
        getValueOrCreateConstantIndexOp(body, loc, slice.getMixedOffsets());
    int64_t loop = 0;
    for (auto [dim, index] : llvm::enumerate(at))
      if (!dropped[dim])
        index = arith::AddIOp::create(
            body, loc, index, linalg::IndexOp::create(body, loc, loop++));
    return element =
               tensor::ExtractOp::create(body, loc, slice.getSource(), at);
  };
  rewriter.replaceOp(
      slice, buildElementwise(rewriter, loc, slice.getType(), {}, read));
  return element;
}

/// Makes `gather` read `tensor` instead, where `access` takes its indices.
static void redirect(Operation *gather, Value tensor, AffineMap access) {
  tensor::ExtractOp op = toElements(gather);
  OpBuilder builder(op);
  SmallVector<Value> operands{tensor};
  for (AffineExpr index : access.getResults())
    operands.push_back(affine::expandAffineExpr(builder, op.getLoc(), index,
                                                op.getIndices(), {}));
  op->setOperands(operands);
}

static void gatherWithoutTranspose(OpOperand &use) {
  auto transpose = dyn_cast<linalg::GenericOp>(use.getOwner());
  if (!transpose || getMovedOperand(transpose) != &use)
    return;
  Value result = transpose.getResult(0);
  if (!llvm::all_of(result.getUsers(), isGather))
    return;
  AffineMap access =
      getAccess(use, getIdentityAccess(cast<ShapedType>(result.getType())));
  for (Operation *user : llvm::to_vector(result.getUsers()))
    redirect(user, use.get(), access);
  transpose.erase();
}

/// Returns where `pack` puts each element of its source.
static AffineMap getPlaces(linalg::PackOp pack) {
  Builder builder(pack);
  auto at = llvm::to_vector(
      builder.getMultiDimIdentityMap(pack.getSourceRank()).getResults());
  int64_t dim = pack.getInnerDimsPos().front();
  int64_t width = pack.getDestType().getShape().back();
  AffineExpr column = std::exchange(at[dim], at[dim].floorDiv(width));
  if (!pack.getOuterDimsPerm().empty())
    applyPermutationToVector(at, pack.getOuterDimsPerm());
  at.push_back(column % width);
  return AffineMap::get(pack.getSourceRank(), 0, at, builder.getContext());
}

static void gatherFromPanels(arith::ConstantOp weights) {
  auto users = llvm::to_vector(weights->getUsers());
  auto others = llvm::filter_to_vector(users, std::not_fn(isGather));
  auto pack =
      others.size() == 1 ? dyn_cast<linalg::PackOp>(others[0]) : nullptr;
  OpOperand *source = pack ? getMovedOperand(pack) : nullptr;
  if (users.size() == 1 || !source || source->get() != weights ||
      !pack.getDest().getDefiningOp<tensor::EmptyOp>())
    return;
  // The gathers may come first.
  OpBuilder builder(weights.getContext());
  builder.setInsertionPointAfter(weights);
  for (OpOperand &operand : pack->getOpOperands().drop_front())
    operand.set(builder.clone(*operand.get().getDefiningOp())->getResult(0));
  pack->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
  for (Operation *user : users)
    if (user != pack)
      redirect(user, pack.getResult(), getPlaces(pack));
}

void exg::tieWeights(ModuleOp module) {
  // A smaller table is not worth the slower gather.
  constexpr int64_t kMinElements = 1 << 12;
  SmallVector<arith::ConstantOp> shared;
  module.walk([&](arith::ConstantOp op) {
    auto type = dyn_cast<RankedTensorType>(op.getType());
    if (type && type.getNumElements() >= kMinElements && !op->hasOneUse())
      shared.push_back(op);
  });
  for (arith::ConstantOp weights : shared) {
    for (OpOperand *use :
         llvm::to_vector(llvm::make_pointer_range(weights->getUses())))
      gatherWithoutTranspose(*use);
    gatherFromPanels(weights);
  }
}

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
#include "Transforms/Gathers.h"
#include "Transforms/Layout/ConstantMoves.h"
#include "Transforms/Layout/ConstantSums.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::exg;

/// Makes `gather` read `tensor` instead, where `access` takes its indices.
static void redirect(Operation *gather, Value tensor, AffineMap access) {
  IRRewriter rewriter(gather);
  tensor::ExtractOp op = gatherElements(rewriter, gather);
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
  SmallVector<AffineExpr> inner;
  for (auto [dim, size] :
       llvm::zip_equal(pack.getInnerDimsPos(), pack.getStaticInnerTiles()))
    inner.push_back(std::exchange(at[dim], at[dim].floorDiv(size)) % size);
  if (!pack.getOuterDimsPerm().empty())
    applyPermutationToVector(at, pack.getOuterDimsPerm());
  at.append(inner);
  return AffineMap::get(pack.getSourceRank(), 0, at, builder.getContext());
}

static void gatherFromPanels(arith::ConstantOp weights) {
  auto users = llvm::filter_to_vector(weights->getUsers(),
                                      std::not_fn(getSummedOperand));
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
  constexpr int64_t kMinElements = 1 << 10;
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

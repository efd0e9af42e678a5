//===- SizesGraph.cpp - The subgraph that runs on entry -------------------===//

#include "Transforms/Expand/SizesGraph.h"

#include "Analysis/Estimates.h"
#include "Analysis/Shapes.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Transforms/DeadOps.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::exg;

static void admitBound(ImplicitLocOpBuilder &builder, Value extent,
                       BlockArgument dim) {
  int64_t bound = getOpenDim(dim).getBound().value_or(kMaxBufferBytes);
  Value isWithin =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, extent,
                            arith::ConstantIndexOp::create(builder, bound));
  AdmitOp::create(
      builder, isWithin,
      ("an extent is out of bounds: " + Admission::name(Extent::of({dim})) +
       " = " + AdmitOp::kPlaceholder + " must be from 0 to " + Twine(bound))
          .str(),
      extent);
}

/// Many ops ask for the same.
static void removeRepeatedAdmissions(GraphOp sizes) {
  IRRewriter rewriter(sizes.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, sizes);
  DenseSet<Value> conditions;
  sizes.walk([&](AdmitOp op) {
    if (!conditions.insert(op.getCondition()).second ||
        foldScalar(op.getCondition()))
      op.erase();
  });
  eraseDeadOps(sizes);
}

void exg::buildSizesGraph(GraphOp entry, ArrayRef<AdmitOp> admissions,
                          SymbolTable &symbols) {
  Operation *terminator = entry.getBody()->getTerminator();
  ImplicitLocOpBuilder builder(entry.getLoc(), terminator);
  SmallVector<Value> extents;
  for (Value result : terminator->getOperands())
    if (isOpen(result.getType()))
      extents.append(buildOpenSizes(builder, entry.getLoc(),
                                    cast<ShapedType>(result.getType()),
                                    findShape(result)));

  ArrayRef<BlockArgument> dims = getOpenDims(entry);
  builder.setInsertionPoint(entry);
  auto sizes = GraphOp::create(
      builder, (entry.getName() + "_sizes").str(),
      builder.getFunctionType(ValueRange(dims), ValueRange(extents)));
  sizes.setPrivate();
  entry->setAttr(ExgDialect::kSizesAttrName,
                 FlatSymbolRefAttr::get(symbols.insert(sizes)));

  builder.setInsertionPointToStart(sizes.addEntryBlock());
  IRMapping mapping;
  mapping.map(dims, sizes.getArguments());
  for (BlockArgument dim : dims)
    admitBound(builder, mapping.lookup(dim), dim);
  for (AdmitOp op : admissions) {
    for (Value operand : op.getOperands())
      cloneComputation(builder, operand, mapping);
    builder.clone(*op, mapping);
  }
  ReturnOp::create(builder, llvm::map_to_vector(extents, [&](Value extent) {
                     return cloneComputation(builder, extent, mapping);
                   }));
  removeRepeatedAdmissions(sizes);
}

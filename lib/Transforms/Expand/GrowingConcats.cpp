//===- GrowingConcats.cpp - Concatenations that extend each other ---------===//
//
// Each layer of a dense block concatenates the results of all layers before it,
// which would copy a quadratic number of them. Instead the longest is built a
// part at a time, and the others are slices of it:
//
//   %x = concat %a, %b              %t = insert %a, %b into empty
//   %y = concat %a, %b, %c    =>    %x = slice of %t
//                                   %y = insert %c into %t
//
//===----------------------------------------------------------------------===//

#include "Transforms/Expand/GrowingConcats.h"

#include "IR/Inference.h"
#include "IR/Sizes.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

/// The inputs of each are the first inputs of the next.
using Family = SmallVector<ConcatOp>;

static void buildInOneTensor(const Family &family) {
  ConcatOp longest = family.back();
  IRRewriter rewriter(family.front());
  Value whole = buildEmpty(rewriter, longest.getLoc(), longest.getType());
  size_t numInserted = 0;
  int64_t end = 0;
  for (ConcatOp op : family) {
    rewriter.setInsertionPoint(op);
    for (Value part : op.getInputs().drop_front(numInserted)) {
      UnitSlice place(rewriter, op.getLoc(), part.getType());
      place.offsets[op.getAxis()] = rewriter.getIndexAttr(end);
      whole = place.insert(rewriter, op.getLoc(), part, whole);
      end += shapeOf(part)[op.getAxis()];
    }
    numInserted = op.getInputs().size();
    rewriter.replaceOp(
        op, op == longest
                ? whole
                : UnitSlice(rewriter, op.getLoc(), op.getType())
                      .extract(rewriter, op.getLoc(), op.getType(), whole));
  }
}

static void shareInBlock(Block *block) {
  llvm::MapVector<std::pair<Value, uint64_t>, Family> families;
  for (ConcatOp op : block->getOps<ConcatOp>()) {
    auto isPlain = [](Type type) {
      return hasByteSize(cast<ShapedType>(type)) && getByteSize(type) != 0;
    };
    if (op.getInputs().size() < 2 || !isPlain(op.getType()) ||
        !llvm::all_of(op.getInputs().getTypes(), isPlain))
      continue;
    Family &family = families[{op.getInputs().front(), op.getAxis()}];
    ValueRange known =
        family.empty() ? ValueRange() : family.back().getInputs();
    if (known.size() < op.getInputs().size() &&
        llvm::equal(known, op.getInputs().take_front(known.size())))
      family.push_back(op);
  }
  for (const Family &family : llvm::make_second_range(families))
    if (family.size() > 1)
      buildInOneTensor(family);
}

void exg::shareGrowingConcats(Operation *root) { root->walk(shareInBlock); }

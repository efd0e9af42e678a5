//===- BandLoops.cpp - The loops over the bands of a chain ----------------===//
//
// Each op is built anew for the rows that are wanted of it, from the parts of
// its operands that those need. A pad keeps only the padding that lies among
// the rows. Bands that share a loop are built as the first of them, and only
// the slices of the chain's inputs and the place of its result move with the
// counter.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Tile/BandLoops.h"

#include "Analysis/Indexing.h"
#include "Analysis/Shapes.h"
#include "IR/Inference.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Retyping.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

using Provider = function_ref<Value(Value, const Part &)>;

static RankedTensorType getType(Value tensor, const Rows &rows) {
  Shape shape(shapeOf(tensor));
  shape[rows.dim] = rows.count();
  return tensorTypeOf(tensor).clone(shape);
}

static Shape replaceAt(ArrayRef<int64_t> numbers, unsigned position,
                       int64_t number) {
  Shape changed(numbers);
  changed[position] = number;
  return changed;
}

/// Makes `clone`, whose operands are parts, give `rows` of its result.
static void shrink(Operation *clone, const Rows &rows) {
  Value result = clone->getResult(0);
  RankedTensorType type = getType(result, rows);
  TypeSwitch<Operation *>(clone)
      .Case([&](tensor::ExtractSliceOp op) {
        op.setStaticOffsets(replaceAt(op.getStaticOffsets(), rows.dim, 0));
        op.setStaticSizes(type.getShape());
      })
      .Case([&](tensor::PadOp op) {
        int64_t low =
            std::max<int64_t>(op.getStaticLow()[rows.dim] - rows.first, 0);
        int64_t high =
            rows.count() - low - op.getSourceType().getDimSize(rows.dim);
        op.setStaticLow(replaceAt(op.getStaticLow(), rows.dim, low));
        op.setStaticHigh(replaceAt(op.getStaticHigh(), rows.dim, high));
      });
  retype(result, type);
}

/// Builds `part` of `value` from what `provide` gives for the values that its
/// op uses.
static Value buildPart(OpBuilder &builder, Value value, const Part &part,
                       Provider provide) {
  Operation *op = value.getDefiningOp();
  IRMapping mapping;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    mapping.map(use->get(), provide(use->get(), std::nullopt));
  });
  auto operands =
      llvm::map_to_vector(op->getOpOperands(), [&](OpOperand &operand) {
        return provide(operand.get(),
                       part ? *findNeededPart(operand, *part) : Part());
      });
  Operation *clone = builder.clone(*op, mapping);
  clone->setOperands(operands);
  if (part)
    shrink(clone, *part);
  return clone->getResult(cast<OpResult>(value).getResultNumber());
}

static Value buildKernel(OpBuilder &builder, KernelOp kernel, const Rows &rows,
                         Provider provideInput) {
  Location loc = kernel.getLoc();
  auto body = std::make_unique<Block>();
  OpBuilder inside(builder.getContext());
  inside.setInsertionPointToEnd(body.get());
  SmallVector<Value> inputs;
  DenseMap<Value, SmallVector<std::pair<Part, Value>, 1>> built;
  std::function<Value(Value, const Part &)> provide = [&](Value value,
                                                          const Part &part) {
    for (auto [known, result] : built.lookup(value))
      if (known == part)
        return result;
    Value result;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      inputs.push_back(
          provideInput(kernel.getOperand(argument.getArgNumber()), part));
      result = body->addArgument(inputs.back().getType(), value.getLoc());
    } else {
      result = buildPart(inside, value, part, provide);
    }
    built[value].emplace_back(part, result);
    return result;
  };
  Value result =
      provide(kernel.getBody()->getTerminator()->getOperand(0), rows);
  YieldOp::create(inside, loc, result);
  auto part = KernelOp::create(builder, loc, result.getType(), inputs,
                               buildEmpty(builder, loc, result.getType()),
                               ArrayRef<int64_t>(), kernel.getCopyReasonAttr());
  part.getBodyRegion().push_back(body.release());
  return part.getResult(0);
}

/// Returns `results` with those of `band` in them, after it has moved on by
/// `shift` rows of the root. That may be null.
static Value buildBand(ImplicitLocOpBuilder &builder, const BandedChain &chain,
                       const Band &band, Value shift, Value results) {
  Location loc = builder.getLoc();
  auto select = [&](Value tensor, const Rows &rows, int64_t offset,
                    Value moved) {
    UnitSlice slice(builder, loc, getType(tensor, rows));
    slice.offsets[rows.dim] = builder.getIndexAttr(offset);
    if (moved)
      slice.offsets[rows.dim] =
          buildSize(builder, loc, findExtent(moved) * rows.pace + offset);
    return slice;
  };
  DenseMap<Value, std::pair<Rows, Value>> members;
  auto provide = [&](Value tensor, const Part &part) -> Value {
    if (!part)
      return tensor;
    RankedTensorType type = getType(tensor, *part);
    auto member = members.find(tensor);
    if (member == members.end())
      return select(tensor, *part, part->first, shift)
          .extract(builder, loc, type, tensor);
    auto [rows, band] = member->second;
    return rows == *part
               ? band
               : select(tensor, *part, part->first - rows.first, nullptr)
                     .extract(builder, loc, type, band);
  };

  Value last;
  for (auto [op, rows] : llvm::zip_equal(chain.members, band.rows)) {
    auto kernel = dyn_cast<KernelOp>(op);
    last = kernel ? buildKernel(builder, kernel, rows, provide)
                  : buildPart(builder, op->getResult(0), rows, provide);
    members.try_emplace(op->getResult(0), rows, last);
  }
  const Rows &rows = band.rows.back();
  return select(results, rows, rows.first, shift)
      .insert(builder, loc, last, results);
}

void exg::replaceByLoops(const BandedChain &chain) {
  Operation *root = chain.members.back();
  ImplicitLocOpBuilder builder(root->getLoc(), root);
  Value results =
      buildEmpty(builder, root->getLoc(), root->getResult(0).getType());
  for (const Band &band : chain.bands) {
    if (band.count == 1) {
      results = buildBand(builder, chain, band, nullptr, results);
      continue;
    }
    auto index = [&](int64_t number) -> Value {
      return arith::ConstantIndexOp::create(builder, number);
    };
    int64_t height = band.rows.back().count();
    Value begin = index(0), end = index(band.count * height),
          step = index(height);
    results =
        buildCountedLoop(builder, root->getLoc(), begin, end, step, results,
                         [&](Value shift, ValueRange carries) {
                           return SmallVector<Value>{buildBand(
                               builder, chain, band, shift, carries.front())};
                         })
            .front();
  }
  root->getResult(0).replaceAllUsesWith(results);
  for (Operation *member : llvm::reverse(chain.members))
    member->erase();
}

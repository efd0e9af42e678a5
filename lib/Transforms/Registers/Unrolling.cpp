//===- Unrolling.cpp - Ops on small tensors as ops on packs ---------------===//
//
// An op that only moves elements becomes no code: its result lists the scalars
// of its operands in another order.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Registers/Unrolling.h"

#include "Analysis/Shapes.h"
#include "Analysis/Structure.h"
#include "IR/Inference.h"
#include "Transforms/Registers/GenericUnroller.h"
#include "Transforms/SliceOrReshape.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

using Elements = SmallVector<Value>;

bool exg::canUnroll(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return GenericUnroller::canUnroll(generic);
  auto isStaticTensor = [](Type type) {
    return isa<TensorType>(type) && !isOpen(type);
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
            tensor::ExtractSliceOp, tensor::InsertSliceOp>([&](Operation *) {
        return llvm::all_of(op->getOperandTypes(), isStaticTensor);
      })
      .Case([&](tensor::InsertOp insert) {
        return isStaticTensor(insert.getType()) &&
               getConstantIntValues(getAsOpFoldResult(insert.getIndices()));
      })
      .Case([&](tensor::PadOp pad) {
        return isUniformPad(pad) && isStaticTensor(pad.getType()) &&
               llvm::all_of(op->getOperandTypes(), isStaticTensor);
      })
      .Default(false);
}

int64_t exg::countSteps(Operation *op, const Packing &packing) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return generic ? GenericUnroller(generic, packing).countSteps() : 0;
}

static Elements readAll(ImplicitLocOpBuilder &builder, Value tensor) {
  return llvm::map_to_vector(
      llvm::seq(tensorTypeOf(tensor).getNumElements()),
      [&](int64_t position) { return readElement(builder, tensor, position); });
}

/// Returns the positions in `whole` of the elements of a box.
static SmallVector<int64_t> listPositions(Value whole,
                                          ArrayRef<int64_t> offsets,
                                          ArrayRef<int64_t> sizes,
                                          ArrayRef<int64_t> steps) {
  SmallVector<int64_t> strides = computeStrides(shapeOf(whole)),
                       own = computeStrides(sizes);
  int64_t first = linearize(offsets, strides);
  strides = computeElementwiseMul(strides, steps);
  return llvm::map_to_vector(
      llvm::seq(ShapedType::getNumElements(sizes)), [&](int64_t position) {
        return first + linearize(delinearize(position, own), strides);
      });
}

static SmallVector<int64_t>
listPositions(Value whole, OffsetSizeAndStrideOpInterface slice) {
  return listPositions(whole, slice.getStaticOffsets(), slice.getStaticSizes(),
                       slice.getStaticStrides());
}

static Elements overwrite(Elements whole, ArrayRef<int64_t> positions,
                          ValueRange part) {
  for (auto [position, element] : llvm::zip_equal(positions, part))
    whole[position] = element;
  return whole;
}

static Elements moveElements(ImplicitLocOpBuilder &builder, Operation *op) {
  return TypeSwitch<Operation *, Elements>(op)
      .Case([&](tensor::ExtractSliceOp slice) {
        return llvm::map_to_vector(
            listPositions(slice.getSource(), slice), [&](int64_t position) {
              return readElement(builder, slice.getSource(), position);
            });
      })
      .Case([&](tensor::InsertSliceOp slice) {
        Elements whole = readAll(builder, slice.getDest());
        return overwrite(whole, listPositions(slice.getDest(), slice),
                         readAll(builder, slice.getSource()));
      })
      .Case([&](tensor::InsertOp insert) {
        int64_t position = linearize(
            *getConstantIntValues(getAsOpFoldResult(insert.getIndices())),
            computeStrides(shapeOf(insert)));
        return overwrite(readAll(builder, insert.getDest()), position,
                         insert.getScalar());
      })
      .Case([&](tensor::PadOp pad) {
        Value padding = pad.getConstantPaddingValue();
        if (padding.getParentRegion() == &pad.getRegion())
          padding = builder.clone(*padding.getDefiningOp())->getResult(0);
        ArrayRef<int64_t> sizes = shapeOf(pad.getSource());
        return overwrite(Elements(pad.getType().getNumElements(), padding),
                         listPositions(pad, pad.getStaticLow(), sizes,
                                       Shape(sizes.size(), 1)),
                         readAll(builder, pad.getSource()));
      })
      .Default([&](Operation *reshape) {
        return readAll(builder, reshape->getOperand(0));
      });
}

void exg::unroll(Operation *op, const Packing &packing) {
  // A kernel can fuse these, and `readElement` sees through them.
  if (getFillValue(op->getResult(0)) ||
      (isSliceOrReshape(op) && !isInRegisters(op->getOperand(0))))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto generic = dyn_cast<linalg::GenericOp>(op);
  SmallVector<Elements> results =
      generic ? GenericUnroller(generic, packing).unroll()
              : SmallVector<Elements>{moveElements(builder, op)};
  for (auto [result, elements] : llvm::zip_equal(op->getResults(), results))
    result.replaceAllUsesWith(
        tensor::FromElementsOp::create(builder, result.getType(), elements));
  op->erase();
}

void exg::passPacks(Source source, const Packing &packing) {
  auto [op, position] = source;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  op->setOperands(position, 1,
                  packing.buildPacks(builder, op->getOperand(position)));
}

static void splitArgument(BlockArgument tensor, const Packing &packing) {
  Block *block = tensor.getOwner();
  SmallVector<Value> packs;
  for (Type type : packing.getPackTypes(tensorTypeOf(tensor)))
    packs.push_back(
        block->insertArgument(tensor.getArgNumber(), type, tensor.getLoc()));
  auto builder = ImplicitLocOpBuilder::atBlockBegin(tensor.getLoc(), block);
  tensor.replaceAllUsesWith(
      packing.buildTensor(builder, tensorTypeOf(tensor), packs));
  block->eraseArgument(tensor.getArgNumber());
}

SmallVector<Source> exg::receivePacks(Operation *op,
                                      const llvm::BitVector &selected,
                                      const Packing &packing) {
  SmallVector<Source> sources;
  for (const Channel &channel : getChannels(op)) {
    if (!selected[cast<OpResult>(channel.targets.back()).getResultNumber()])
      continue;
    for (Value argument : ArrayRef(channel.targets).drop_back())
      splitArgument(cast<BlockArgument>(argument), packing);
    for (OpOperand *source : channel.sources)
      sources.emplace_back(source->getOwner(), source->getOperandNumber());
  }

  OperationState state(op->getLoc(), op->getName(), op->getOperands(), {},
                       op->getAttrDictionary().getValue());
  SmallVector<size_t> counts;
  for (OpResult result : op->getResults()) {
    SmallVector<Type> types = selected[result.getResultNumber()]
                                  ? packing.getPackTypes(tensorTypeOf(result))
                                  : SmallVector<Type>{result.getType()};
    state.addTypes(types);
    counts.push_back(types.size());
  }
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Operation *wider = builder.OpBuilder::create(state);
  for (Source &source : sources)
    source.first = source.first == op ? wider : source.first;
  ValueRange rest = wider->getResults();
  for (auto [position, result, count] :
       llvm::enumerate(op->getResults(), counts)) {
    result.replaceAllUsesWith(
        selected[position] ? packing.buildTensor(builder, tensorTypeOf(result),
                                                 rest.take_front(count))
                           : rest.front());
    rest = rest.drop_front(count);
  }
  op->erase();
  return sources;
}

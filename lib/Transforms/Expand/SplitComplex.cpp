//===- SplitComplex.cpp - Complex values as pairs of real ones ------------===//
//
// No later phase knows complex numbers. Upstream's patterns first reduce their
// arithmetic to ops that only make one or take it apart. Each op that is left
// then either *passes values on*, as a loop or a generic does, and takes two in
// the place of one; or it *moves elements*, as a slice does, and is repeated
// for each part.
//
// Until all its users are rewritten, a cast of its two parts stands for a
// value.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Constants.h"
#include "Analysis/Structure.h"
#include "IR/Sizes.h"
#include "Transforms/Expand/ComplexBoundary.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::exg {
#define GEN_PASS_DEF_SPLITCOMPLEXPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static bool isComplexValue(Value value) { return isComplex(value.getType()); }

static Type getRealType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor ? tensor.clone(getPartType(tensor.getElementType()))
                : getPartType(type);
}

static unsigned countParts(Type type) { return isComplex(type) ? 2 : 1; }

static SmallVector<Type> splitTypes(TypeRange types) {
  SmallVector<Type> split;
  for (Type type : types)
    split.append(countParts(type), getRealType(type));
  return split;
}

static SmallVector<Value> getParts(ValueRange values) {
  SmallVector<Value> parts;
  for (Value value : values)
    llvm::append_range(parts,
                       isComplexValue(value)
                           ? ValueRange(value.getDefiningOp()->getOperands())
                           : ValueRange(value));
  return parts;
}

/// Repeats each of `entries` that belongs to a complex one of `types`.
static SmallVector<Attribute> repeatForParts(ArrayRef<Attribute> entries,
                                             TypeRange types) {
  SmallVector<Attribute> repeated;
  for (auto [entry, type] : llvm::zip_equal(entries, types))
    repeated.append(countParts(type), entry);
  return repeated;
}

static void replaceByParts(OpBuilder &builder, ValueRange values,
                           ValueRange parts) {
  for (Value value : values) {
    unsigned count = countParts(value.getType());
    value.replaceAllUsesWith(
        count == 1 ? parts.front()
                   : joinParts(builder, value.getType(), parts.take_front(2)));
    parts = parts.drop_front(count);
  }
}

static void splitArguments(Block *block) {
  auto builder = OpBuilder::atBlockBegin(block);
  for (BlockArgument whole : llvm::to_vector(block->getArguments())) {
    if (!isComplexValue(whole))
      continue;
    unsigned position = whole.getArgNumber();
    for (int part = 0; part < 2; ++part)
      block->insertArgument(position, getRealType(whole.getType()),
                            whole.getLoc());
    replaceByParts(builder, whole, block->getArguments().slice(position, 2));
    block->eraseArgument(whole.getArgNumber());
  }
}

static void splitSignature(GraphOp graph) {
  FunctionType type = graph.getFunctionType();
  graph.setFunctionType(
      type.clone(splitTypes(type.getInputs()), splitTypes(type.getResults())));
  if (ArrayAttr all = graph.getAllArgAttrs())
    graph.setAllArgAttrs(repeatForParts(all.getValue(), type.getInputs()));
  if (ArrayAttr all = graph.getAllResultAttrs())
    graph.setAllResultAttrs(repeatForParts(all.getValue(), type.getResults()));
}

static SmallVector<Value> splitConstant(ImplicitLocOpBuilder &builder,
                                        arith::ConstantOp op) {
  auto type = cast<ShapedType>(getRealType(op.getType()));
  auto value = cast<ElementsAttr>(op.getValue());
  SmallVector<char> scratch;
  ArrayRef<char> pairs = isa<SplatElementsAttr>(value)
                             ? cast<DenseElementsAttr>(value).getRawData()
                             : getBytes(value, scratch);
  size_t width = getElementBytes(type.getElementType());
  return llvm::map_to_vector(llvm::seq<size_t>(2), [&](size_t part) -> Value {
    SmallVector<char> bytes;
    for (size_t at = part * width; at < pairs.size(); at += 2 * width)
      llvm::append_range(bytes, pairs.slice(at, width));
    return arith::ConstantOp::create(
        builder, DenseElementsAttr::getFromRawBuffer(type, bytes));
  });
}

static SmallVector<Value> passPartsOn(OpBuilder &builder, Operation *op) {
  OperationState state(op->getLoc(), op->getName(), getParts(op->getOperands()),
                       splitTypes(op->getResultTypes()),
                       op->getAttrDictionary().getValue());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *split = builder.create(state);
  if (auto old = dyn_cast<linalg::GenericOp>(op)) {
    auto generic = cast<linalg::GenericOp>(split);
    generic.setIndexingMapsAttr(builder.getArrayAttr(repeatForParts(
        old.getIndexingMaps().getValue(), op->getOperandTypes())));
    int32_t outputs = split->getNumResults(),
            inputs = split->getNumOperands() - outputs;
    generic.getProperties().setOperandSegmentSizes({inputs, outputs});
  }
  if (auto call = dyn_cast<CallOp>(split)) {
    call.getProperties().setOperandSegmentSizes(
        {static_cast<int32_t>(split->getNumOperands()), 0});
    call.removeArgAttrsAttr();
    call.removeResAttrsAttr();
  }
  return split->getResults();
}

static SmallVector<Value> repeatOnParts(OpBuilder &builder, Operation *op) {
  return llvm::map_to_vector(llvm::seq(countParts(op->getResult(0).getType())),
                             [&](unsigned part) -> Value {
                               Operation *copy = builder.clone(*op);
                               for (OpOperand &operand : copy->getOpOperands())
                                 if (isComplexValue(operand.get()))
                                   operand.set(getParts(operand.get())[part]);
                               if (auto pad = dyn_cast<tensor::PadOp>(copy))
                                 pad.getBody()->back().eraseOperand(1 - part);
                               copy->getResult(0).setType(
                                   getRealType(op->getResult(0).getType()));
                               return copy->getResult(0);
                             });
}

/// Returns the parts of the results of `op`.
static FailureOr<SmallVector<Value>> buildParts(ImplicitLocOpBuilder &builder,
                                                Operation *op) {
  using Parts = SmallVector<Value>;
  if (isStructured(op) || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<CallOp, linalg::GenericOp>(op))
    return passPartsOn(builder, op);
  if (isa<arith::SelectOp>(op) ||
      isa_and_present<tensor::TensorDialect>(op->getDialect()))
    return repeatOnParts(builder, op);
  return TypeSwitch<Operation *, FailureOr<Parts>>(op)
      .Case([](complex::CreateOp op) { return Parts(op->getOperands()); })
      .Case(
          [](complex::ReOp op) { return Parts{getParts(op.getComplex())[0]}; })
      .Case(
          [](complex::ImOp op) { return Parts{getParts(op.getComplex())[1]}; })
      .Case([&](complex::ConstantOp op) {
        return llvm::map_to_vector(op.getValue(), [&](Attribute part) -> Value {
          return arith::ConstantOp::create(builder, cast<TypedAttr>(part));
        });
      })
      .Case([&](arith::ConstantOp op) { return splitConstant(builder, op); })
      .Default([](Operation *op) -> LogicalResult {
        return op->emitOpError(
            "takes no complex numbers; give it their real and imaginary parts");
      });
}

static bool touchesComplex(Operation *op) {
  return llvm::any_of(op->getOperands(), isComplexValue) ||
         llvm::any_of(op->getResults(), isComplexValue);
}

static LogicalResult expandArithmetic(ModuleOp module) {
  ConversionTarget target(*module.getContext());
  target.addIllegalDialect<complex::ComplexDialect>();
  target.addLegalOp<complex::ConstantOp, complex::CreateOp, complex::ImOp,
                    complex::ReOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  RewritePatternSet patterns(module.getContext());
  populateComplexToStandardConversionPatterns(patterns);
  return applyPartialConversion(module, target, std::move(patterns));
}

namespace {
struct SplitComplex : exg::impl::SplitComplexPassBase<SplitComplex> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(splitBoundaries(module)))
      return signalPassFailure();
    if (!module
             .walk([](Operation *op) {
               return WalkResult(failure(touchesComplex(op)));
             })
             .wasInterrupted() &&
        llvm::none_of(module.getOps<GraphOp>(), hasComplexSignature))
      return;
    if (failed(expandArithmetic(module)))
      return signalPassFailure();
    module.walk(splitArguments);
    llvm::for_each(module.getOps<GraphOp>(), splitSignature);

    auto split = [](Operation *op) {
      if (!touchesComplex(op) || isJoin(op))
        return WalkResult::advance();
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      FailureOr<SmallVector<Value>> parts = buildParts(builder, op);
      if (failed(parts))
        return WalkResult::interrupt();
      replaceByParts(builder, op->getResults(), *parts);
      op->erase();
      return WalkResult::advance();
    };
    if (module.walk(split).wasInterrupted())
      return signalPassFailure();
    module.walk([](Operation *op) {
      if (isJoin(op))
        op->erase();
    });
  }
};
} // namespace

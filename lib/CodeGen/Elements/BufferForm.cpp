//===- BufferForm.cpp - Bringing a kernel to buffer form ------------------===//

#include "CodeGen/Elements/BufferForm.h"

#include "Analysis/KernelSpace.h"
#include "Analysis/Shapes.h"
#include "IR/Inference.h"
#include "Transforms/DeadOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the generic whose results are those of `kernel`, if its body has no
/// other op on tensors.
static linalg::GenericOp findLoneGeneric(KernelOp kernel) {
  ValueRange results = kernel.getBody()->getTerminator()->getOperands();
  auto generic = results.front().getDefiningOp<linalg::GenericOp>();
  bool isAlone =
      generic && llvm::equal(results, generic.getResults()) &&
      llvm::none_of(kernel.getBody()->without_terminator(), [&](Operation &op) {
        return &op != generic && bufferization::hasTensorSemantics(&op);
      });
  return isAlone ? generic : nullptr;
}

LogicalResult exg::checkBuffers(KernelOp kernel) {
  for (Type type : kernel.getOperandTypes()) {
    if (isa<TensorType>(type))
      return kernel.emitOpError("has no buffers yet; run exg-bufferize first");
    if (auto buffer = dyn_cast<MemRefType>(type);
        buffer && !FlatBuffer::canFlatten(buffer))
      return kernel.emitOpError()
             << "needs buffers with strides and a size, but has " << type;
  }
  return success();
}

LogicalResult exg::checkGeneratable(KernelOp kernel) {
  if (failed(checkBuffers(kernel)))
    return failure();
  if (kernel.getBand() && !KernelSpace::get(kernel))
    return kernel.emitOpError(
        "has a band that suits neither its loops nor its outputs");
  if (!KernelSpace::get(kernel) && !findLoneGeneric(kernel))
    return kernel.emitOpError(
        "is not one loop nest: it may hold elementwise "
        "ops, views, pads of its inputs and one reduction");
  return success();
}

/// Maps the arguments of `body` to `operands`, and clones its scalar ops.
static IRMapping cloneScalars(OpBuilder &builder, Block &body,
                              ValueRange operands) {
  IRMapping mapping;
  mapping.map(body.getArguments(), operands);
  for (Operation &op : body.without_terminator())
    if (llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      builder.clone(op, mapping);
  return mapping;
}

KernelBindings exg::bindOperands(OpBuilder &builder, KernelOp kernel,
                                 ValueRange operands,
                                 ArrayRef<int64_t> alignments) {
  Block &body = *kernel.getBody();
  KernelBindings bindings;
  bindings.scalars = cloneScalars(builder, body, operands);
  bindings.results = body.getTerminator()->getOperands();
  for (auto [position, operand] : llvm::enumerate(operands)) {
    if (!isa<MemRefType>(operand.getType()))
      continue;
    FlatBuffer buffer(builder, operand,
                      alignments.empty() ? 0 : alignments[position],
                      kernel.getOperand(position));
    if (position >= body.getNumArguments()) {
      bindings.outputs.push_back(buffer);
      continue;
    }
    for (auto [dim, size, whole] :
         llvm::enumerate(cast<MemRefType>(operand.getType()).getShape(),
                         shapeOf(body.getArgument(position))))
      if (size != whole)
        buffer.makeRing(dim, size);
    bindings.inputs.try_emplace(body.getArgument(position), buffer);
    bindings.scalars.erase(body.getArgument(position));
  }
  if (std::optional<KernelOp::Band> band = kernel.getBand()) {
    int64_t last =
        KernelSpace::getWhole(kernel)->extents[band->loop] - band->trips;
    // This shows LLVM the range too.
    Value first = arith::MinUIOp::create(
        builder, kernel.getLoc(), operands[body.getNumArguments() - 1],
        arith::ConstantIndexOp::create(builder, kernel.getLoc(), last));
    bindings.band = {band->loop, Index::of(first, last + 1)};
  }
  return bindings;
}

SmallVector<Value> exg::buildOpenLayout(OpBuilder &builder, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  auto metadata = memref::ExtractStridedMetadataOp::create(
      builder, buffer.getLoc(), buffer);
  SmallVector<Value> layout;
  for (auto [stated, value] :
       llvm::zip_equal(type.getShape(), metadata.getSizes()))
    if (ShapedType::isDynamic(stated))
      layout.push_back(value);
  for (auto [stated, value] :
       llvm::zip_equal(type.getStridesAndOffset().first, metadata.getStrides()))
    if (ShapedType::isDynamic(stated))
      layout.push_back(value);
  return layout;
}

Value exg::restateLayout(OpBuilder &builder, Value buffer, ValueRange layout) {
  Location loc = buffer.getLoc();
  auto type = cast<MemRefType>(buffer.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  OpFoldResult start = builder.getIndexAttr(offset);
  if (ShapedType::isDynamic(offset))
    start = memref::ExtractStridedMetadataOp::create(builder, loc, buffer)
                .getOffset();
  size_t numSizes = type.getNumDynamicDims();
  return memref::ReinterpretCastOp::create(
      builder, loc, type, buffer, start,
      getMixedValues(type.getShape(), layout.take_front(numSizes), builder),
      getMixedValues(strides, layout.drop_front(numSizes), builder));
}

LogicalResult exg::emitScalarLoops(OpBuilder &builder, KernelOp kernel,
                                   ValueRange addresses) {
  SmallVector<Value> operands(addresses);
  for (auto [operand, original] :
       llvm::zip_equal(operands, kernel.getOperands()))
    if (hasOpenLayout(operand.getType()))
      operand =
          restateLayout(builder, operand, buildOpenLayout(builder, original));
  Location loc = kernel.getLoc();
  IRRewriter rewriter(builder);
  linalg::GenericOp generic = findLoneGeneric(kernel);
  IRMapping mapping = cloneScalars(rewriter, *kernel.getBody(), operands);
  ValueRange outputs = ArrayRef(operands).take_back(generic.getNumResults());
  SmallVector<linalg::LinalgOp> steps;
  for (auto [init, output] : llvm::zip_equal(generic.getDpsInits(), outputs))
    steps.push_back(
        linalg::CopyOp::create(rewriter, loc, mapping.lookup(init), output));

  SmallVector<Value> inputs = llvm::map_to_vector(
      generic.getInputs(), [&](Value input) { return mapping.lookup(input); });
  auto update = linalg::GenericOp::create(rewriter, loc, inputs, outputs,
                                          generic.getIndexingMapsArray(),
                                          generic.getIteratorTypesArray());
  generic.getRegion().cloneInto(&update.getRegion(), mapping);
  update.walk([&](tensor::ExtractOp extract) {
    rewriter.setInsertionPoint(extract);
    rewriter.replaceOpWithNewOp<memref::LoadOp>(extract, extract->getOperand(0),
                                                extract.getIndices());
  });
  steps.push_back(update);

  for (linalg::LinalgOp step : steps) {
    rewriter.setInsertionPoint(step);
    if (failed(linalg::linalgOpToLoops(rewriter, step)))
      return kernel.emitOpError("cannot be turned into loops");
    rewriter.eraseOp(step);
  }
  return success();
}

void exg::captureOuterValues(KernelOp kernel) {
  Region &region = kernel.getBodyRegion();
  auto isOuter = [&](Value value) {
    return !region.isAncestor(value.getParentRegion());
  };
  // A buffer is asked for its layout outside, and only once.
  DenseMap<Value, Operation *> layouts;
  kernel.getBody()->walk([&](Operation *op) {
    if (!isa<memref::DimOp, memref::ExtractStridedMetadataOp>(op) ||
        !isOuter(op->getOperand(0)))
      return;
    IRRewriter rewriter(kernel);
    Operation *&layout = layouts[op->getOperand(0)];
    if (!layout)
      layout = memref::ExtractStridedMetadataOp::create(rewriter, op->getLoc(),
                                                        op->getOperand(0));
    if (auto size = dyn_cast<memref::DimOp>(op))
      rewriter.replaceOp(op, cast<memref::ExtractStridedMetadataOp>(layout)
                                 .getSizes()[*size.getConstantIndex()]);
    else
      rewriter.replaceOp(op, layout);
  });

  SetVector<Value> captured;
  eraseDeadOps(kernel);
  getUsedValuesDefinedAbove(region, captured);
  for (Value value : captured) {
    size_t position =
        llvm::find(kernel.getInputs(), value) - kernel.getInputs().begin();
    if (position == kernel.getInputs().size()) {
      kernel.getInputsMutable().append(value);
      region.insertArgument(position, value.getType(), value.getLoc());
    }
    replaceAllUsesInRegionWith(value, region.getArgument(position), region);
  }
}

void exg::removeRepeatedOps(KernelOp kernel) {
  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  eraseDeadOps(kernel);
}

//===- DraftForeign.cpp - Other dialects in a draft -----------------------===//
//
// An op of another dialect rewrites itself through `BufferizableOpInterface`,
// which writes in place. So each operand that it would write is first replaced
// by a new buffer, with a copy of the old contents if they matter. A few ops
// get rules of their own, which keep more known about their buffers.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bufferize/Drafter.h"
#include "Transforms/Bufferize/Views.h"
#include "mlir/Dialect/Bufferization/Transforms/Bufferize.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/SubsetOpInterface.h"

using namespace mlir;
using namespace mlir::exg;

using bufferization::BufferizableOpInterface;

LogicalResult Drafter::rewrite(tensor::EmptyOp op) {
  Value buffer =
      allocate(op.getLoc(), getDefaultBufferType(op.getType(), context.options),
               op.getDynamicSizes());
  undefined.insert(buffer);
  return replace(op, buffer);
}

/// Folded, a size can be had before the tensor is computed.
LogicalResult Drafter::rewrite(tensor::DimOp op) {
  return replace(op, rewriter.createOrFold<memref::DimOp>(
                         op.getLoc(), bufferOf(op.getSource()), op.getIndex()));
}

/// As a branch, a choice between tensors does not hide their aliases.
LogicalResult Drafter::rewrite(arith::SelectOp op) {
  auto branch = scf::IfOp::create(rewriter, op.getLoc(), op.getType(),
                                  op.getCondition(), /*withElseRegion=*/true);
  for (auto [arm, value] :
       llvm::zip_equal(branch->getRegions(), op.getOperands().drop_front())) {
    OpBuilder builder = OpBuilder::atBlockEnd(&arm.front());
    scf::YieldOp::create(builder, op.getLoc(), value);
  }
  rewriter.replaceOp(op, branch);
  return rewriteOp(branch);
}

LogicalResult Drafter::rewrite(bufferization::ToTensorOp op) {
  Value buffer = op.getBuffer();

  if (op.getRestrict())
    notes.exclusive[buffer] |= op.getWritable();
  Value snapshot = freeze(op.getLoc(), buffer, /*mayChange=*/true);
  if (op.getWritable())
    homes[snapshot] = buffer;
  return replace(op, snapshot);
}

LogicalResult Drafter::rewrite(bufferization::ToBufferOp op) {
  Value buffer = bufferOf(op.getTensor());
  if (!op.getReadOnly())
    buffer = clone(op.getLoc(), buffer, CopyPurpose::Donation);
  FailureOr<Value> converted =
      convert(op, buffer, cast<BaseMemRefType>(op.getType()));
  return failed(converted) ? failure() : replace(op, *converted);
}

/// A tensor as the destination matters only if it stands for a buffer of the
/// user's.
LogicalResult Drafter::rewrite(bufferization::MaterializeInDestinationOp op) {
  Value source = bufferOf(op.getSource()), target = op.getDest();
  if (isTensor(target))
    target = homes.lookup(bufferOf(target));
  else if (op.getRestrict() && op.getWritable())
    notes.exclusive[target] = true;
  if (target)
    copy(op.getLoc(), source, target, CopyPurpose::Store);
  return replace(op, ValueRange(source).take_front(op->getNumResults()));
}

/// Returns the box of `destination` that its op replaces, if that is large.
/// Leaving out a small one would only split the copy.
static std::optional<Hole> findHole(OpOperand &destination) {
  auto insertion = dyn_cast<SubsetInsertionOpInterface>(destination.getOwner());
  auto box = dyn_cast<OffsetSizeAndStrideOpInterface>(destination.getOwner());
  auto type = cast<ShapedType>(destination.get().getType());
  if (!insertion || !box ||
      &insertion.getDestinationOperand() != &destination ||
      !type.hasStaticShape() || !box.hasUnitStride() ||
      !box.getOffsets().empty() || !box.getSizes().empty() ||
      ShapedType::getNumElements(box.getStaticSizes()) <
          llvm::divideCeilSigned(type.getNumElements(), 4))
    return std::nullopt;
  return Hole{box.getStaticOffsets(), box.getStaticSizes()};
}

/// Whether some old element may survive in `destination`, although its op does
/// not read it. Upstream overlooks these.
static bool isWrittenInPart(OpOperand &destination) {
  Operation *op = destination.getOwner();
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return !structured.getMatchingIndexingMap(&destination).isPermutation();
  if (auto write = dyn_cast<vector::TransferWriteOp>(op))
    return write.getMask() || write.isMasked() ||
           !write.getPermutationMap().isIdentity() ||
           write.getVectorType().getShape() !=
               write.getShapedType().getShape() ||
           !llvm::all_of(write.getIndices(), isZeroInteger);
  // Without a result, the "destination" is the value that is stored somewhere.
  return op->getNumResults() == 0;
}

/// Returns the buffer that `op` is to write in the place of `old`.
Value Drafter::replaceDestination(Operation *op, Value old) {
  Value buffer = allocateLike(op->getLoc(), old);
  if (Value home = homes.lookup(old))
    homes[buffer] = home;
  // A placeholder will be gone, and so may be what lies in a foreign region.
  if (!old.getDefiningOp<bufferization::ToBufferOp>() &&
      isStructuredWithin(op->getBlock(), &function.front()))
    notes.destinations.emplace_back(old, buffer);
  return buffer;
}

/// Gives `op` a new buffer for each operand that it writes.
void Drafter::separateDestinations(Operation *op) {
  auto bufferizable = dyn_cast<BufferizableOpInterface>(op);
  SmallVector<OpOperand *> inputs, destinations;
  for (OpOperand &operand : op->getOpOperands())
    if (bufferizable && isTensor(operand.get()))
      (queries.bufferizesToMemoryWrite(operand) ? destinations : inputs)
          .push_back(&operand);

  for (OpOperand *destination : destinations) {
    Value old = bufferOf(destination->get());
    Value buffer = replaceDestination(op, old);
    if (queries.bufferizesToMemoryRead(*destination) ||
        isWrittenInPart(*destination))
      copy(op->getLoc(), old, buffer, CopyPurpose::Update,
           findHole(*destination));
    for (OpOperand *input : inputs) {
      SmallVector<OpOperand *> together = {destination};
      llvm::copy_if(inputs, std::back_inserter(together),
                    [&](OpOperand *other) {
                      return bufferOf(other->get()) == bufferOf(input->get());
                    });
      if (bufferizable.bufferizesToElementwiseAccess(queries, together))
        notes.elementwise.insert({buffer, bufferOf(input->get())});
    }
    destination->set(bufferization::ToTensorOp::create(
        rewriter, op->getLoc(), destination->get().getType(), buffer));
  }
}

/// Lets `op`, whose regions are done, rewrite itself.
LogicalResult Drafter::applyInterface(Operation *op) {
  Location loc = op->getLoc();
  Operation *next = op->getNextNode();
  auto allocation = dyn_cast<bufferization::AllocTensorOp>(op);
  bool isEmpty = allocation && !allocation.getCopy();
  // The op will be gone, but its users will lead to what replaced it.
  SmallVector<OpOperand *> uses;
  for (Value result : op->getResults())
    if (isTensor(result) && !result.use_empty())
      uses.push_back(&*result.use_begin());
  if (failed(bufferization::bufferizeOp(op, foreignOptions, foreignState)))
    return failure();

  rewriter.setInsertionPoint(next);
  for (OpOperand *use : uses) {
    Value buffer = bufferOf(use->get());
    if (isEmpty)
      undefined.insert(buffer);
    memref::GlobalOp global = context.globals.findRoot(buffer);
    bool mayChange = global && !global.getConstant();
    Value frozen = freeze(loc, buffer, mayChange);
    if (frozen != buffer)
      bind(use->get(), frozen);
    if (Operation *view = buffer.getDefiningOp();
        view && acceptsAnyLayout(view))
      if (Value home = homes.lookup(view->getOperand(0));
          home && inferViewType(view, cast<BaseMemRefType>(home.getType())))
        homes[frozen] = cloneView(rewriter, view, home);
  }
  return success();
}

LogicalResult Drafter::rewriteForeign(Operation *op) {
  if (isa<bufferization::DeallocTensorOp>(op))
    return replace(op, {});
  if (auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op))
    return rewrite(store);
  separateDestinations(op);
  // A mask holds exactly one op, and is rewritten with it.
  if (auto mask = dyn_cast<vector::MaskingOpInterface>(op)) {
    if (Operation *masked = mask.getMaskableOp())
      separateDestinations(masked);
    return applyInterface(op);
  }
  if (failed(rewriteRegions(op)))
    return failure();
  return bufferization::hasTensorSemantics(op) ? applyInterface(op) : success();
}

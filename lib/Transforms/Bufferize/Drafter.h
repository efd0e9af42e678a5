//===- Drafter.h - The builder of a draft -----------------------*- C++ -*-===//
//
// Ops are rewritten in program order. Meanwhile each tensor that already has a
// buffer is a `bufferization.to_tensor` of it, which is also what the ops of
// other dialects expect when they rewrite themselves. This *glue* is removed at
// the end.
//
// The buffer of a tensor is dense and never changes. A slice or a variable is
// neither, so it is *frozen*: copied to a buffer of its own.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_DRAFTER_H
#define EXG_TRANSFORMS_BUFFERIZE_DRAFTER_H

#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Copies.h"
#include "Transforms/Bufferize/Draft.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

class Drafter {
public:
  Drafter(FunctionOpInterface function, const Summaries &summaries,
          Globals &globals);

  FailureOr<DraftNotes> run();

private:
  // Draft.cpp: tensors and their buffers, and the ops of exg.
  Value bufferOf(Value tensor);
  /// Makes the users of `tensor` see `buffer`, from the insertion point on.
  void bind(Value tensor, Value buffer);
  /// Returns a new dense buffer with the sizes of `like`.
  Value allocateLike(Location loc, Value like);
  /// Copies `source`, unless its contents are undefined.
  void copy(Location loc, Value source, Value target, CopyPurpose purpose,
            std::optional<Hole> hole = std::nullopt);
  Value clone(Location loc, Value source, CopyPurpose purpose);
  /// Returns a dense buffer with what `view` holds now, and will keep holding.
  Value freeze(Location loc, Value view, bool mayChange);
  Value getGlobal(Location loc, memref::GlobalOp global);

  LogicalResult rewriteRegions(Operation *op);
  LogicalResult rewriteOp(Operation *op);
  LogicalResult replace(Operation *op, ValueRange buffers);
  LogicalResult rewriteCall(CallOpInterface op, const Summary &summary);
  LogicalResult rewrite(KernelOp op);
  LogicalResult rewrite(AfterOp op);
  LogicalResult rewrite(ReadOp op);
  LogicalResult rewrite(WriteOp op);
  void removeGlue();

  // DraftStructure.cpp: branches and loops.
  LogicalResult rewriteStructured(Operation *op);
  LogicalResult rewriteChannelRegions(Operation *op, ArrayRef<Channel> channels,
                                      DenseMap<Value, Value> &placeholders);
  std::optional<SmallVector<Value>>
  findSizes(Operation *op, ArrayRef<Channel> channels,
            const DenseMap<Value, Value> &placeholders);
  void handOver(Operation *sender, ArrayRef<std::pair<Value, Value>> moves);

  // DraftForeign.cpp: the ops of other dialects.
  LogicalResult rewriteForeign(Operation *op);
  void separateDestinations(Operation *op);
  LogicalResult applyInterface(Operation *op);
  LogicalResult rewrite(tensor::EmptyOp op);
  LogicalResult rewrite(tensor::DimOp op);
  LogicalResult rewrite(arith::SelectOp op);
  LogicalResult rewrite(bufferization::ToTensorOp op);
  LogicalResult rewrite(bufferization::ToBufferOp op);
  LogicalResult rewrite(bufferization::MaterializeInDestinationOp op);

  FunctionOpInterface function;
  const Summaries &summaries;
  Globals &globals;
  IRRewriter rewriter;
  DraftNotes notes;

  bufferization::BufferizationOptions options;
  bufferization::AnalysisState queries{options};
  bufferization::BufferizationState foreignState;

  /// The casts between tensors and buffers that are the program's own.
  DenseSet<Operation *> userCasts;
  /// The allocations that stand for empty tensors.
  DenseSet<Value> undefined;
  /// For some buffers, the writable one of the user's that their tensor came
  /// from.
  DenseMap<Value, Value> homes;
  /// For a buffer of dynamic shape, the first one known to have its sizes.
  DenseMap<Value, Value> sizeOrigins;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_DRAFTER_H

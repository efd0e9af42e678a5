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

#include "Analysis/Extent.h"
#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Copies.h"
#include "Transforms/Bufferize/Draft.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::exg {

/// Marks a cast between a tensor and a buffer that is no glue.
constexpr StringLiteral kKeptCast = "exg.kept";

class Drafter {
public:
  Drafter(FunctionOpInterface function, const Boundary &boundary,
          const DraftContext &context);

  FailureOr<DraftNotes> run();

private:
  // Draft.cpp: tensors and their buffers, and the ops of exg.
  Value bufferOf(Value tensor);
  /// Makes the users of `tensor` see `buffer`, from the insertion point on.
  void bind(Value tensor, Value buffer);
  /// The same for a buffer that `build` makes from `tensor` itself.
  void rebind(Value tensor, function_ref<Value()> build);
  Value allocate(Location loc, Type type, ValueRange sizes = {});
  /// Returns a new dense buffer with the sizes of `like`.
  Value allocateLike(Location loc, Value like);
  /// Returns `buffer` as a `type`, by way of a copy if need be.
  FailureOr<Value> convert(Operation *user, Value buffer, BaseMemRefType type);
  /// Copies `source`, unless its contents are undefined.
  void copy(Location loc, Value source, Value target, CopyPurpose purpose,
            std::optional<Hole> hole = std::nullopt);
  Value clone(Location loc, Value source, CopyPurpose purpose);
  /// Returns a dense buffer with what `view` holds now, and will keep holding.
  Value freeze(Location loc, Value view, bool mayChange);
  Value getGlobal(Location loc, memref::GlobalOp global);

  LogicalResult rewriteBlock(Block &block);
  LogicalResult rewriteRegions(Operation *op);
  LogicalResult rewriteOp(Operation *op);
  LogicalResult replace(Operation *op, ValueRange buffers);

  LogicalResult rewrite(KernelOp op);
  LogicalResult rewrite(AfterOp op);
  LogicalResult rewrite(ReadOp op);
  LogicalResult rewrite(WriteOp op);
  void removeGlue();

  // DraftCalls.cpp: calls, and the boundary of the function.
  void rewriteArguments();
  void rewriteResults();
  LogicalResult rewriteCall(CallOpInterface op);
  FailureOr<StringAttr> chooseCallee(CallOpInterface op);
  FailureOr<SmallVector<Value>> buildOperands(CallOpInterface op,
                                              const Summary &summary);

  // DraftStructure.cpp: branches, loops and jumps.
  LogicalResult rewriteStructured(Operation *op);
  LogicalResult rewriteChannelBlocks(Operation *op, ArrayRef<Channel> channels);
  BaseMemRefType chooseType(const Channel &channel);
  Value giveBuffer(Location loc, const Channel &channel,
                   ArrayRef<Extent> shape);
  void bindTargets(const Channel &channel, Value buffer);
  Operation *replaceByCopies(Operation *op, ArrayRef<const Channel *> channels,
                             ArrayRef<Value> buffers);
  void replacePlaceholder(Value argument, Value buffer);

  void handOver(Operation *sender, ArrayRef<std::pair<Value, Value>> moves);

  // DraftPassing.cpp: channels without a buffer of their own.
  Value findRoot(Value buffer);
  Value thaw(Value buffer);
  bool isReadOnly(Value root);
  bool passesOnlyInputs(const Channel &channel);
  /// What arrives by such a channel.
  struct Arrival {
    BaseMemRefType type;
    /// Whether it can never change, so that it is as good as an input.
    bool isStable;
  };
  /// Returns what is left to `receive`, at the results of `op`.
  FailureOr<SmallVector<Arrival>>
  passBuffers(Operation *op, ArrayRef<const Channel *> channels,
              ArrayRef<Value> carries);
  bool isStable(Value root, ArrayRef<Value> carries);
  void receive(Value target, Arrival arrival);

  // DraftForeign.cpp: the ops of other dialects.
  LogicalResult rewriteForeign(Operation *op);
  Value replaceDestination(Operation *op, Value old);
  void separateDestinations(Operation *op);
  LogicalResult applyInterface(Operation *op);
  LogicalResult rewrite(tensor::EmptyOp op);
  LogicalResult rewrite(tensor::DimOp op);
  LogicalResult rewrite(arith::SelectOp op);
  LogicalResult rewrite(bufferization::ToTensorOp op);
  LogicalResult rewrite(bufferization::ToBufferOp op);
  LogicalResult rewrite(bufferization::MaterializeInDestinationOp op);

  // DraftPacking.cpp: ops of linalg that lack the interface.
  template <typename Op>
  LogicalResult rewritePacking(Op op);
  LogicalResult rewrite(linalg::PackOp op);
  LogicalResult rewrite(linalg::UnPackOp op);

  // DraftUnknown.cpp: ops that stay on tensors.
  LogicalResult rewriteUnknown(Operation *op);
  void adopt(ValueRange values);
  void keepTensors(Operation *op, bool alsoInRegions = true);
  Value buildKeptTensor(Operation *user, Value tensor);
  bool isHeld(Value root);

  FunctionOpInterface function;
  const Boundary &boundary;
  const DraftContext &context;
  IRRewriter rewriter;
  DraftNotes notes;

  bufferization::BufferizationOptions foreignOptions;
  bufferization::AnalysisState queries{foreignOptions};
  bufferization::BufferizationState foreignState;

  /// The casts between tensors and buffers that are the program's own.
  DenseSet<Operation *> userCasts;
  /// The allocations that stand for empty tensors.
  DenseSet<Value> undefined;
  /// For some buffers, the writable one of the user's that their tensor came
  /// from.
  DenseMap<Value, Value> homes;
  /// For a frozen view that never changes, the view.
  DenseMap<Value, Value> thawed;
  /// What stands for the buffer of a block's argument until that is chosen.
  DenseMap<Value, Value> placeholders;
  /// For the buffer of a tensor that stays one, that tensor.
  DenseMap<Value, Value> adopted;
  /// The ops on tensors whose results may lie in an allocation of the draft.
  DenseSet<Operation *> holders;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_DRAFTER_H

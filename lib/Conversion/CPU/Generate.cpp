//===- Generate.cpp - The Generate phase for CPUs -------------------------===//

#include "Conversion/CPU/LoopEmitter.h"
#include "Transforms/DeadOps.h"
#include "exg/Conversion/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::exg {
#define GEN_PASS_DEF_GENERATECPUPASS
#include "exg/Conversion/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

static bool hasTensorResults(Operation &op) {
  return llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Maps the arguments of `from` to those of `to`, and clones its scalar ops.
static IRMapping cloneScalars(OpBuilder &builder, Block &from, Block &to) {
  IRMapping mapping;
  mapping.map(from.getArguments(), to.getArguments());
  for (Operation &op : from.without_terminator())
    if (!hasTensorResults(op))
      builder.clone(op, mapping);
  return mapping;
}

static void generateTiled(OpBuilder &builder, KernelOp kernel, Block &body,
                          const KernelSpace &space) {
  Block &values = *kernel.getBody();
  KernelBindings bindings;
  bindings.scalars = cloneScalars(builder, values, body);
  for (auto [tensor, buffer] :
       llvm::zip(values.getArguments(), body.getArguments())) {
    if (!isa<TensorType>(tensor.getType()))
      continue;
    bindings.inputs.try_emplace(tensor, builder, buffer);
    bindings.scalars.erase(tensor);
  }
  for (Value output : body.getArguments().drop_front(values.getNumArguments()))
    bindings.outputs.emplace_back(builder, output);
  emitLoops(builder, kernel.getLoc(), values.getTerminator()->getOperands(),
            space, chooseTiling(kernel, space, TargetAttr::lookup(kernel)),
            bindings);
}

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

/// A generic that does not write each result element once, such as one that
/// writes a diagonal, updates a copy of its inits in scalar loops.
static LogicalResult generateScalar(RewriterBase &rewriter, KernelOp kernel,
                                    Block &body, linalg::GenericOp generic) {
  Location loc = kernel.getLoc();
  IRMapping mapping = cloneScalars(rewriter, *kernel.getBody(), body);
  ValueRange outputs = body.getArguments().take_back(generic.getNumResults());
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

static LogicalResult generate(KernelOp kernel) {
  for (Type type : kernel.getOperandTypes()) {
    if (isa<TensorType>(type))
      return kernel.emitOpError("has no buffers yet; run exg-bufferize first");
    if (auto buffer = dyn_cast<MemRefType>(type);
        buffer && !FlatBuffer::canFlatten(buffer))
      return kernel.emitOpError()
             << "needs static sizes and strides, but has " << type;
  }

  IRRewriter rewriter(kernel.getContext());
  Region generated;
  Block *body = rewriter.createBlock(
      &generated, {}, kernel.getOperandTypes(),
      SmallVector<Location>(kernel.getNumOperands(), kernel.getLoc()));
  if (std::optional<KernelSpace> space = KernelSpace::get(kernel))
    generateTiled(rewriter, kernel, *body, *space);
  else if (linalg::GenericOp generic = findLoneGeneric(kernel); !generic)
    return kernel.emitOpError(
        "is not one loop nest: it may hold elementwise "
        "ops, views, pads of its inputs and one reduction");
  else if (failed(generateScalar(rewriter, kernel, *body, generic)))
    return failure();
  rewriter.setInsertionPointToEnd(body);
  YieldOp::create(rewriter, kernel.getLoc(), ValueRange());
  kernel.getBodyRegion().takeBody(generated);

  // The rows of a tile were emitted apart, but share loads and addresses.
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  eraseDeadOps(kernel);
  return success();
}

namespace {
struct GenerateCpu : exg::impl::GenerateCpuPassBase<GenerateCpu> {
  void runOnOperation() override {
    WalkResult walk = getOperation().walk([](KernelOp kernel) {
      return WalkResult(kernel.hasValueForm() ? generate(kernel) : success());
    });
    if (walk.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace

//===- LowerKernel.cpp - Kernels and copies as LLVM code ------------------===//
//
// A kernel with loops becomes a *task*: a function of a closure, which holds
// the operands, and of a number. If its body is one `scf.forall`, the number
// takes the place of that loop's counter, and the context's parallel-for runs
// the task once for each:
//
//   exg.kernel(%a, %b) {             closure = {a, b}
//     scf.forall (%i) in (8)   =>    parallelFor(pool, task, closure, 8)
//   }
//
// Any other task is called once. A copy becomes loops around a `memcpy`.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/LowerKernel.h"

#include "CodeGen/Lowering/Polls.h"
#include "CodeGen/Lowering/Symbols.h"
#include "IR/Sizes.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Returns the loop that threads can share: all else in `op` may be repeated by
/// each of them.
static scf::ForallOp findTasks(KernelOp op) {
  auto effects = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_filter_range(*op.getBody(), [](Operation &step) {
        return !isMemoryEffectFree(&step);
      })));
  auto tasks =
      effects.size() == 1 ? dyn_cast<scf::ForallOp>(effects[0]) : nullptr;
  return tasks && tasks.getRank() == 1 && tasks.isNormalized() &&
                 tasks.getOutputs().empty() &&
                 llvm::all_of(tasks->getOperands(),
                              llvm::IsaPred<BlockArgument>)
             ? tasks
             : nullptr;
}

/// Lets `task` return early once the call is cancelled.
static void addPolls(PointerBuilder &builder, LLVM::LLVMFuncOp task,
                     Value context) {
  Polls polls = Polls::place(task.front(), CalleeSteps());
  RewritePatternSet patterns(task.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*task.getContext());
  target.addIllegalDialect<scf::SCFDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  if (succeeded(applyPartialConversion(task, target, std::move(patterns))))
    polls.lower(builder, context,
                [&] { LLVM::ReturnOp::create(builder, ValueRange()); });
}

static bool callsIntrinsics(KernelOp op) {
  return op.walk([](LLVM::CallIntrinsicOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Makes the body of `op` an `ExgTask`. Its closure holds the operands, and
/// then the context if it is to poll that.
static LLVM::LLVMFuncOp outline(PointerBuilder &builder, KernelOp op,
                                StringRef name, TypeRange closure,
                                scf::ForallOp tasks) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(op->getParentOfType<LLVM::LLVMFuncOp>());
  auto type = LLVM::LLVMFunctionType::get(
      builder.getType<LLVM::LLVMVoidType>(),
      {builder.getPointerType(), builder.getI64Type()});
  auto function =
      LLVM::LLVMFuncOp::create(builder, name, type, LLVM::Linkage::Internal);
  // Apart, each loop nest has all registers, and LLVM's time stays linear.
  function.setNoInline(true);
  // Someone else's LLVM would abort unless it is told of these instructions.
  if (callsIntrinsics(op))
    function.setTargetFeaturesAttr(LLVM::TargetFeaturesAttr::get(
        op.getContext(), TargetAttr::lookup(op).getFeatures()));
  builder.setInsertionPointToStart(function.addEntryBlock(builder));

  auto load = [&](size_t position) {
    return builder.loadWord(closure[position], function.getArgument(0),
                            position);
  };
  SmallVector<Value> operands;
  for (auto [position, operand] : llvm::enumerate(op.getOperandTypes()))
    operands.push_back(builder.receive(load(position), operand));
  Value context =
      closure.size() > operands.size() ? load(operands.size()) : nullptr;
  Value index =
      builder.receive(function.getArgument(1), builder.getIndexType());
  inlineKernel(builder, op, operands);
  LLVM::ReturnOp::create(builder, ValueRange());
  if (tasks) {
    tasks.getTerminator().erase();
    IRRewriter(builder).inlineBlockBefore(tasks.getBody(), tasks, index);
    tasks.erase();
  }
  if (context)
    addPolls(builder, function, context);
  return function;
}

void exg::lowerKernel(PointerBuilder &builder, KernelOp op, Value context,
                      Value closure, KernelFunctions &functions) {
  // Without loops it is small, and LLVM can keep its operands in registers.
  if (!callsIntrinsics(op) &&
      llvm::none_of(*op.getBody(),
                    llvm::IsaPred<LoopLikeOpInterface, memref::AllocaOp>)) {
    inlineKernel(builder, op, op.getOperands());
    return op.erase();
  }

  SmallVector<Value> passed = llvm::map_to_vector(
      op.getOperands(), [&](Value operand) { return builder.pass(operand); });
  if (Polls::areNeededIn(op))
    passed.push_back(context);
  for (auto [position, value] : llvm::enumerate(passed))
    builder.storeWord(value, closure, position);

  scf::ForallOp tasks = findTasks(op);
  Value count =
      tasks && tasks->getNumOperands() != 0
          ? passed[cast<BlockArgument>(tasks->getOperand(0)).getArgNumber()]
          : builder.buildInteger(tasks ? tasks.getStaticUpperBound()[0] : 0);
  bool isParallel = tasks;
  LLVM::LLVMFuncOp &task = functions[getFingerprint(op)];
  if (!task)
    task = outline(builder, op,
                   (kKernelPrefix + Twine(functions.size() - 1)).str(),
                   ValueRange(passed).getTypes(), tasks);
  if (isParallel) {
    auto loadField = [&](ContextField field) -> Value {
      return LLVM::LoadOp::create(builder, builder.getPointerType(),
                                  builder.buildFieldAddress(context, field));
    };
    SmallVector<Value> operands = {
        loadField(ContextField::ParallelFor), loadField(ContextField::Pool),
        LLVM::AddressOfOp::create(builder, task), closure, count};
    auto type = LLVM::LLVMFunctionType::get(
        builder.getType<LLVM::LLVMVoidType>(),
        llvm::to_vector(ValueRange(operands).drop_front().getTypes()));
    LLVM::CallOp::create(builder, type, operands);
  } else {
    LLVM::CallOp::create(builder, task,
                         ValueRange{closure, builder.buildInteger(0)});
  }
  op.erase();
}

//===----------------------------------------------------------------------===//
// Copies
//===----------------------------------------------------------------------===//

/// Returns the strides of `buffer`, whose shape is `shape`.
static Extents findStrides(PointerBuilder &builder, Value buffer,
                           ArrayRef<Extent> shape) {
  auto type = cast<MemRefType>(buffer.getType());
  Extents strides;
  for (auto [dim, stride] : llvm::enumerate(type.getStridesAndOffset().first)) {
    if (ShapedType::isStatic(stride))
      strides.push_back(stride);
    else if (type.getLayout().isIdentity())
      strides.push_back(multiplyAll(shape.drop_front(dim + 1)));
    else
      strides.push_back(
          Extent::of({memref::ExtractStridedMetadataOp::create(builder, buffer)
                          .getStrides()[dim]}));
  }
  return strides;
}

void exg::lowerCopy(PointerBuilder &builder, CopyOp op) {
  MemRefType type = op.getSource().getType();
  Extents shape;
  for (auto [dim, size, other] :
       llvm::enumerate(type.getShape(), op.getTarget().getType().getShape()))
    shape.push_back(ShapedType::isStatic(other) ? other
                    : ShapedType::isStatic(size)
                        ? size
                        : Extent::of({op.getSource(), dim}));
  std::array<Value, 2> pointers = {builder.pass(op.getTarget()),
                                   builder.pass(op.getSource())};
  std::array<Extents, 2> strides = {
      findStrides(builder, op.getTarget(), shape),
      findStrides(builder, op.getSource(), shape)};
  auto build = [&](const Extent &extent) {
    std::optional<int64_t> constant = extent.getConstant();
    return constant
               ? builder.buildInteger(*constant)
               : builder.pass(buildExtent(builder, builder.getLoc(), extent));
  };

  // The dimensions that are contiguous on both sides make one memcpy.
  int64_t outerDims = type.getRank();
  Extent runLength = 1;
  for (; outerDims > 0; --outerDims) {
    int64_t dim = outerDims - 1;
    if (shape[dim] != 1 &&
        (strides[0][dim] != runLength || strides[1][dim] != runLength))
      break;
    runLength = runLength * shape[dim];
  }

  int64_t elementBytes = getElementBytes(type.getElementType());
  for (int64_t dim : llvm::seq(outerDims)) {
    Value zero = builder.buildInteger(0), one = builder.buildInteger(1);
    auto loop = scf::ForOp::create(builder, zero, build(shape[dim]), one);
    builder.setInsertionPointToStart(loop.getBody());
    for (auto [pointer, stride] : llvm::zip_equal(pointers, strides)) {
      Value bytes = LLVM::MulOp::create(builder, loop.getInductionVar(),
                                        build(stride[dim] * elementBytes));
      pointer = LLVM::GEPOp::create(builder, pointer.getType(),
                                    builder.getI8Type(), pointer, bytes);
    }
  }
  LLVM::MemcpyOp::create(builder, pointers[0], pointers[1],
                         build(runLength * elementBytes), /*isVolatile=*/false);
  op.erase();
}

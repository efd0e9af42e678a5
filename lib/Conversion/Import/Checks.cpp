//===- Checks.cpp - Refusing what cannot be compiled ----------------------===//

#include "Analysis/Constants.h"
#include "Conversion/Import/Steps.h"
#include "IR/Limits.h"
#include "IR/Remedies.h"
#include "IR/Sizes.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::exg;

static LogicalResult checkType(Value value) {
  Type type = value.getType();
  auto report = [&] {
    InFlightDiagnostic diag = emitError(value.getLoc());
    if (auto argument = dyn_cast<BlockArgument>(value))
      diag << "argument " << argument.getArgNumber();
    else
      diag << "the result of '" << value.getDefiningOp()->getName() << "'";
    return std::move(diag << " has type " << type);
  };
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor) {
    if (isa<ShapedType, ComplexType>(getPartType(type)))
      return report() << ", but only tensors and their elements are supported";
    return success();
  }

  if (!tensor.hasRank()) {
    auto argument = dyn_cast<BlockArgument>(value);
    auto graph = dyn_cast<GraphOp>(value.getParentBlock()->getParentOp());
    if (argument && graph && graph.isPublic()) {
      InFlightDiagnostic diag = report()
                                << ", which has no rank; fix its shape with ";
      nameOption(diag, "shapes",
                 "--shape=" + Twine(argument.getArgNumber()) + ":AxBx...");
      return diag;
    }
    return report()
           << ", whose rank does not follow from the shapes of the inputs";
  }
  if (!isStorableElement(getPartType(tensor.getElementType())))
    return report()
           << ", but elements must be f16, bf16, f32, f64, complex numbers of "
              "the last two, index or integers of up to 64 bits";
  if (cast<RankedTensorType>(tensor).getEncoding())
    return report() << ", but tensor encodings are not supported";
  if (tensor.getRank() > kMaxRank)
    return report() << ", which exceeds the limit of " << kMaxRank
                    << " dimensions";
  if (!canHaveByteSize(tensor))
    return report() << ", which exceeds the limit of " << kMaxBufferBytes
                    << " bytes";
  return success();
}

static LogicalResult checkConstants(Operation *op) {
  if (!op->hasTrait<OpTrait::ConstantLike>() && !isa<VariableOp>(op))
    return success();
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    auto value = dyn_cast<ElementsAttr>(attribute.getValue());
    if (value && !hasBytes(value))
      return emitError(op->getLoc(),
                       "this constant has no data: it must be dense, or a "
                       "resource whose bytes are all in the file");
  }
  return success();
}

static LogicalResult checkTypesOf(Operation *op) {
  SmallVector<Value> values(op->getResults());
  for (Region &region : op->getRegions())
    llvm::append_range(values, region.getArguments());
  for (Value value : values)
    if (failed(checkType(value)))
      return failure();
  return checkConstants(op);
}

LogicalResult exg::checkTypes(ModuleOp module) {
  // An input without a rank is the cause of all that follows from it, so it
  // comes first.
  for (GraphOp graph : module.getOps<GraphOp>())
    if (graph.isPublic() && failed(checkTypesOf(graph)))
      return failure();
  WalkResult walk = module.walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(checkTypesOf(op)); });
  return failure(walk.wasInterrupted());
}

static bool isSupported(Operation *op) {
  if (isa<ModuleOp>(op->getParentOp()))
    return isa<GraphOp, VariableOp>(op);
  if (!op->isRegistered() || isa<tensor::GatherOp, tensor::ScatterOp>(op))
    return false;

  StringRef dialect = op->getName().getDialectNamespace();
  if (isInElementBody(op))
    return !isa<CallOpInterface, ReadOp, WriteOp>(op) &&
           (op->getParentOfType<KernelOp>() ||
            isa<tensor::DimOp, tensor::ExtractOp>(op) ||
            !bufferization::hasTensorSemantics(op));
  if (llvm::is_contained({"arith", "exg", "linalg", "math", "tensor"}, dialect))
    return true;
  if (llvm::is_contained({"builtin", "cf", "func", "ml_program", "scf", "tosa"},
                         dialect))
    return false;
  return !bufferization::hasTensorSemantics(op) ||
         isa<bufferization::BufferizableOpInterface, SequenceOpInterface>(op);
}

LogicalResult exg::checkOps(ModuleOp module) {
  DenseSet<OperationName> reported;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A shape is left only because the op that takes it is.
    if (isSupported(op) || isa<tosa::ConstShapeOp>(op))
      return WalkResult::advance();
    if (reported.insert(op->getName()).second) {
      InFlightDiagnostic diag = emitError(op->getLoc())
                                << "unsupported operation '" << op->getName()
                                << "'";
      if (isa<ModuleOp>(op))
        diag << "; move what the nested module holds to the top level";
      else if (isInElementBody(op))
        diag << " in the computation of a tensor element";
      else
        diag << "; lower it first to linalg, tensor, arith or math ops, within "
                "scf.for, scf.while or scf.if";
    }
    return WalkResult::skip();
  });
  return success(reported.empty());
}

//===- Dialect.cpp - The exg dialect, its types and attributes ------------===//

#include "exg/IR/Dialect.h"

#include "exg/IR/Ops.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::exg;

#include "exg/IR/Dialect.cpp.inc"
#include "exg/IR/Enums.cpp.inc"
#include "exg/IR/SequenceOpInterface.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "exg/IR/Types.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "exg/IR/Attributes.cpp.inc"

//===----------------------------------------------------------------------===//
// ExgDialect
//===----------------------------------------------------------------------===//

namespace {
struct ExgInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Operation *callee, bool) const final {
    return !cast<GraphOp>(callee).getNoInline();
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
  /// An arena belongs to one graph, so planned graphs stay whole.
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return !isa<ArenaOp>(op);
  }
  void handleTerminator(Operation *op, ValueRange results) const final {
    for (auto [result, value] : llvm::zip_equal(results, op->getOperands()))
      result.replaceAllUsesWith(value);
  }
};
} // namespace

void ExgDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "exg/IR/Types.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "exg/IR/Attributes.cpp.inc"
      >();
  registerGraphOps();
  registerControlFlowOps();
  registerStateOps();
  registerStatusOps();
  registerIndexingOps();
  registerOrderOps();
  registerArithmeticOps();
  registerShapeOps();
  registerContractionOps();
  registerLayerOps();
  registerRecurrentOps();
  registerCompositeOps();
  registerKernelOps();
  registerMemoryOps();
  addInterfaces<ExgInlinerInterface>();
}

Operation *ExgDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult ExgDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  if (attribute.getName() != kTargetAttrName)
    return op->emitError() << "unknown attribute " << attribute.getName();
  if (!isa<ModuleOp>(op) || !isa<TargetAttr>(attribute.getValue()))
    return op->emitError() << attribute.getName()
                           << " must be a #exg.target on a module";
  return success();
}

LogicalResult ExgDialect::verifyRegionArgAttribute(Operation *op,
                                                   unsigned region,
                                                   unsigned position,
                                                   NamedAttribute attribute) {
  if (attribute.getName() == kUnsignedAttrName)
    return success();
  if (attribute.getName() != kOutputAttrName)
    return op->emitError() << "unknown attribute " << attribute.getName()
                           << " on argument #" << position;
  Type type = cast<FunctionOpInterface>(op).getArgumentTypes()[position];
  if (!isa<MemRefType>(type))
    return op->emitError() << "only a buffer can be an output, but argument #"
                           << position << " is " << type;
  return success();
}

LogicalResult ExgDialect::verifyRegionResultAttribute(
    Operation *op, unsigned, unsigned position, NamedAttribute attribute) {
  if (attribute.getName() == kUnsignedAttrName)
    return success();
  return op->emitError() << "unknown attribute " << attribute.getName()
                         << " on result #" << position;
}

//===----------------------------------------------------------------------===//
// ArenaType
//===----------------------------------------------------------------------===//

LogicalResult ArenaType::verify(function_ref<InFlightDiagnostic()> emitError,
                                int64_t size) {
  if (size < 0) // (C1)
    return emitError() << "an arena cannot hold " << size << " bytes";
  return success();
}

//===----------------------------------------------------------------------===//
// TargetAttr
//===----------------------------------------------------------------------===//

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef, StringRef, StringRef,
                                 int64_t threads) {
  constexpr int64_t kMaxThreads = 1024;
  if (threads < 1 || threads > kMaxThreads) // (C1)
    return emitError() << "expected 1 to " << kMaxThreads
                       << " threads, but got " << threads;
  return success();
}

TargetAttr TargetAttr::lookup(Operation *op) {
  for (Operation *scope = op; scope; scope = scope->getParentOp())
    if (auto target =
            scope->getAttrOfType<TargetAttr>(ExgDialect::kTargetAttrName))
      return target;
  return get(op->getContext(), "", "", "", /*threads=*/1);
}

static bool hasFeature(TargetAttr target, StringRef feature) {
  return llvm::is_contained(llvm::split(target.getFeatures(), ','), feature);
}

int64_t TargetAttr::getVectorBytes() const {
  if (hasFeature(*this, "+avx512f"))
    return 64;
  return hasFeature(*this, "+avx") || hasFeature(*this, "+avx2") ? 32 : 16;
}

int64_t TargetAttr::getNumVectorRegisters() const {
  bool many =
      hasFeature(*this, "+avx512f") || llvm::Triple(getTriple()).isAArch64();
  return many ? 32 : 16;
}

//===- Dialect.cpp - The exg dialect, its types and attributes ------------===//

#include "exg/IR/Dialect.h"

#include "IR/Bytecode.h"
#include "IR/Lengths.h"
#include "IR/Marks.h"
#include "IR/OpenDims.h"
#include "IR/Rings.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "exg/IR/SequenceOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

#include "exg/IR/Dialect.cpp.inc"
#include "exg/IR/Enums.cpp.inc"
#include "exg/IR/SequenceOpInterface.cpp.inc"
static ParseResult parseArenaSize(AsmParser &parser, int64_t &size) {
  size = ShapedType::kDynamic;
  return succeeded(parser.parseOptionalQuestion()) ? success()
                                                   : parser.parseInteger(size);
}

static void printArenaSize(AsmPrinter &printer, int64_t size) {
  printer.printDimensionList(size);
}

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
    return !isa<ArenaOp, ReclaimOp>(op);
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
  registerSizeOps();
  registerIndexingOps();
  registerOrderOps();
  registerArithmeticOps();
  registerShapeOps();
  registerContractionOps();
  registerLayerOps();
  registerRecurrentOps();
  registerSortingOps();
  registerSelectionOps();
  registerQuantizationOps();
  registerSignalOps();
  registerSliceOps();
  registerWindowOps();
  registerMatrixOps();
  registerCompositeOps();
  registerCollectiveOps();
  registerKernelOps();
  registerMemoryOps();
  addInterfaces<ExgBytecodeInterface, ExgInlinerInterface>();
}

Operation *ExgDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

/// Returns the type of a variable, in either of its forms.
static ShapedType findVariableType(Operation *op) {
  if (auto variable = dyn_cast_if_present<VariableOp>(op))
    return variable.getType();
  auto global = dyn_cast_if_present<memref::GlobalOp>(op);
  return global && !global.getConstant() ? global.getType() : ShapedType();
}

static LogicalResult verifyRing(Operation *op) {
  std::optional<RingLayout> ring = RingLayout::find(op);
  ShapedType store = findVariableType(op);
  ShapedType slot =
      ring && store ? findVariableType(
                          SymbolTable::lookupNearestSymbolFrom(op, ring->slot))
                    : nullptr;
  if (slot && slot.getRank() == 0 && slot.getElementType().isInteger(64) &&
      0 <= ring->axis && ring->axis < store.getRank() && 0 < ring->rows &&
      ring->rows <= ring->period && 0 <= ring->distance &&
      ring->distance < ring->period &&
      store.getDimSize(ring->axis) % ring->period == 0)
    return success();
  return op->emitError() << kRingAttrName
                         << " must name a variable with an i64, and give an "
                            "axis of this one, its rows, period and distance";
}

LogicalResult ExgDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attribute) {
  if (attribute.getName() == kUnsignedAttrName) {
    if (!isa<VariableOp, memref::GlobalOp>(op) ||
        !isa<UnitAttr>(attribute.getValue()))
      return op->emitError() << attribute.getName()
                             << " must be a unit attribute on a variable";
    return success();
  }
  if (attribute.getName() == kPairsFitAttrName ||
      (attribute.getName() == KernelOp::kBandAttrName && isa<KernelOp>(op)))
    return success();
  if (attribute.getName() == kRingAttrName)
    return verifyRing(op);
  if (attribute.getName() == kSizesAttrName)
    return verifySizesGraph(op, attribute.getValue());
  if (attribute.getName() == kBoundsAttrName)
    return verifyBounds(op, attribute.getValue());
  if (attribute.getName() == kLengthsAttrName)
    return verifyLengths(op, attribute.getValue());
  if (attribute.getName() != kTargetAttrName)
    return op->emitError() << "unknown attribute " << attribute.getName();
  if (!isa<ModuleOp>(op) || !isa<TargetAttr>(attribute.getValue()))
    return op->emitError() << attribute.getName()
                           << " must be a #exg.target on a module";
  return success();
}

/// Whether `attribute` gives the offsets and sizes of a box in `type`.
static bool isBoxIn(Attribute attribute, Type type) {
  auto pair = dyn_cast<ArrayAttr>(attribute);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!pair || pair.size() != 2 || !shaped || !hasByteSize(shaped) ||
      !llvm::all_of(pair, [&](Attribute list) {
        auto numbers = dyn_cast<DenseI64ArrayAttr>(list);
        return numbers && numbers.size() == shaped.getRank();
      }))
    return false;
  return llvm::all_of(llvm::seq(shaped.getRank()), [&](int64_t dim) {
    int64_t offset = cast<DenseI64ArrayAttr>(pair[0])[dim];
    int64_t size = cast<DenseI64ArrayAttr>(pair[1])[dim];
    return offset >= 0 && size >= 0 && size <= shaped.getDimSize(dim) - offset;
  });
}

/// A flag counts by being there, so `= false` would mislead.
static LogicalResult verifyFlag(Operation *op, NamedAttribute attribute) {
  if (isa<UnitAttr>(attribute.getValue()))
    return success();
  return op->emitError() << attribute.getName() << " takes no value";
}

static LogicalResult verifyPairs(Operation *op, NamedAttribute attribute,
                                 Type type, DictionaryAttr attributes) {
  if (auto packed = attributes.getAs<TypeAttr>(ExgDialect::kPackedAttrName))
    type = packed.getValue();
  auto pairs = dyn_cast<ShapedType>(type);
  if (pairs && pairs.hasRank() && pairs.getRank() != 0 &&
      pairs.getShape().back() == 2 &&
      isa<Float32Type, Float64Type>(pairs.getElementType()))
    return verifyFlag(op, attribute);
  return op->emitError() << attribute.getName()
                         << " needs f32 or f64 and a last dimension of 2, not "
                         << type;
}

static LogicalResult verifyName(Operation *op, NamedAttribute attribute) {
  if (isa<StringAttr>(attribute.getValue()))
    return success();
  return op->emitError() << attribute.getName() << " must be a string";
}

LogicalResult ExgDialect::verifyRegionArgAttribute(Operation *op,
                                                   unsigned region,
                                                   unsigned position,
                                                   NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  auto function = cast<FunctionOpInterface>(op);
  Type type = function.getArgumentTypes()[position];
  if (name == kDimsAttrName)
    return verifyDimNames(function, position, attribute.getValue());
  if (name == kNameAttrName)
    return verifyName(op, attribute);
  if (name == kPackedAttrName)
    return verifyPacked(op, attribute.getValue(),
                        function.getArgumentTypes().drop_front(position));
  if (name == kOpenAttrName)
    return verifyOpenDim(function, position, attribute.getValue());
  if (name == kOutputAttrName && !isa<MemRefType>(type))
    return op->emitError() << "only a buffer can be an output, but argument #"
                           << position << " is " << type;
  if (name == kModifiesAttrName &&
      !(function.isExternal() && isBoxIn(attribute.getValue(), type)))
    return op->emitError() << name << " must be on a declaration, and give the "
                           << "offsets and sizes of a box in " << type;
  auto sharers = dyn_cast<DenseI64ArrayAttr>(attribute.getValue());
  if (name == kSharesAttrName &&
      !(sharers && llvm::all_of(sharers.asArrayRef(), [&](uint64_t sharer) {
          return sharer < function.getNumArguments();
        })))
    return op->emitError() << name << " must list positions of arguments";
  if (name == kOutputAttrName || name == kDonatedAttrName ||
      name == kUnsignedAttrName)
    return verifyFlag(op, attribute);
  if (name == kComplexAttrName)
    return verifyPairs(op, attribute, type, function.getArgAttrDict(position));
  if (name != kModifiesAttrName && name != kSharesAttrName)
    return op->emitError() << "unknown attribute " << name << " on argument #"
                           << position;
  return success();
}

LogicalResult ExgDialect::verifyRegionResultAttribute(
    Operation *op, unsigned, unsigned position, NamedAttribute attribute) {
  StringAttr name = attribute.getName();
  if (name == kUnsignedAttrName)
    return verifyFlag(op, attribute);
  if (name == kNameAttrName)
    return verifyName(op, attribute);
  auto function = cast<FunctionOpInterface>(op);
  if (name == kPackedAttrName)
    return verifyPacked(op, attribute.getValue(),
                        function.getResultTypes().drop_front(position));
  if (name == kComplexAttrName)
    return verifyPairs(op, attribute, function.getResultTypes()[position],
                       function.getResultAttrDict(position));
  if (name != kAliasesAttrName)
    return op->emitError() << "unknown attribute " << name << " on result #"
                           << position;
  Type type = function.getResultTypes()[position];
  auto number = dyn_cast<IntegerAttr>(attribute.getValue());
  if (!function.isExternal() || !isa<RankedTensorType>(type) || !number ||
      !number.getType().isSignlessInteger(64) ||
      number.getValue().uge(function.getNumArguments()) ||
      function.getArgumentTypes()[number.getInt()] != type)
    return op->emitError() << name << " must be on a declaration, and give the "
                           << "position of a tensor argument of type " << type;
  return success();
}

//===----------------------------------------------------------------------===//
// ArenaType
//===----------------------------------------------------------------------===//

LogicalResult ArenaType::verify(function_ref<InFlightDiagnostic()> emitError,
                                int64_t size) {
  if (size < 0 && ShapedType::isStatic(size)) // (C1)
    return emitError() << "an arena cannot hold " << size << " bytes";
  return success();
}

//===----------------------------------------------------------------------===//
// OpenDimAttr
//===----------------------------------------------------------------------===//

LogicalResult OpenDimAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  StringRef name, int64_t typical,
                                  std::optional<int64_t> bound, bool) {
  for (int64_t extent : {typical, bound.value_or(0)})
    if (extent < 0 || extent > kMaxBufferBytes) // (C1)
      return emitError() << "the dimension '" << name
                         << "' cannot have an extent of " << extent;
  return success();
}

//===----------------------------------------------------------------------===//
// TargetAttr
//===----------------------------------------------------------------------===//

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef, StringRef, StringRef,
                                 int64_t threads, int64_t l1Cache,
                                 int64_t l2Cache, StringRef optimize) {
  if (threads < 1 || threads > kMaxThreads) // (C1)
    return emitError() << "expected 1 to " << kMaxThreads
                       << " threads, but got " << threads;
  for (int64_t bytes : {l1Cache, l2Cache})
    if (bytes < 1 || bytes > kMaxBufferBytes) // (C2)
      return emitError() << "a cache cannot hold " << bytes << " bytes";
  if (!optimize.empty() && optimize != "size" && optimize != "speed") // (C3)
    return emitError() << "code is optimized for 'size' or 'speed', not '"
                       << optimize << "'";
  return success();
}

TargetAttr TargetAttr::lookup(Operation *op) {
  for (Operation *scope = op; scope; scope = scope->getParentOp())
    if (auto target =
            scope->getAttrOfType<TargetAttr>(ExgDialect::kTargetAttrName))
      return target;
  return get(op->getContext(), "", "", "", /*threads=*/1, kFirstLevelCacheBytes,
             kSecondLevelCacheBytes, "");
}

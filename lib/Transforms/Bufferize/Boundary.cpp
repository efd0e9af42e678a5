//===- Boundary.cpp - How a function meets its callers --------------------===//

#include "Transforms/Bufferize/Boundary.h"

#include "Transforms/Bufferize/Views.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;
using namespace mlir::exg;

using bufferization::BufferizationDialect;
using bufferization::LayoutMapOption;
using Role = Boundary::Argument::Role;

BaseMemRefType exg::getDefaultBufferType(Type type,
                                         const BufferizePassOptions &options) {
  auto ranked = dyn_cast<RankedTensorType>(type);
  bool hasSpace = ranked && options.useEncodingForMemorySpace;
  return moveToSpace(getDenseBufferType(type),
                     hasSpace ? ranked.getEncoding() : nullptr);
}

BaseMemRefType exg::getDefaultBufferType(Type type,
                                         const BufferizePassOptions &options,
                                         LayoutMapOption layout) {
  BaseMemRefType dense = getDefaultBufferType(type, options);
  return layout == LayoutMapOption::IdentityLayoutMap
             ? dense
             : getStridedBufferType(dense);
}

static Role chooseRole(FunctionOpInterface function, unsigned position,
                       bool isFixed, bool isWritableByDefault) {
  auto writable = function.getArgAttrOfType<BoolAttr>(
      position, BufferizationDialect::kWritableAttrName);
  bool isDonated =
      function.getArgAttr(position, ExgDialect::kDonatedAttrName) ||
      (writable ? writable.getValue() : isWritableByDefault || !isFixed);
  if (!isDonated)
    return Role::ReadOnly;
  return isFixed ? Role::Donated : Role::Inferred;
}

/// Gives `type` the layout that argument `position` asks for, if any.
static FailureOr<Type> applyLayout(FunctionOpInterface function,
                                   unsigned position, BaseMemRefType type) {
  auto layout = function.getArgAttrOfType<MemRefLayoutAttrInterface>(
      position, BufferizationDialect::kBufferLayoutAttrName);
  if (!layout)
    return Type(type);
  auto complain = [&] {
    return function.emitOpError()
           << "asks for a layout for argument #" << position << ", but ";
  };
  if (isa<GraphOp>(function))
    return complain() << "the arguments of a graph are dense";
  if (!type.hasRank())
    return complain() << "its rank is not known";
  if (Type laidOut = MemRefType::getChecked(complain, type.getShape(),
                                            type.getElementType(), layout,
                                            type.getMemorySpace()))
    return laidOut;
  return failure();
}

FailureOr<Boundary> Boundary::choose(FunctionOpInterface function,
                                     bool isRecursive,
                                     const BufferizePassOptions &options) {
  bool isGraph = isa<GraphOp>(function), isExternal = function.isExternal();
  bool isVisible = isExternal || !function.isPrivate();
  bool hasOutputs =
      isGraph ? isExternal : isVisible && options.bufferResultsToOutParams;
  LayoutMapOption layout = isGraph ? LayoutMapOption::IdentityLayoutMap
                                   : options.functionBoundaryTypeConversion;

  Boundary boundary;
  boundary.keepsTensors = !isGraph && !options.bufferizeFunctionBoundaries;
  boundary.isFixed = isVisible || isRecursive || boundary.keepsTensors;
  boundary.returnsInPlace = options.returnInPlace && !isGraph && !isRecursive;
  boundary.infersSpaces =
      !isRecursive && !(boundary.isFixed && options.useEncodingForMemorySpace);
  boundary.infersLayouts =
      !isRecursive && layout == LayoutMapOption::InferLayoutMap;
  boundary.marksOutputs = options.addResultAttr;
  auto convert = [&](Type type) {
    return isa<TensorType>(type) && !boundary.keepsTensors
               ? getDefaultBufferType(type, options, layout)
               : nullptr;
  };

  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
    BaseMemRefType buffer = convert(type);
    FailureOr<Type> laidOut =
        buffer ? applyLayout(function, position, buffer) : type;
    if (failed(laidOut))
      return failure();
    Role role =
        chooseRole(function, position, boundary.isFixed,
                   options.writableArguments && !isGraph && !isExternal);
    boundary.arguments.push_back({buffer ? role : Role::Other, *laidOut});
  }
  for (auto [position, type] : llvm::enumerate(function.getResultTypes())) {
    Result &result = boundary.results.emplace_back(Result{convert(type)});
    auto aliased = function.getResultAttrOfType<IntegerAttr>(
        position, ExgDialect::kAliasesAttrName);
    if (result.type && aliased && isExternal) {
      result.holder = aliased.getInt();
    } else if (result.type && hasOutputs) {
      result.holder = boundary.arguments.size();
      boundary.arguments.push_back({Role::Output, result.type});
    }
  }
  return boundary;
}

void Boundary::addOutputs(FunctionOpInterface function) const {
  for (auto [position, result] : llvm::enumerate(results))
    if (result.holder && arguments[*result.holder].role == Role::Output)
      addOutput(function, position, result.type, function.getLoc());
}

void Boundary::addOutput(FunctionOpInterface function, unsigned position,
                         Type type, Location loc) const {
  Builder builder(loc.getContext());
  NamedAttrList attributes(function.getResultAttrDict(position));
  attributes.erase(ExgDialect::kAliasesAttrName);
  if (isa<GraphOp>(function))
    attributes.set(ExgDialect::kOutputAttrName, builder.getUnitAttr());
  else if (marksOutputs)
    attributes.set("bufferize.result", builder.getUnitAttr());
  (void)function.insertArgument(function.getNumArguments(), type,
                                attributes.getDictionary(loc.getContext()),
                                loc);
}

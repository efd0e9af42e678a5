//===- OpenDims.cpp - The open dimensions of an entry point ---------------===//

#include "IR/OpenDims.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the function that `argument` is an argument of, or null.
static FunctionOpInterface getFunction(BlockArgument argument) {
  Block *block = argument.getOwner();
  return block->isEntryBlock()
             ? dyn_cast_if_present<FunctionOpInterface>(block->getParentOp())
             : nullptr;
}

OpenDimAttr exg::getOpenDim(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  FunctionOpInterface function = argument ? getFunction(argument) : nullptr;
  return function ? function.getArgAttrOfType<OpenDimAttr>(
                        argument.getArgNumber(), ExgDialect::kOpenAttrName)
                  : nullptr;
}

ArrayRef<BlockArgument> exg::getOpenDims(FunctionOpInterface function) {
  if (function.isExternal())
    return {};
  return function.getArguments().take_while(getOpenDim);
}

ArrayRef<BlockArgument> exg::getInputs(GraphOp entry) {
  return entry.getArguments().drop_front(getOpenDims(entry).size());
}

StringRef exg::getInputName(BlockArgument input) {
  auto named = dyn_cast<NameLoc>(input.getLoc());
  return named ? named.getName().getValue() : StringRef();
}

StringRef exg::getDimName(FunctionOpInterface function, unsigned position,
                          unsigned dim) {
  auto names =
      function.getArgAttrOfType<ArrayAttr>(position, ExgDialect::kDimsAttrName);
  return names ? cast<StringAttr>(names[dim]).getValue() : StringRef();
}

BlockArgument exg::findOpenDim(BlockArgument input, unsigned dim) {
  FunctionOpInterface function = getFunction(input);
  if (!function)
    return nullptr;
  StringRef name = getDimName(function, input.getArgNumber(), dim);
  for (BlockArgument open : getOpenDims(function))
    if (getOpenDim(open).getName() == name)
      return open;
  return nullptr;
}

GraphOp exg::getSizesGraph(GraphOp entry) {
  auto name =
      entry->getAttrOfType<FlatSymbolRefAttr>(ExgDialect::kSizesAttrName);
  return name ? SymbolTable::lookupNearestSymbolFrom<GraphOp>(entry, name)
              : nullptr;
}

LogicalResult exg::verifyDimNames(FunctionOpInterface function,
                                  unsigned position, Attribute value) {
  auto type = dyn_cast<ShapedType>(function.getArgumentTypes()[position]);
  auto names = dyn_cast<ArrayAttr>(value);
  if (type && type.hasRank() && names &&
      names.size() == type.getShape().size() &&
      llvm::all_of(names, llvm::IsaPred<StringAttr>))
    return success();
  return function.emitError()
         << ExgDialect::kDimsAttrName
         << " must have a string for each dimension of argument #" << position;
}

LogicalResult exg::verifyOpenDim(FunctionOpInterface function,
                                 unsigned position, Attribute value) {
  if (isa<OpenDimAttr>(value) &&
      function.getArgumentTypes()[position].isIndex() &&
      (position == 0 ||
       function.getArgAttr(position - 1, ExgDialect::kOpenAttrName)))
    return success();
  return function.emitError()
         << ExgDialect::kOpenAttrName
         << " must be a #exg.open on an index ahead of all other arguments";
}

LogicalResult exg::verifySizesGraph(Operation *op, Attribute value) {
  auto entry = dyn_cast<GraphOp>(op);
  GraphOp sizes =
      entry && isa<FlatSymbolRefAttr>(value) ? getSizesGraph(entry) : nullptr;
  auto areIndices = [](ArrayRef<Type> types) {
    return llvm::all_of(types, llvm::IsaPred<IndexType>);
  };
  if (sizes && sizes.isPrivate() && sizes->getBlock() == op->getBlock() &&
      sizes->isBeforeInBlock(op) && !sizes.isExternal() &&
      sizes.getNumArguments() == getOpenDims(entry).size() &&
      areIndices(sizes.getArgumentTypes()) &&
      areIndices(sizes.getResultTypes()))
    return success();
  return op->emitError() << ExgDialect::kSizesAttrName
                         << " must be on a graph, and name an earlier subgraph "
                            "from its open dimensions to indices";
}

LogicalResult exg::verifyBounds(Operation *op, Attribute value) {
  auto bounds = dyn_cast<DictionaryAttr>(value);
  if (isa<GraphOp>(op) && bounds &&
      llvm::all_of(bounds, [](NamedAttribute bound) {
        auto number = dyn_cast<IntegerAttr>(bound.getValue());
        return number && number.getType().isSignlessInteger(64);
      }))
    return success();
  return op->emitError()
         << ExgDialect::kBoundsAttrName
         << " must be on a graph, and give an i64 for each name";
}

LogicalResult exg::verifyPacked(Operation *op, Attribute value,
                                ArrayRef<Type> types) {
  auto stated = dyn_cast<TypeAttr>(value);
  auto packed =
      stated ? dyn_cast<RankedTensorType>(stated.getValue()) : nullptr;
  auto isList = [](Type type, Type element) {
    auto list = dyn_cast<ShapedType>(type);
    return list && list.hasRank() && list.getRank() == 1 &&
           list.getElementType() == element;
  };
  if (packed && types.size() >= 2 &&
      isList(types[0], packed.getElementType()) &&
      isList(types[1], IntegerType::get(op->getContext(), 64)) &&
      cast<ShapedType>(types[1]).getDimSize(0) == packed.getRank())
    return success();
  return op->emitError() << ExgDialect::kPackedAttrName
                         << " must be a tensor type, on a list of its elements "
                            "that a list of its sizes follows";
}

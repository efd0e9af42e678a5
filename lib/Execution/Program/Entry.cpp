//===- Entry.cpp - What an entry point takes and gives --------------------===//

#include "Execution/Program/Entry.h"

#include "Analysis/Plan/Arenas.h"
#include "Analysis/Plan/Storage.h"
#include "Conversion/Import/Entries.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the type of the array that stands for a tensor of `type`.
static RankedTensorType getArrayType(RankedTensorType type) {
  Type element = type.getElementType();
  if (element.isFloat() || element.isInteger(1))
    return type;
  return type.clone(
      IntegerType::get(type.getContext(), 8 * getElementBytes(element),
                       element.isUnsignedInteger() ? IntegerType::Unsigned
                                                   : IntegerType::Signless));
}

llvm::Error Entry::checkInputs(ArrayRef<Array> inputs) const {
  for (auto [position, input, declared] : llvm::enumerate(inputs, inputTypes)) {
    RankedTensorType type = getArrayType(declared);
    if (input.type == type)
      continue;
    StringRef part =
        input.type.getShape() == type.getShape() ? "element type" : "shape";
    return llvm::createStringError("input " + Twine(position) +
                                   " has the wrong " + part + ": it is " +
                                   describeType(input.type) + ", but '" + name +
                                   "' takes " + describeType(type));
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<Array>> Entry::createOutputs() const {
  std::vector<Array> outputs;
  for (RankedTensorType type : outputTypes)
    if (llvm::Error error =
            Array::create(getArrayType(type)).moveInto(outputs.emplace_back()))
      return error;
  return outputs;
}

SmallVector<std::string> exg::findAllEntries(ModuleOp module) {
  SmallVector<std::string> names;
  for (auto function : skipWrappers(module).getOps<FunctionOpInterface>())
    if (function.isPublic() && !function.isExternal())
      names.push_back(function.getName().str());
  return names;
}

LogicalResult exg::selectEntries(ModuleOp module,
                                 const PipelineOptions &options,
                                 PipelineOptions &selected) {
  SmallVector<std::string> names(options.entries.begin(),
                                 options.entries.end());
  if (names.empty())
    names.emplace_back();
  for (std::string &name : names) {
    FailureOr<FunctionOpInterface> entry = findEntry(module, name);
    if (failed(entry))
      return failure();
    name = entry->getName();
  }
  selected.copyOptionValuesFrom(options);
  selected.entries = ArrayRef(names);
  return success();
}

static RankedTensorType getDeclaredType(Type type, DictionaryAttr attributes) {
  auto shaped = cast<ShapedType>(type);
  Type element = shaped.getElementType();
  if (element.isInteger() && attributes &&
      attributes.contains(ExgDialect::kUnsignedAttrName))
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  return RankedTensorType::get(shaped.getShape(), element);
}

LogicalResult exg::checkSelfContained(ModuleOp module) {
  for (GraphOp graph : module.getOps<GraphOp>())
    if (graph.isExternal() && !graph.symbolKnownUseEmpty(module))
      return emitError(graph.getLoc())
             << "'" << graph.getName()
             << "' has no body; compile with exg-compile and link it in";
  return success();
}

std::vector<Entry> exg::readEntries(ModuleOp module,
                                    const PipelineOptions &selected) {
  std::vector<Entry> entries;
  for (const std::string &name : selected.entries) {
    Entry &entry = entries.emplace_back();
    entry.name = name;
    auto graph = module.lookupSymbol<GraphOp>(entry.name);
    entry.arenaBytes = getArenaBytes(graph);
    for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes()))
      (graph.getArgAttr(position, ExgDialect::kOutputAttrName)
           ? entry.outputTypes
           : entry.inputTypes)
          .push_back(getDeclaredType(type, graph.getArgAttrDict(position)));
    for (size_t position : llvm::seq(entry.inputTypes.size())) {
      entry.isDonated.push_back(
          graph.getArgAttr(position, ExgDialect::kDonatedAttrName) != nullptr);
      auto named = dyn_cast<NameLoc>(graph.getArgument(position).getLoc());
      entry.inputNames.push_back(named ? named.getName().str() : "");
    }
    for (auto [position, type] : llvm::enumerate(graph.getResultTypes()))
      entry.outputTypes.push_back(
          getDeclaredType(type, graph.getResultAttrDict(position)));
    entry.type = FunctionType::get(module.getContext(),
                                   llvm::to_vector_of<Type>(entry.inputTypes),
                                   llvm::to_vector_of<Type>(entry.outputTypes));
  }
  return entries;
}

std::vector<Variable> exg::readVariables(ModuleOp module) {
  std::vector<Variable> variables;
  auto add = [&](auto op, int64_t offset) {
    variables.push_back({op.getName().str(),
                         getDeclaredType(op.getType(), op->getAttrDictionary()),
                         offset});
  };
  for (VariableOp variable : module.getOps<VariableOp>())
    add(variable, 0);
  for (auto [global, offset] :
       Storage(module, Storage::Kind::Variables).offsets)
    add(global, offset);
  return variables;
}

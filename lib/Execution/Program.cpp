//===- Program.cpp - A module made ready to run in this process -----------===//

#include "Execution/Program.h"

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

LogicalResult Program::selectEntries(ModuleOp module,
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
    entries.push_back({name, {}, {}, {}});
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

LogicalResult Program::readSignatures(ModuleOp module) {
  for (GraphOp graph : module.getOps<GraphOp>())
    if (graph.isExternal() && !graph.symbolKnownUseEmpty(module))
      return emitError(graph.getLoc())
             << "'" << graph.getName()
             << "' has no body; compile with exg-to-llvm and link it in";
  for (Entry &entry : entries) {
    auto graph = module.lookupSymbol<GraphOp>(entry.name);
    for (auto [position, type] : llvm::enumerate(graph.getArgumentTypes()))
      (graph.getArgAttr(position, ExgDialect::kOutputAttrName)
           ? entry.outputTypes
           : entry.inputTypes)
          .push_back(getDeclaredType(type, graph.getArgAttrDict(position)));
    for (size_t position : llvm::seq(entry.inputTypes.size()))
      entry.isDonated.push_back(
          graph.getArgAttr(position, ExgDialect::kDonatedAttrName) != nullptr);
    for (auto [position, type] : llvm::enumerate(graph.getResultTypes()))
      entry.outputTypes.push_back(
          getDeclaredType(type, graph.getResultAttrDict(position)));
  }
  return success();
}

/// Sets the bits of each element that lie above its width, which a program
/// leaves unspecified.
static void extendElements(const Array &array, Type element) {
  int64_t bytes = getElementBytes(element);
  if (!element.isInteger() || element.getIntOrFloatBitWidth() == 8 * bytes)
    return;
  bool isSigned = !element.isUnsignedInteger() && !element.isInteger(1);
  APInt bits(8 * bytes, 0);
  for (size_t offset = 0; offset < array.data->getBufferSize();
       offset += bytes) {
    auto *place =
        reinterpret_cast<uint8_t *>(array.data->getBufferStart() + offset);
    llvm::LoadIntFromMemory(bits, place, bytes);
    APInt value = bits.trunc(element.getIntOrFloatBitWidth());
    llvm::StoreIntToMemory(
        isSigned ? value.sext(8 * bytes) : value.zext(8 * bytes), place, bytes);
  }
}

ExgStatus Program::run(const Entry &entry, ArrayRef<Array> inputs,
                       ArrayRef<Array> outputs) {
  ExgStatus status = call(entry, inputs, outputs);
  if (status == ExgStatusValid)
    for (auto [output, type] : llvm::zip_equal(outputs, entry.outputTypes))
      extendElements(output, type.getElementType());
  return status;
}

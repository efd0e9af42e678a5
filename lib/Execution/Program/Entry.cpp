//===- Entry.cpp - What an entry point takes and gives --------------------===//

#include "Execution/Program/Entry.h"

#include "Analysis/Capacities.h"
#include "Analysis/Plan/Arenas.h"
#include "Analysis/Plan/Storage.h"
#include "Analysis/Shapes.h"
#include "Conversion/Import/Entries.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the elements of the array that stands for a tensor of `type`.
static Type getArrayElement(RankedTensorType type) {
  Type element = type.getElementType();
  int64_t width = 8 * getElementBytes(element);
  if (!element.isIntOrIndex() || element.isInteger(1) ||
      element.isUnsignedInteger(width))
    return element;
  return IntegerType::get(type.getContext(), width,
                          element.isUnsignedInteger() ? IntegerType::Unsigned
                                                      : IntegerType::Signless);
}

llvm::Error Entry::checkInputs(ArrayRef<Array> inputs) const {
  for (auto [position, input, declared] : llvm::enumerate(inputs, inputTypes)) {
    RankedTensorType type =
        declared.clone(declared.getShape(), getArrayElement(declared));
    bool fits = succeeded(verifyCompatibleShape(input.shape, type.getShape()));
    if (fits && input.element == type.getElementType())
      continue;
    StringRef part = fits ? "element type" : "shape";
    return llvm::createStringError("input " + Twine(position) +
                                   " has the wrong " + part + ": it is " +
                                   describeType(input.getType()) + ", but '" +
                                   name + "' takes " + describeType(type));
  }
  return llvm::Error::success();
}

llvm::Expected<SmallVector<int64_t, 4>>
Entry::readExtents(ArrayRef<ArrayRef<int64_t>> shapes) const {
  SmallVector<int64_t, 4> extents(openDims.size(), ShapedType::kDynamic);
  SmallVector<size_t, 4> sources(openDims.size());
  for (auto [position, shape] : llvm::enumerate(shapes)) {
    if (ShapedType::isDynamicShape(shape) ||
        failed(verifyCompatibleShape(shape, inputTypes[position].getShape())))
      return llvm::createStringError(
          llvm::formatv("input {0} needs a shape that fits {1}", position,
                        describeType(inputTypes[position])));
    for (auto [dim, extent] : llvm::zip_equal(dims[position], shape)) {
      if (!dim || extents[*dim] == extent)
        continue;
      if (ShapedType::isStatic(extents[*dim]))
        return llvm::createStringError(llvm::formatv(
            "the dimension '{0}' is {1} in input {2}, but {3} in input {4}",
            openDims[*dim].name, extents[*dim], sources[*dim], extent,
            position));
      extents[*dim] = extent;
      sources[*dim] = position;
    }
  }
  for (auto [extent, dim] : llvm::zip_equal(extents, openDims))
    if (dim.isCapacity)
      extent = 0;
  return extents;
}

CallSizes Entry::getSizes(ArrayRef<int64_t> extents, int64_t arena,
                          ArrayRef<int64_t> outputExtents) const {
  CallSizes sizes{llvm::to_vector<4>(extents), arena, {}, {}};
  for (auto [position, type] : llvm::enumerate(
           llvm::concat<const RankedTensorType>(inputTypes, outputTypes))) {
    SmallVector<int64_t, 4> &shape = sizes.shapes.emplace_back(type.getShape());
    for (auto [size, dim] : llvm::zip_equal(shape, dims[position])) {
      if (position >= inputTypes.size() && !openDims.empty())
        size = outputExtents.consume_front();
      else if (dim)
        size = extents[*dim];
    }
    if (position >= inputTypes.size() && !openDims.empty())
      outputExtents =
          outputExtents.drop_front(getStoredRank(type) - type.getRank());
    sizes.bytes.push_back(
        llvm::product_of(shape, getElementBytes(type.getElementType())));
  }
  return sizes;
}

llvm::Expected<std::vector<Array>>
Entry::createOutputs(const CallSizes &sizes) const {
  std::vector<Array> outputs;
  for (auto [type, shape] : llvm::zip_equal(
           outputTypes, ArrayRef(sizes.shapes).take_back(outputTypes.size())))
    if (llvm::Error error = Array::create(getArrayElement(type), shape)
                                .moveInto(outputs.emplace_back()))
      return error;
  return outputs;
}

std::vector<Array> Entry::unpack(std::vector<Array> outputs) const {
  std::vector<Array> arrays;
  for (const Result &result : results) {
    Array &array = arrays.emplace_back(std::move(outputs[result.output]));
    if (!result.isPacked)
      continue;
    array.element = getArrayElement(result.type);
    array.shape.assign(
        ArrayRef(reinterpret_cast<const int64_t *>(
                     outputs[result.output + 1].data->getBufferStart()),
                 result.type.getRank()));
  }
  return arrays;
}

bool Entry::dependsOnData() const {
  return results.size() != outputTypes.size() ||
         llvm::any_of(openDims, std::mem_fn(&OpenDim::isCapacity));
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

RankedTensorType exg::getDeclaredType(Type type, DictionaryAttr attributes) {
  auto shaped = cast<ShapedType>(type);
  Type element = shaped.getElementType();
  if (attributes && attributes.contains(ExgDialect::kComplexAttrName))
    return RankedTensorType::get(shaped.getShape().drop_back(),
                                 ComplexType::get(element));
  if (element.isInteger() && attributes &&
      attributes.contains(ExgDialect::kUnsignedAttrName))
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  return RankedTensorType::get(shaped.getShape(), element);
}

RankedTensorType exg::getStoredType(RankedTensorType declared) {
  return isa<ComplexType>(declared.getElementType()) ? getPairsType(declared)
                                                     : declared;
}

int64_t exg::getStoredRank(RankedTensorType declared) {
  return declared.getRank() +
         (isa<ComplexType>(declared.getElementType()) ? 1 : 0);
}

LogicalResult exg::checkSelfContained(ModuleOp module) {
  for (GraphOp graph : module.getOps<GraphOp>())
    if (graph.isExternal() && !graph.symbolKnownUseEmpty(module))
      return emitError(graph.getLoc())
             << "'" << graph.getName()
             << "' has no body; compile with exg-compile and link it in";
  return success();
}

static void addInput(Entry &entry, BlockArgument input,
                     DictionaryAttr attributes) {
  entry.inputTypes.push_back(getDeclaredType(input.getType(), attributes));
  entry.isDonated.push_back(attributes &&
                            attributes.contains(ExgDialect::kDonatedAttrName));
  entry.inputNames.push_back(getInputName(input).str());
  auto &dims = entry.dims.emplace_back();
  for (auto [dim, size] : llvm::enumerate(entry.inputTypes.back().getShape()))
    dims.push_back(ShapedType::isDynamic(size)
                       ? std::optional(findOpenDim(input, dim).getArgNumber())
                       : std::nullopt);
}

/// Notes the result that the next output holds, unless that is a shape.
static void addResult(Entry &entry, Type type, DictionaryAttr attributes) {
  size_t output = entry.outputTypes.size();
  if (output != 0 && entry.results.back().isPacked &&
      entry.results.back().output + 1 == output)
    return;
  auto packed = attributes
                    ? attributes.getAs<TypeAttr>(ExgDialect::kPackedAttrName)
                    : nullptr;
  entry.results.push_back(
      {getDeclaredType(packed ? packed.getValue() : type, attributes), output,
       packed != nullptr});
}

/// Takes the extent of each `?` from the front of `extents`.
static void addOutput(Entry &entry, Type type, DictionaryAttr attributes,
                      ArrayRef<Extent> &extents) {
  addResult(entry, type, attributes);
  // A packed output is flat, so it shows no pairs.
  bool holdsPairs =
      entry.results.back().isPacked &&
      isa<ComplexType>(entry.results.back().type.getElementType());
  entry.outputTypes.push_back(
      getDeclaredType(type, holdsPairs ? nullptr : attributes));
  auto name = attributes
                  ? attributes.getAs<StringAttr>(ExgDialect::kNameAttrName)
                  : nullptr;
  entry.outputNames.push_back(name ? name.str() : "");
  auto &dims = entry.dims.emplace_back();
  SmallVector<int64_t> most(entry.outputTypes.back().getShape());
  for (int64_t &size : most) {
    const Extent::Atom *atom = nullptr;
    if (ShapedType::isDynamic(size)) {
      atom = extents.front().getAtom();
      size =
          findGreatest(extents.consume_front()).value_or(ShapedType::kDynamic);
      size = ShapedType::isDynamic(size) ? size : std::max<int64_t>(size, 0);
    }
    bool isDim = atom && atom->leaf.value && getOpenDim(atom->leaf.value);
    dims.push_back(
        isDim ? std::optional(
                    cast<BlockArgument>(atom->leaf.value).getArgNumber())
              : std::nullopt);
  }
  RankedTensorType largest = entry.outputTypes.back().clone(most);
  entry.mostOutputBytes.push_back(hasByteSize(largest)
                                      ? std::optional(getByteSize(largest))
                                      : std::nullopt);
}

/// Returns what the sizes graph of `entry` gives, in the terms of `entry`.
static Extents findOutputExtents(GraphOp entry) {
  GraphOp sizes = getSizesGraph(entry);
  if (!sizes)
    return {};
  return llvm::map_to_vector(
      sizes.getBody()->getTerminator()->getOperands(), [&](Value result) {
        return findExtent(result).substitute([&](Extent::Leaf leaf) {
          auto dim = dyn_cast<BlockArgument>(leaf.value);
          return Extent::of(
              dim ? Extent::Leaf{entry.getArgument(dim.getArgNumber())} : leaf);
        });
      });
}

static Entry readEntry(GraphOp graph) {
  Entry entry;
  entry.name = graph.getName();
  entry.arenaBytes =
      hasOpenArena(graph) ? std::nullopt : std::optional(getArenaBytes(graph));
  Extents all = findOutputExtents(graph);
  ArrayRef<Extent> extents = all;
  for (BlockArgument argument : graph.getArguments()) {
    DictionaryAttr attributes = graph.getArgAttrDict(argument.getArgNumber());
    if (OpenDimAttr dim = getOpenDim(argument))
      entry.openDims.push_back(
          {dim.getName().str(), dim.getBound(), dim.getCapacity()});
    else if (attributes && attributes.contains(ExgDialect::kOutputAttrName))
      addOutput(entry, argument.getType(), attributes, extents);
    else
      addInput(entry, argument, attributes);
  }
  for (auto [position, type] : llvm::enumerate(graph.getResultTypes()))
    addOutput(entry, type, graph.getResultAttrDict(position), extents);
  entry.type = FunctionType::get(
      graph.getContext(), llvm::to_vector_of<Type>(entry.inputTypes),
      llvm::to_vector_of<Type>(
          llvm::map_range(entry.results, std::mem_fn(&Result::type))));
  return entry;
}

std::vector<Entry> exg::readEntries(ModuleOp module,
                                    const PipelineOptions &selected) {
  std::vector<Entry> entries;
  for (const std::string &name : selected.entries)
    entries.push_back(readEntry(module.lookupSymbol<GraphOp>(name)));
  return entries;
}

void Variable::forEachRun(
    int64_t slot, function_ref<void(int64_t, int64_t, int64_t)> visit) const {
  if (!ring)
    return visit(offset, 0, getByteSize(type));
  ring->layout.forEachRun(ring->store, slot,
                          [&](int64_t inStore, int64_t inValue, int64_t bytes) {
                            visit(offset + inStore, inValue, bytes);
                          });
}

/// Gives each ring the type of its value, and takes its slot from the list.
static void hideRings(std::vector<Variable> &variables) {
  llvm::StringMap<Variable::Ring *> ringsBySlot;
  for (Variable &variable : variables) {
    if (!variable.ring)
      continue;
    const RingLayout &layout = variable.ring->layout;
    SmallVector<int64_t> shape(variable.type.getShape());
    shape[layout.axis] = layout.rows;
    variable.type = variable.type.clone(shape);
    ringsBySlot[layout.slot] = &*variable.ring;
  }
  for (const Variable &variable : variables)
    if (Variable::Ring *ring = ringsBySlot.lookup(variable.name))
      ring->slotOffset = variable.offset;
  llvm::erase_if(variables, [&](const Variable &variable) {
    return ringsBySlot.contains(variable.name);
  });
}

std::vector<Variable> exg::readVariables(ModuleOp module) {
  std::vector<Variable> variables;
  auto add = [&](auto op, int64_t offset) {
    variables.push_back({op.getName().str(),
                         getDeclaredType(op.getType(), op->getAttrDictionary()),
                         offset,
                         {}});
    if (auto dims = cast_if_present<DictionaryAttr>(
            op->getAttr(ExgDialect::kLengthsAttrName)))
      for (NamedAttribute dim : dims)
        variables.back().lengthsOf.emplace_back(
            dim.getName().str(), cast<IntegerAttr>(dim.getValue()).getInt());
    if (std::optional<RingLayout> ring = RingLayout::find(op))
      variables.back().ring = {*ring, op.getType(), 0};
  };
  for (VariableOp variable : module.getOps<VariableOp>())
    add(variable, 0);
  for (auto [global, offset] :
       Storage(module, Storage::Kind::Variables).offsets)
    add(global, offset);
  hideRings(variables);
  return variables;
}

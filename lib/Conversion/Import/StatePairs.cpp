//===- StatePairs.cpp - The inputs and outputs that are state -------------===//

#include "Conversion/Import/StatePairs.h"

#include "IR/OpenDims.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
class PairReader {
public:
  explicit PairReader(GraphOp entry);

  LogicalResult read(StringRef text);

  std::vector<StatePair> pairs;

private:
  LogicalResult add(StringRef text, size_t input, StringRef outputKey);

  GraphOp entry;
  ArrayRef<BlockArgument> inputs;
  SmallVector<StringRef> inputNames, outputNames;
};
} // namespace

PairReader::PairReader(GraphOp entry)
    : entry(entry), inputs(getInputs(entry)),
      inputNames(llvm::map_to_vector(inputs, getInputName)) {
  for (unsigned position : llvm::seq(entry.getNumResults())) {
    auto name = entry.getResultAttrOfType<StringAttr>(
        position, ExgDialect::kNameAttrName);
    outputNames.push_back(name ? name.getValue() : "");
  }
}

static std::optional<size_t> findKey(ArrayRef<StringRef> names, StringRef key) {
  size_t position = llvm::find(names, key) - names.begin();
  if (key.empty() ||
      (position == names.size() &&
       (key.getAsInteger(10, position) || position >= names.size())))
    return std::nullopt;
  return position;
}

static std::string listKeys(ArrayRef<StringRef> names) {
  constexpr size_t kMaxListed = 6;
  SmallVector<std::string> keys;
  for (auto [position, name] : llvm::enumerate(names.take_front(kMaxListed)))
    keys.push_back(name.empty() ? std::to_string(position) : name.str());
  if (names.size() > kMaxListed)
    keys.emplace_back("...");
  return keys.empty() ? "none" : llvm::join(keys, ", ");
}

LogicalResult PairReader::add(StringRef text, size_t input,
                              StringRef outputKey) {
  std::optional<size_t> output = findKey(outputNames, outputKey);
  if (!output)
    return emitError(entry.getLoc())
           << "the state '" << text << "' needs the output '" << outputKey
           << "', but the outputs are: " << listKeys(outputNames);
  for (const StatePair &other : pairs)
    if (other.input == inputs[input] || other.output == *output)
      return emitError(entry.getLoc())
             << "the state '" << text << "' takes an "
             << (other.output == *output ? "output" : "input")
             << " that belongs to the state '" << other.name << "'";
  pairs.push_back({inputs[input], static_cast<unsigned>(*output),
                   inputNames[input].empty() ? "input" + std::to_string(input)
                                             : inputNames[input].str()});
  return success();
}

LogicalResult PairReader::read(StringRef text) {
  size_t before = pairs.size();
  // A name may hold colons itself.
  for (size_t colon = text.find(':');
       colon != StringRef::npos && pairs.size() == before;
       colon = text.find(':', colon + 1)) {
    StringRef from = text.take_front(colon), to = text.drop_front(colon + 1);
    if (std::optional<size_t> input = findKey(inputNames, from))
      return add(text, *input, to);
    if (!from.contains('*') || !to.contains('*'))
      continue;
    auto [prefix, suffix] = from.split('*');
    auto [outputPrefix, outputSuffix] = to.split('*');
    for (auto [input, name] : llvm::enumerate(inputNames))
      if (StringRef middle = name;
          middle.consume_front(prefix) && middle.consume_back(suffix) &&
          failed(
              add(text, input, (outputPrefix + middle + outputSuffix).str())))
        return failure();
  }
  if (pairs.size() != before)
    return success();
  return emitError(entry.getLoc())
         << "the state '" << text
         << "' matches no input; write INPUT:OUTPUT, with a '*' in both or in "
            "neither. The inputs are: "
         << listKeys(inputNames);
}

FailureOr<std::vector<StatePair>>
StatePair::parse(GraphOp entry, ArrayRef<std::string> texts) {
  PairReader reader(entry);
  for (StringRef text : texts)
    if (failed(reader.read(text)))
      return failure();
  return std::move(reader.pairs);
}

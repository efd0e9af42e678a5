//===- Inputs.cpp - The arrays in the files that a user names -------------===//

#include "Driver/Inputs.h"

#include "Driver/Npy.h"
#include "Driver/Zip.h"
#include "Support/InputFiles.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;
using llvm::Error;

/// Returns N if `name` is the "arr_N" that NumPy gives an array without one.
static std::optional<size_t> parsePlace(StringRef name) {
  size_t place = 0;
  if (!name.consume_front("arr_") || name.getAsInteger(10, place))
    return std::nullopt;
  return place;
}

static Error readArchive(StringRef contents, MLIRContext *context,
                         std::vector<Input> &inputs) {
  size_t first = inputs.size();
  auto add = [&](StringRef name, StringRef bytes) -> Error {
    Input &input = inputs.emplace_back();
    if (Error error = parseNpy(bytes, context).moveInto(input.array))
      return llvm::createFileError(name, std::move(error));
    name.consume_back(".npy");
    input.name = name;
    return Error::success();
  };
  if (Error error = readZip(contents, add))
    return error;

  auto added = MutableArrayRef(inputs).drop_front(first);
  auto getPlace = [](const Input &input) { return parsePlace(input.name); };
  if (!llvm::all_of(added, getPlace))
    return Error::success();
  llvm::stable_sort(added, [&](const Input &a, const Input &b) {
    return getPlace(a) < getPlace(b);
  });
  for (Input &input : added)
    input.name.clear();
  return Error::success();
}

llvm::Expected<std::vector<Input>> exg::readInputs(ArrayRef<std::string> paths,
                                                   MLIRContext *context) {
  std::vector<Input> inputs;
  for (const std::string &path : paths) {
    auto file = readFile(path);
    if (!file)
      return file.takeError();
    StringRef contents = (*file)->getBuffer();
    if (Error error = isZip(contents)
                          ? readArchive(contents, context, inputs)
                          : parseNpy(contents, context)
                                .moveInto(inputs.emplace_back().array))
      return llvm::createFileError(path, std::move(error));
  }
  return inputs;
}

llvm::Expected<std::vector<Array>> exg::orderInputs(std::vector<Input> inputs,
                                                    ArrayRef<Entry> entries) {
  SmallVector<StringRef> names;
  for (const Entry &entry : entries)
    llvm::append_range(names, entry.inputNames);
  // A wrong number of inputs is reported with the call.
  bool goByName =
      names.size() == inputs.size() && !llvm::is_contained(names, "");

  std::vector<Array> arrays(inputs.size());
  for (Input &input : inputs) {
    if (!goByName || input.name.empty())
      continue;
    auto places = llvm::seq(names.size());
    auto place = llvm::find_if(places, [&](size_t at) {
      return names[at] == input.name && !arrays[at].element;
    });
    if (place == places.end())
      return llvm::createStringError(
          "the array '" + input.name +
          "' is given twice, or is none of the inputs '" +
          llvm::join(names, "', '") + "'");
    arrays[*place] = std::exchange(input.array, {});
  }
  auto vacant = arrays.begin();
  for (Input &input : inputs) {
    if (!input.array.element)
      continue;
    vacant = std::find_if(vacant, arrays.end(),
                          [](const Array &array) { return !array.element; });
    *vacant = std::move(input.array);
  }
  return arrays;
}

//===- Header.cpp - The C header of a library -----------------------------===//

#include "Execution/Library/Header.h"

#include "CodeGen/Lowering/Symbols.h"
#include "Execution/Library/Init.h"
#include "IR/Sizes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::exg;
using llvm::formatv;

static constexpr StringLiteral kAbiHeader =
#include "ABI.h.inc"
    ;
static constexpr StringLiteral kDeviceHeader =
#include "Device.h.inc"
    ;
static constexpr StringLiteral kThreadPoolHeader =
#include "ThreadPool.h.inc"
    ;

/// Its guard keeps it from clashing with another copy.
static void inlineHeader(raw_ostream &os, StringRef header) {
  for (StringRef line :
       llvm::split(header.substr(header.find("#ifndef")), '\n'))
    if (!line.starts_with("#include \""))
      os << line << '\n';
}

/// Half floats, which C lacks, are passed as their bits, and complex numbers as
/// their parts.
static std::string getCType(Type element) {
  element = getPartType(element);
  if (element.isF32() || element.isF64())
    return element.isF32() ? "float" : "double";
  bool isUnsigned =
      element.isFloat() || element.isUnsignedInteger() || element.isInteger(1);
  return formatv("{0}int{1}_t", isUnsigned ? "u" : "",
                 8 * getElementBytes(element));
}

static void beginFunction(raw_ostream &os, StringRef name) {
  os << formatv("ExgStatus {0}(\n", name)
     << "    ExgContext *context, void *arena, void *variables, const void "
        "*constants";
}

static void declareArray(raw_ostream &os, StringRef name, Type element,
                         StringRef shape, bool isWritten) {
  os << formatv(",\n    {0}{1} *{2} /* {3}{4} */", isWritten ? "" : "const ",
                getCType(element), name, shape, element);
}

namespace {
/// The parameters and members that are named after a model's own words. A
/// prefix keeps each from being a keyword or a macro.
class LocalNames {
public:
  std::string get(StringRef prefix, StringRef word) {
    return names.get("exg_" + prefix + "_" + word).drop_front().str();
  }
  /// What has no name is named after its place.
  std::string getArray(StringRef role, StringRef word, size_t position) {
    return word.empty()
               ? (role + "put" + Twine(position)).str()
               : get(role, word.str() +
                               std::string(uses[(role + word).str()]++, '_'));
  }

private:
  Names names{""};
  llvm::StringMap<size_t> uses;
};

class EntryDeclarer {
public:
  EntryDeclarer(raw_ostream &os, const Entry &entry, Names &names);

  void declare();

private:
  void declareBounds();
  void declareSizes();
  void declareDims();
  void declarePacking();

  raw_ostream &os;
  const Entry &entry;
  Names &names;
  SmallVector<std::string> dims, arrays;
};
} // namespace

EntryDeclarer::EntryDeclarer(raw_ostream &os, const Entry &entry, Names &names)
    : os(os), entry(entry), names(names) {
  LocalNames local;
  for (const OpenDim &dim : entry.openDims)
    dims.push_back(local.get(dim.isCapacity ? "capacity" : "dim", dim.name));
  for (auto [position, name] : llvm::enumerate(entry.inputNames))
    arrays.push_back(local.getArray("in", name, position));
  for (auto [position, result] : llvm::enumerate(entry.results)) {
    StringRef name = entry.outputNames[result.output];
    arrays.push_back(local.getArray("out", name, position));
    if (result.isPacked)
      arrays.push_back("shape_of_" + arrays.back());
  }
}

void EntryDeclarer::declareBounds() {
  auto define = [&](const Twine &what, std::optional<int64_t> value) {
    if (value)
      os << formatv("#define {0} {1}\n",
                    names.getMacro("exg_max_" + entry.name + "_" + what),
                    *value);
  };
  for (auto [dim, name] : llvm::zip_equal(entry.openDims, dims))
    define(name, dim.bound);
  for (auto [bytes, name] :
       llvm::zip_equal(entry.mostOutputBytes,
                       ArrayRef(arrays).drop_front(entry.inputTypes.size())))
    define(name + "_bytes", bytes);
}

void EntryDeclarer::declareDims() {
  for (StringRef dim : dims)
    os << ",\n    int64_t " << dim;
}

void EntryDeclarer::declareSizes() {
  StringRef type = names.get(kSizesPrefix + entry.name + "_t");
  os << "\n/* What a call with these extents needs, or why it would be "
        "refused. */\n"
     << "typedef struct {\n  int64_t arena_bytes;\n";
  for (const Result &result : entry.results) {
    StringRef name = arrays[entry.inputTypes.size() + result.output];
    if (result.isPacked)
      os << formatv("  int64_t {0}_elements;\n  int64_t {0}_rank;\n", name);
    else if (int64_t rank = getStoredType(result.type).getRank())
      os << formatv("  int64_t {0}_shape[{1}];\n", name, rank);
  }
  os << "} " << type << ";\nExgStatus " << names.get(kSizesPrefix + entry.name)
     << "(\n    ExgContext *context";
  declareDims();
  os << ",\n    " << type << " *sizes);\n\n";
}

void EntryDeclarer::declarePacking() {
  for (const Result &result : entry.results)
    if (const std::string *name =
            &arrays[entry.inputTypes.size() + result.output];
        result.isPacked)
      os << formatv("/* {0} starts with a {1}, whose sizes {2} gets. */\n",
                    name[0], result.type, name[1]);
}

void EntryDeclarer::declare() {
  os << '\n';
  if (entry.arenaBytes)
    os << formatv("#define {0} {1}\n",
                  names.getMacro(kArenaBytesPrefix + entry.name),
                  *entry.arenaBytes)
       << formatv("extern const int64_t {0};\n",
                  names.get(kArenaBytesPrefix + entry.name));
  if (!dims.empty() || entry.dependsOnData())
    declareBounds();
  if (!dims.empty())
    declareSizes();
  declarePacking();
  beginFunction(os, names.get(kEntryPrefix + entry.name));
  declareDims();
  for (auto [position, type] :
       llvm::enumerate(llvm::concat<const RankedTensorType>(
           entry.inputTypes, entry.outputTypes))) {
    std::string shape;
    for (auto [size, dim] :
         llvm::zip_equal(type.getShape(), entry.dims[position]))
      shape +=
          dim ? dims[*dim] + " x "
          : ShapedType::isDynamic(size)
              ? "? x "
              : std::to_string(size) + (type.hasStaticShape() ? "x" : " x ");
    declareArray(os, arrays[position], type.getElementType(), shape,
                 position >= entry.inputTypes.size() ||
                     entry.isDonated[position]);
  }
  os << ");\n";
}

/// A value is passed in the registers of its type, so its bits will not do.
static std::string getScalarCType(Type type) {
  if (type.isF16() || type.isBF16())
    return type.isF16() ? "_Float16" : "__bf16";
  return getCType(type);
}

static void declareExternal(raw_ostream &os, const External &external,
                            Names &names) {
  os << "\n/* The code calls this, so you must define it. */\n";
  beginFunction(os, names.get(kSubgraphPrefix + external.name));
  for (auto [position, type, isWritten] :
       llvm::enumerate(external.type.getInputs(), external.isWritten)) {
    if (auto array = dyn_cast<ShapedType>(type))
      declareArray(
          os, "argument" + std::to_string(position), array.getElementType(),
          llvm::join(llvm::map_range(array.getShape(),
                                     [](int64_t size) {
                                       return std::to_string(size) + "x";
                                     }),
                     ""),
          isWritten);
    else
      os << formatv(",\n    {0} argument{1}", getScalarCType(type), position);
  }
  for (auto [position, type] : llvm::enumerate(external.type.getResults()))
    os << formatv(",\n    {0} *result{1}", getCType(type), position);
  os << ");\n";
}

static void declareStorage(raw_ostream &os, const Compilation &compilation,
                           Names &names, std::optional<uint32_t> checksum) {
  auto define = [&](StringRef name, int64_t value) {
    os << formatv("#define {0} {1}\n", names.getMacro(name), value);
  };
  os << "/* The alignment of the arena, the variables and the constants. */\n";
  define("exg_alignment", kStorageAlignment);
  if (compilation.threads > 1) {
    os << "/* The most tasks that a call gives the context's parallel-for. "
          "*/\n";
    define("exg_threads", compilation.threads);
  }
  for (auto [name, bytes] :
       {std::pair(kVariablesBytesName, compilation.getVariableBytes()),
        std::pair(kConstantsBytesName, compilation.getConstantBytes())}) {
    define(name, bytes);
    os << formatv("extern const int64_t {0};\n", names.get(name));
  }
  os << formatv("extern const char {0}[];\n", names.get(kInitialVariablesName));
  if (checksum)
    define("exg_constants_crc32", *checksum);
  else
    os << formatv("extern const char {0}[];\n", names.get(kConstantsName));
  if (compilation.target != Target::Cpu)
    os << formatv("extern const ExgDeviceCode {0};\n",
                  names.get(kDeviceCodeName));
}

static void defineTruncation(raw_ostream &os, const Compilation &compilation,
                             Names &names) {
  auto lengths = llvm::filter_to_vector<0>(
      compilation.variables,
      [](const Variable &variable) { return !variable.lengthsOf.empty(); });
  // The variables of a GPU are out of the host's reach.
  if (lengths.empty() || compilation.target != Target::Cpu)
    return;
  os << "\n/* Cuts the variables that grow back to at most this length. */\n"
     << formatv("static inline void {0}(void *variables, int64_t length) {{\n",
                names.get("exg_truncate"))
     << "  int64_t *lengths = (int64_t *)variables;\n";
  for (const Variable &variable : lengths) {
    size_t first = variable.offset / sizeof(int64_t);
    os << formatv("  for (int64_t i = {0}; i < {1}; ++i)\n", first,
                  first + variable.lengthsOf.size())
       << "    lengths[i] = lengths[i] < length ? lengths[i] : length;\n";
  }
  os << "}\n";
}

void exg::writeHeader(raw_ostream &os, const Compilation &compilation,
                      Names &names, std::optional<uint32_t> checksum) {
  os << kHeaderBanner << "\n\n";
  inlineHeader(os, kAbiHeader);
  if (compilation.target != Target::Cpu)
    inlineHeader(os, kDeviceHeader);
  else if (compilation.threads > 1)
    inlineHeader(os, kThreadPoolHeader);

  os << formatv("#ifndef {0}\n#define {0}\n\n", names.getMacro("exg_model_h"))
     << "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  declareStorage(os, compilation, names, checksum);
  os << "\n/* Call this first. It fails on a CPU that lacks an instruction of "
        "the code,\n"
        "   and else gives the variables their initial values. */\n"
     << formatv("ExgStatus {0}(ExgContext *context, void *variables);\n",
                names.get(kInitName));
  defineTruncation(os, compilation, names);
  for (const Entry &entry : compilation.entries)
    EntryDeclarer(os, entry, names).declare();
  for (const External &external : compilation.externals)
    declareExternal(os, external, names);
  os << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

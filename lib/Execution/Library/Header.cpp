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

/// Half floats, which C lacks, are passed as their bits.
static std::string getCType(Type element) {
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

static void declareArray(raw_ostream &os, StringRef role, size_t position,
                         ShapedType type, bool isWritten) {
  Type element = type.getElementType();
  os << formatv(",\n    {0}{1} *{2}{3} /* {4} */", isWritten ? "" : "const ",
                getCType(element), role, position,
                describeType(RankedTensorType::get(type.getShape(), element)));
}

static void declareEntry(raw_ostream &os, const Entry &entry, Names &names) {
  os << formatv("\n#define {0} {1}\n",
                names.getMacro(kArenaBytesPrefix + entry.name),
                entry.arenaBytes)
     << formatv("extern const int64_t {0};\n",
                names.get(kArenaBytesPrefix + entry.name));
  beginFunction(os, names.get(kEntryPrefix + entry.name));
  for (auto [position, type, isDonated] :
       llvm::enumerate(entry.inputTypes, entry.isDonated))
    declareArray(os, "input", position, type, isDonated);
  for (auto [position, type] : llvm::enumerate(entry.outputTypes))
    declareArray(os, "output", position, type, /*isWritten=*/true);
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
      declareArray(os, "argument", position, array, isWritten);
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
  for (const Entry &entry : compilation.entries)
    declareEntry(os, entry, names);
  for (const External &external : compilation.externals)
    declareExternal(os, external, names);
  os << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

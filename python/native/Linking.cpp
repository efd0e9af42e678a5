//===- Linking.cpp - One module as a subgraph of another ------------------===//

#include "Bindings.h"
#include "Conversion/Import/Entries.h"
#include "Conversion/Import/Steps.h"
#include "Execution/Program/Entry.h"
#include "IR/OpenDims.h"
#include "exg/IR/Ops.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include <nanobind/stl/string.h>

using namespace mlir;
using namespace mlir::exg;

using namespace mlir::exg::python;

/// Returns an entry point that takes and gives only tensors of known rank.
static FailureOr<FunctionOpInterface> findCallable(ModuleOp module,
                                                   StringRef name) {
  FailureOr<FunctionOpInterface> entry = findEntry(module, name);
  if (failed(entry))
    return failure();
  for (Type type : llvm::concat<const Type>(entry->getArgumentTypes(),
                                            entry->getResultTypes()))
    if (!isa<RankedTensorType>(type) ||
        !getElementTypeOrSelf(type).isIntOrFloat())
      return emitError(entry->getLoc())
             << "a module that is called must take and give tensors of known "
                "rank, of integers or floats, not "
             << type;
  return entry;
}

static nb::tuple getSignature(Module &module, const std::string &name) {
  FailureOr<FunctionOpInterface> entry = failure();
  SmallVector<RankedTensorType> inputTypes, resultTypes;
  module.session->perform([&] {
    entry = findCallable(*module.op(), name);
    if (failed(entry))
      return failure();
    for (auto [position, type] : llvm::enumerate(entry->getArgumentTypes()))
      inputTypes.push_back(
          getDeclaredType(type, entry->getArgAttrDict(position)));
    for (auto [position, type] : llvm::enumerate(entry->getResultTypes()))
      resultTypes.push_back(
          getDeclaredType(type, entry->getResultAttrDict(position)));
    return success();
  });
  nb::list names, inputs, results;
  for (BlockArgument input : entry->getArguments()) {
    unsigned position = input.getArgNumber();
    names.append(toText(getInputName(input)));
    inputs.append(describe(inputTypes[position], [&](size_t dim) {
      StringRef named = getDimName(*entry, position, dim);
      return named.empty() ? "?" : named;
    }));
  }
  for (RankedTensorType type : resultTypes)
    results.append(describe(type, [](size_t) { return "?"; }));
  return nb::make_tuple(names, inputs, results);
}

/// Makes `entry` the subgraph `symbol`, and the other symbols `symbol.NAME`.
static LogicalResult renameAll(FunctionOpInterface entry, StringRef symbol) {
  entry.removeArgAttrsAttr();
  entry.removeResAttrsAttr();
  auto module = cast<ModuleOp>(entry->getParentOp());
  SymbolTable symbols(module);
  // Longer names go first, since a shorter one may get theirs.
  auto others =
      llvm::filter_to_vector(module.getOps<SymbolOpInterface>(),
                             [&](Operation *op) { return op != entry; });
  llvm::stable_sort(others, [](SymbolOpInterface a, SymbolOpInterface b) {
    return a.getName().size() > b.getName().size();
  });
  for (SymbolOpInterface op : others) {
    if (isa<FunctionOpInterface>(*op))
      op.setPrivate();
    if (failed(symbols.rename(op, (symbol + "." + op.getName()).str())))
      return op.emitError("cannot be renamed for the module that calls it");
  }
  entry.setPrivate();
  return symbols.rename(entry, symbol);
}

static void linkIn(Module &module, Module &other, const std::string &name,
                   const std::string &symbol) {
  // The two have contexts of their own.
  std::string bytecode;
  other.session->perform([&] {
    llvm::raw_string_ostream os(bytecode);
    return writeBytecodeToFile(*other.op(), os);
  });
  module.session->perform([&] {
    module.session->context->loadDialect<tensor::TensorDialect>();
    OwningOpRef<ModuleOp> copy =
        parseSourceString<ModuleOp>(bytecode, module.session->context.get());
    if (!copy || failed(importVariables(*copy)) ||
        failed(importFunctions(*copy)))
      return failure();
    removeSignedness(*copy);
    FailureOr<FunctionOpInterface> entry = findCallable(*copy, name);
    Operation *declaration = module.op()->lookupSymbol(symbol);
    if (failed(entry) || !declaration || failed(renameAll(*entry, symbol)))
      return failure();
    module.op()->getBody()->getOperations().splice(
        declaration->getIterator(), (*entry)->getBlock()->getOperations());
    declaration->erase();
    return verify(*module.op());
  });
}

void python::bindLinking(nb::class_<Module> &module) {
  using namespace nb::literals;
  module.def("signature", getSignature, "entry"_a)
      .def("link", linkIn, "other"_a, "entry"_a, "symbol"_a);
}

//===- Entries.cpp - The entry points of a module -------------------------===//

#include "Conversion/Import/Entries.h"

#include "IR/OpenDims.h"
#include "IR/Remedies.h"
#include "IR/Sizes.h"
#include "Transforms/TensorBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

ModuleOp exg::skipWrappers(ModuleOp module) {
  while (llvm::hasSingleElement(*module.getBody()) &&
         isa<ModuleOp>(module.getBody()->front()))
    module = cast<ModuleOp>(module.getBody()->front());
  return module;
}

FailureOr<FunctionOpInterface> exg::findEntry(ModuleOp module, StringRef name) {
  module = skipWrappers(module);
  SmallVector<FunctionOpInterface> entries;
  for (auto function : module.getOps<FunctionOpInterface>()) {
    if (!function.isPublic())
      continue;
    if (function.getName() == (name.empty() ? "main" : name))
      return function;
    entries.push_back(function);
  }
  if (name.empty() && entries.size() == 1)
    return entries.front();

  InFlightDiagnostic diag = emitError(module.getLoc());
  if (entries.empty() && !module.getOps<ModuleOp>().empty())
    return diag << "the functions are in several nested modules; move them to "
                   "the top level";
  if (entries.empty())
    return diag << "the module has no entry point: no public function or graph";
  if (name.empty())
    diag << "the module has several entry points and none is 'main'";
  else
    diag << "the module has no entry point '" << name << "'";
  nameOption(diag << "; give ", "entry", "--entry");
  diag << " one of: ";
  llvm::interleaveComma(entries, diag, [&](FunctionOpInterface entry) {
    diag << entry.getName();
  });
  return diag;
}

static SmallVector<Type> box(ArrayRef<Type> types) {
  return llvm::map_to_vector(types, [](Type type) -> Type {
    return getPartType(type).isIntOrIndexOrFloat()
               ? RankedTensorType::get({}, type)
               : type;
  });
}

/// Callers hold an `i48` in 64 bits, and read them all.
static Type fillStorage(Type type) {
  auto tensor = cast<TensorType>(type);
  Type element = tensor.getElementType();
  if (!element.isInteger() || element.isInteger(1))
    return type;
  return tensor.clone(
      IntegerType::get(type.getContext(), 8 * getElementBytes(element)));
}

static Value buildResult(OpBuilder &builder, Location loc, Value value,
                         TensorType type, bool isUnsigned) {
  if (!isa<TensorType>(value.getType()))
    value = tensor::FromElementsOp::create(builder, loc,
                                           type.clone(value.getType()), value);
  if (value.getType() == type)
    return value;
  if (isUnsigned)
    return arith::ExtUIOp::create(builder, loc, type, value);
  return arith::ExtSIOp::create(builder, loc, type, value);
}

/// Makes `graph` a subgraph, called by a new entry point of type `type`.
static void wrap(GraphOp graph, FunctionType type, SymbolTable &symbols) {
  Location loc = graph.getLoc();
  StringAttr name = graph.getSymNameAttr();
  (void)symbols.renameToUnique(graph, {&symbols});
  graph.setPrivate();

  OpBuilder builder(graph);
  auto entry = GraphOp::create(builder, loc, name, type);
  entry.setArgAttrsAttr(graph.getArgAttrsAttr());
  entry.setResAttrsAttr(graph.getResAttrsAttr());
  symbols.insert(entry);
  builder.setInsertionPointToStart(entry.addEntryBlock());
  for (auto [own, inner] :
       llvm::zip_equal(entry.getArguments(), graph.getArguments()))
    own.setLoc(inner.getLoc());

  SmallVector<Value> arguments(entry.getArguments());
  for (auto [value, wanted] : llvm::zip(arguments, graph.getArgumentTypes()))
    if (value.getType() != wanted)
      value = buildFirstElement(builder, loc, value);
  SmallVector<Value> results(CallOp::create(builder, loc,
                                            graph.getResultTypes(),
                                            graph.getName(), arguments)
                                 .getResults());
  for (auto [position, value, wanted] :
       llvm::enumerate(results, type.getResults()))
    value =
        buildResult(builder, loc, value, cast<TensorType>(wanted),
                    entry.getResultAttr(
                        position, ExgDialect::kUnsignedAttrName) != nullptr);
  ReturnOp::create(builder, loc, results);
}

LogicalResult exg::adaptEntriesToArrays(ModuleOp module) {
  SymbolTable symbols(module);
  for (GraphOp graph : module.getOps<GraphOp>()) {
    if (!graph.isPublic() || !getOpenDims(graph).empty())
      continue;
    auto type =
        FunctionType::get(module.getContext(), box(graph.getArgumentTypes()),
                          box(graph.getResultTypes()));
    for (Type boxed :
         llvm::concat<const Type>(type.getInputs(), type.getResults()))
      if (!isa<TensorType>(boxed) || !canHaveByteSize(cast<TensorType>(boxed)))
        return emitError(graph.getLoc())
               << "an entry point cannot take or return " << boxed;
    type = type.clone(type.getInputs(),
                      llvm::map_to_vector(type.getResults(), fillStorage));
    if (type != graph.getFunctionType())
      wrap(graph, type, symbols);
  }
  return success();
}

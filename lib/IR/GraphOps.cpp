//===- GraphOps.cpp - Graphs and calls ------------------------------------===//

#include "IR/Signatures.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::exg;

ParseResult GraphOp::parse(OpAsmParser &parser, OperationState &result) {
  auto buildType = [](Builder &builder, ArrayRef<Type> arguments,
                      ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(arguments, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, result, /*allowVariadic=*/false,
      getFunctionTypeAttrName(result.name), buildType,
      getArgAttrsAttrName(result.name), getResAttrsAttrName(result.name));
}

void GraphOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult GraphOp::verify() {
  if (getSymName().empty()) // (C1)
    return emitOpError("must have a name");
  return success();
}

LogicalResult GraphOp::verifyRegions() {
  if (isExternal())
    return success();
  if (!isa<ReturnOp>(getBody()->back()))
    return emitOpError("must end in 'exg.return'");
  // (C1) of exg.arena, checked here to visit the body once.
  llvm::SmallDenseMap<Attribute, ArenaOp> arenas;
  for (ArenaOp arena : getBody()->getOps<ArenaOp>()) {
    auto [first, isFirst] =
        arenas.try_emplace(arena.getMemorySpaceAttr(), arena);
    if (isFirst)
      continue;
    InFlightDiagnostic diag = arena.emitOpError("is the graph's second");
    diag.attachNote(first->second.getLoc()) << "the first is here";
    return diag;
  }
  return success();
}

void GraphOp::updateTypeFromBody() {
  setFunctionType(
      FunctionType::get(getContext(), getBody()->getArgumentTypes(),
                        getBody()->getTerminator()->getOperandTypes()));
}

LogicalResult ReturnOp::verify() {
  return verifyTypesAgree(*this, "value", getOperandTypes(), // (C1)
                          getParentOp().getResultTypes());
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto graph = symbols.lookupNearestSymbolFrom<GraphOp>(*this, getCalleeAttr());
  if (!graph) // (C1)
    return emitOpError() << "calls " << getCalleeAttr()
                         << ", which is not an 'exg.graph'";
  if (failed(verifyTypesAgree(*this, "argument",
                              getArguments().getTypes(), // (C2)
                              graph.getArgumentTypes())))
    return failure();
  return verifyTypesAgree(*this, "result", getResultTypes(), // (C3)
                          graph.getResultTypes());
}

#define GET_OP_CLASSES
#include "exg/IR/GraphOps.cpp.inc"

void ExgDialect::registerGraphOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/GraphOps.cpp.inc"
      >();
}

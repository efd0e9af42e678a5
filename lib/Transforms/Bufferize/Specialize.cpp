//===- Specialize.cpp - Callees that take slices --------------------------===//

#include "Transforms/Bufferize/Specialize.h"

#include "Analysis/Calls.h"
#include "Transforms/Bufferize/Views.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::exg;

using CallSites = SmallVector<Operation *>;

/// Gives `buffer` a new layout, and its views the types that follow.
static void retype(Value buffer, BaseMemRefType type) {
  SmallVector<std::pair<Value, BaseMemRefType>> pending = {{buffer, type}};
  while (!pending.empty()) {
    auto [value, next] = pending.pop_back_val();
    for (Operation *user : value.getUsers())
      if (acceptsAnyLayout(user))
        pending.emplace_back(user->getResult(0), inferViewType(user, next));
      else if (isa<AfterOp>(user) && user->getOperand(0) == value)
        user->getResult(0).setType(next);
    value.setType(next);
  }
}

/// Returns the operand types of `call` without what one callee can vary.
static Type getStrideSignature(Operation *call) {
  return TupleType::get(
      call->getContext(),
      llvm::map_to_vector(call->getOperandTypes(), [](Type type) -> Type {
        auto buffer = dyn_cast<MemRefType>(type);
        return buffer && buffer.hasStaticShape() && buffer.isStrided()
                   ? getOffsetBufferType(type)
                   : type;
      }));
}

/// Makes `function` take what `calls` pass, which all have the same strides.
static void adapt(FunctionOpInterface function, ArrayRef<Operation *> calls) {
  SmallVector<Type> types(function.getArgumentTypes());
  for (size_t position : llvm::seq(types.size())) {
    const auto *slicing = llvm::find_if(calls, [&](Operation *call) {
      return call->getOperand(position).getType() != types[position];
    });
    if (slicing == calls.end())
      continue;
    MemRefType type =
        getOffsetBufferType((*slicing)->getOperand(position).getType());
    types[position] = type;
    retype(function.getArgument(position), type);
    for (Operation *call : calls) {
      OpBuilder builder(call);
      call->setOperand(position,
                       buildCast(builder, call->getOperand(position), type));
    }
  }
  function.setType(function.cloneTypeWith(types, function.getResultTypes()));
}

void exg::specializeLayouts(ModuleOp module,
                            ArrayRef<FunctionOpInterface> calleesFirst) {
  SymbolTable symbols(module);
  DenseMap<StringAttr, llvm::MapVector<Type, CallSites>> callsOf;
  for (FunctionOpInterface original : llvm::reverse(calleesFirst)) {
    auto groups = callsOf[original.getNameAttr()].takeVector();
    SmallVector<FunctionOpInterface> versions = {original};
    while (versions.size() < groups.size()) {
      versions.push_back(cast<FunctionOpInterface>(original->clone()));
      symbols.insert(versions.back(), original->getIterator());
    }
    for (auto [version, group] : llvm::zip(versions, groups)) {
      adapt(version, group.second);
      for (Operation *call : group.second)
        cast<CallOpInterface>(call).setCalleeFromCallable(
            SymbolRefAttr::get(version));
    }
    for (FunctionOpInterface version : versions)
      version.walk([&](Operation *op) {
        if (StringAttr callee = getCalleeName(op))
          callsOf[callee][getStrideSignature(op)].push_back(op);
      });
  }
}

//===- DraftCalls.cpp - Calls and boundaries in a draft -------------------===//
//
// Inside a draft, the buffer of a tensor is dense. Where a signature has
// another layout, an argument is frozen like a slice, and an operand is cast or
// copied.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Shapes.h"
#include "Transforms/Bufferize/Drafter.h"

using namespace mlir;
using namespace mlir::exg;

using Kind = Summary::Argument::Kind;

static Attribute getSpace(Type buffer) {
  return cast<BaseMemRefType>(buffer).getMemorySpace();
}

void Drafter::rewriteArguments() {
  Block &body = function.front();
  boundary.addOutputs(function);
  rewriter.setInsertionPointToStart(&body);
  if (boundary.keepsTensors)
    return adopt(body.getArguments());
  for (auto [argument, declared] :
       llvm::zip_equal(body.getArguments(), boundary.arguments))
    if (declared.isInput())
      rebind(argument,
             [&, argument = argument, type = declared.type]() mutable {
               argument.setType(type);
               return freeze(argument.getLoc(), argument, /*mayChange=*/false);
             });
}

void Drafter::rewriteResults() {
  Operation *terminator = function.front().getTerminator();
  Location loc = terminator->getLoc();
  rewriter.setInsertionPoint(terminator);
  if (boundary.keepsTensors)
    keepTensors(terminator);
  for (auto [operand, declared] :
       llvm::zip(terminator->getOpOperands(), boundary.results)) {
    if (!declared.type)
      continue;
    Value result = bufferOf(operand.get());
    if (declared.holder) {
      operand.set(function.getArgument(*declared.holder));
      copy(loc, result, operand.get(), CopyPurpose::Result);
    } else if (boundary.infersSpaces ||
               getSpace(result.getType()) == getSpace(declared.type)) {
      operand.set(clone(loc, result, CopyPurpose::Result));
    } else {
      operand.set(
          *convert(terminator, result, getDenseBufferType(declared.type)));
    }
    if (Operation *last = terminator->getPrevNode())
      notes.origins.insert_or_assign(last, terminator->getName());
  }
}

/// A private version of the callee can keep the memory spaces of the operands,
/// and can return a buffer whose size only it knows.
FailureOr<StringAttr> Drafter::chooseCallee(CallOpInterface op) {
  const Summary &summary = *context.summaries.lookupCallee(op);
  SmallVector<Type> types;
  for (Value operand : op.getArgOperands())
    types.push_back(
        (isTensor(operand) ? bufferOf(operand) : operand).getType());
  for (auto [position, argument, type] :
       llvm::enumerate(summary.arguments, summary.type.getInputs()))
    if ((argument.kind == Kind::Output && isOpen(type)) ||
        (argument.kind == Kind::Input &&
         getSpace(type) != getSpace(types[position])))
      return context.findVersion(getCalleeName(op), types);
  return getCalleeName(op);
}

FailureOr<SmallVector<Value>> Drafter::buildOperands(CallOpInterface op,
                                                     const Summary &summary) {
  SmallVector<Value> operands(op.getArgOperands());
  for (auto [position, argument, type] :
       llvm::enumerate(summary.arguments, summary.type.getInputs())) {
    if (argument.kind == Kind::Other)
      continue;
    if (argument.kind == Kind::Output && isOpen(type))
      return op.emitOpError() << "must provide an output of " << type
                              << ", whose size it cannot know; leave out "
                                 "buffer-results-to-out-params";
    if (argument.kind == Kind::Output)
      operands.push_back(allocate(op.getLoc(), getDenseBufferType(type)));
    else
      operands[position] = freeze(op.getLoc(), bufferOf(operands[position]),
                                  /*mayChange=*/false);
    if (argument.isModified)
      operands[position] =
          clone(op.getLoc(), operands[position], CopyPurpose::Donation);
    FailureOr<Value> converted =
        convert(op, operands[position], cast<BaseMemRefType>(type));
    if (failed(converted))
      return failure();
    operands[position] = *converted;
  }
  return operands;
}

LogicalResult Drafter::rewriteCall(CallOpInterface op) {
  FailureOr<StringAttr> callee = chooseCallee(op);
  if (failed(callee))
    return failure();
  const Summary &summary = *context.summaries.lookup(*callee);
  FailureOr<SmallVector<Value>> operands = buildOperands(op, summary);
  if (failed(operands))
    return failure();

  Location loc = op.getLoc();
  TypeRange types = summary.type.getResults();
  Operation *call =
      isa<CallOp>(op)
          ? CallOp::create(rewriter, loc, types, *callee, *operands)
                .getOperation()
          : func::CallOp::create(rewriter, loc, *callee, types, *operands);
  call->setDiscardableAttrs(op->getDiscardableAttrDictionary());

  llvm::append_range(*operands, call->getResults());
  IRMapping mapping;
  mapping.map(summary.views->getArguments(), *operands);
  for (Operation &view : *summary.views)
    rewriter.clone(view, mapping);
  SmallVector<Value> results;
  for (auto [result, view] :
       llvm::zip_equal(op->getResults(), summary.results)) {
    Value value = mapping.lookup(view);
    if (isTensor(result)) {
      memref::GlobalOp global = context.globals.findRoot(view);
      value = freeze(loc, value, global && !global.getConstant());
    }
    results.push_back(value);
  }
  return replace(op, results);
}

//===- GraphLowering.cpp - Graphs as functions with the ABI ---------------===//

#include "CodeGen/Lowering/GraphLowering.h"

#include "Analysis/Plan/Arenas.h"
#include "Analysis/Shapes.h"
#include "CodeGen/Lowering/Branches.h"
#include "CodeGen/Lowering/OpenEntries.h"
#include "CodeGen/Lowering/Polls.h"
#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "IR/Locations.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/SubViews.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

Value GraphLowering::reserveWords(unsigned count) {
  auto type = LLVM::LLVMArrayType::get(builder.getI64Type(), count);
  if (!words)
    words = builder.buildStackSlot(type).getDefiningOp<LLVM::AllocaOp>();
  else if (cast<LLVM::LLVMArrayType>(words.getElemType()).getNumElements() <
           count)
    words.setElemType(type);
  return words;
}

void GraphLowering::replaceByAddress(Operation *op, Value base,
                                     int64_t offset) {
  Value address = builder.buildOffset(base, offset);
  Value buffer = op->getResult(0);
  buffer.replaceAllUsesWith(builder.receive(address, buffer.getType()));
  op->erase();
}

//===----------------------------------------------------------------------===//
// Status
//===----------------------------------------------------------------------===//

void GraphLowering::returnUnless(Value condition,
                                 function_ref<Value()> status) {
  Block *before = builder.getBlock();
  Block *after = before->splitBlock(builder.getInsertionPoint());
  Block *leave = builder.createBlock(&function.getBody(), function.end());
  LLVM::ReturnOp::create(builder, status());
  builder.setInsertionPointToEnd(before);
  cf::CondBranchOp::create(builder, condition, after, leave);
  builder.setInsertionPointToStart(after);
}

void GraphLowering::returnUnlessValid(Value status) {
  Value isValid =
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, status,
                           builder.buildInteger(ExgStatusValid, 32));
  returnUnless(isValid, [&] { return status; });
}

void GraphLowering::setFailure(Value message) {
  LLVM::StoreOp::create(
      builder, message,
      builder.buildFieldAddress(function.getArgument(kContext),
                                ContextField::Failure));
}

Value GraphLowering::defineMessage(const Twine &message) {
  return LLVM::AddressOfOp::create(
      builder, defineString(module, "exg_message_" + Twine(numMessages++),
                            message.str()));
}

Value GraphLowering::buildFailure(ExgStatus status, const Twine &message) {
  setFailure(defineMessage(message));
  return builder.buildInteger(status, 32);
}

void GraphLowering::lower(RequireOp op) {
  returnUnless(op.getCondition(), [&] {
    return buildFailure(ExgStatusUnpredictable,
                        describeLocation(op.getLoc()) + ": " + op.getMessage());
  });
  op.erase();
}

Value GraphLowering::refuse(ExgStatus status, StringRef message,
                            ValueRange numbers) {
  setFailure(buildRefusal(builder, message, numbers,
                          function.getArgument(kContext),
                          "exg_message_" + Twine(numMessages++)));
  return builder.buildInteger(status, 32);
}

void GraphLowering::lower(AdmitOp op) {
  returnUnless(op.getCondition(), [&] {
    return refuse(isEntry ? ExgStatusUnpredictable : ExgStatusError,
                  op.getMessage(), op.getNumbers());
  });
  op.erase();
}

void GraphLowering::lower(ExtentOp op) {
  Value count = op.getCount();
  auto test = [&](arith::CmpIPredicate predicate) {
    return arith::CmpIOp::create(builder, predicate, count, op.getBound());
  };
  if (op.getCapacity())
    returnUnless(test(arith::CmpIPredicate::sle), [&] {
      auto setField = [&](ContextField field, Value value) {
        LLVM::StoreOp::create(
            builder, value,
            builder.buildFieldAddress(function.getArgument(kContext), field));
      };
      setField(ContextField::Outgrown, defineMessage(*op.getCapacity()));
      setField(ContextField::Needed, builder.pass(count));
      return refuse(ExgStatusOutgrown, op.describeOutgrown(), op.getOperands());
    });
  returnUnless(test(arith::CmpIPredicate::ule), [&] {
    return refuse(ExgStatusUnpredictable, ExtentOp::kOutside, op.getOperands());
  });
  IRRewriter(op).replaceOp(op, count);
}

/// Refuses a call whose extents do not fit, or that lacks something the entry
/// point needs.
SmallVector<Extents> GraphLowering::checkCaller(GraphOp graph) {
  Value context = function.getArgument(kContext);
  returnUnless(builder.buildIsGiven(context),
               [&] { return builder.buildInteger(ExgStatusError, 32); });

  size_t numDims = getOpenDims(graph).size();
  Extents sizes = {getArenaBytes(graph), globals.variableBytes,
                   globals.constantBytes};
  SmallVector<Extents> shapes;
  if (numDims == 0) {
    shapes = llvm::map_to_vector(graph.getArguments(), findShape);
  } else {
    EntrySizes call(builder, graph, getSizesFunction(graph), context,
                    function.getArguments().slice(kNumLeading, numDims));
    returnUnlessValid(call.status);
    call.read(builder);
    sizes.front() = call.arenaBytes;
    shapes = std::move(call.shapes);
  }
  // An extent is no pointer, and an empty buffer needs none.
  sizes.append(numDims, 0);
  llvm::append_range(sizes, llvm::map_range(shapes, multiplyAll));

  Value isComplete = builder.buildInteger(1, 1);
  for (auto [pointer, size] :
       llvm::zip_equal(function.getArguments().drop_front(), sizes)) {
    if (size == 0)
      continue;
    Value isFine = builder.buildIsGiven(pointer);
    if (!size.getConstant()) {
      Value count = builder.pass(buildExtent(builder, builder.getLoc(), size));
      isFine = LLVM::OrOp::create(
          builder, isFine,
          LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, count,
                               builder.buildInteger(0)));
    }
    isComplete = LLVM::AndOp::create(builder, isComplete, isFine);
  }
  returnUnless(isComplete, [&] {
    return buildFailure(ExgStatusError, "a buffer is null");
  });
  setFailure(LLVM::ZeroOp::create(builder, builder.getPointerType()));
  return shapes;
}

LLVM::LLVMFuncOp GraphLowering::getSizesFunction(GraphOp entry) const {
  return functions.at(
      entry->getAttrOfType<FlatSymbolRefAttr>(ExgDialect::kSizesAttrName)
          .getAttr());
}

//===----------------------------------------------------------------------===//
// Seals
//===----------------------------------------------------------------------===//

Value GraphLowering::loadSeal(Value address) {
  return LLVM::LoadOp::create(builder, builder.getI64Type(), address);
}

void GraphLowering::storeSeal(Value seal, Value address) {
  LLVM::StoreOp::create(builder, seal, address);
}

Value GraphLowering::buildVariablesSealAddress() {
  return builder.buildOffset(function.getArgument(kVariables),
                             globals.variableBytes - kSealBytes);
}

void GraphLowering::checkSeals() {
  auto refuseUnless = [&](Value seal, LLVM::ICmpPredicate predicate,
                          uint64_t word, StringRef message) {
    returnUnless(LLVM::ICmpOp::create(builder, predicate, seal,
                                      builder.buildInteger(word)),
                 [&] { return buildFailure(ExgStatusError, message); });
  };
  if (globals.constantBytes != 0)
    refuseUnless(loadSeal(builder.buildOffset(function.getArgument(kConstants),
                                              kConstantsSealOffset)),
                 LLVM::ICmpPredicate::eq, globals.constantsSeal,
                 "the constants are not those of this build; pass the weights "
                 "that were written with it");
  if (globals.variableBytes == 0)
    return;
  Value seal = loadSeal(buildVariablesSealAddress());
  refuseUnless(seal, LLVM::ICmpPredicate::ne, ~globals.variablesSeal,
               "an earlier call failed and left the variables half updated; "
               "call init, or put back a copy of them");
  refuseUnless(
      seal, LLVM::ICmpPredicate::eq, globals.variablesSeal,
      "the variables have not been filled; call this library's init first");
}

//===----------------------------------------------------------------------===//
// Graphs and calls
//===----------------------------------------------------------------------===//

void GraphLowering::lower(CallOp op) {
  SmallVector<Value> operands(function.getArguments().take_front(kNumLeading));
  if (op.getFrame())
    operands[kArena] = builder.pass(op.getFrame());
  for (Value argument : op.getArguments())
    operands.push_back(builder.pass(argument));
  for (Type type : op.getResultTypes())
    operands.push_back(builder.buildStackSlot(builder.getPassedType(type)));

  returnUnlessValid(
      LLVM::CallOp::create(builder, functions.at(op.getCalleeAttr().getAttr()),
                           operands)
          .getResult());
  for (auto [result, slot] : llvm::zip_equal(
           op.getResults(), ArrayRef(operands).take_back(op.getNumResults()))) {
    Type type = result.getType();
    result.replaceAllUsesWith(builder.receive(
        LLVM::LoadOp::create(builder, builder.getPassedType(type), slot),
        type));
  }
  op.erase();
}

void GraphLowering::lower(ReturnOp op) {
  for (auto [value, slot] :
       llvm::zip_equal(op.getValues(),
                       function.getArguments().take_back(op.getNumOperands())))
    LLVM::StoreOp::create(builder, builder.pass(value), slot);
  if (restoresSeal) {
    Value seal = builder.buildInteger(globals.variablesSeal);
    storeSeal(seal, buildVariablesSealAddress());
  }
  LLVM::ReturnOp::create(builder, builder.buildInteger(ExgStatusValid, 32));
  op.erase();
}

void GraphLowering::lowerOp(Operation *op) {
  builder.moveTo(op);
  if (takeSealMark(op) && globals.variableBytes != 0) {
    Value broken = builder.buildInteger(~globals.variablesSeal);
    LLVM::StoreOp::create(builder, broken, buildVariablesSealAddress());
  }
  if (lowerTargetOp(op))
    return;
  TypeSwitch<Operation *>(op)
      .Case<AdmitOp, CallOp, ExtentOp, RequireOp, ReturnOp>(
          [&](auto typed) { lower(typed); })
      .Case<ForOp, IfOp, WhileOp>([](auto typed) { lowerToBranches(typed); })
      .Case([&](SlotOp slot) {
        auto reclaim = slot.getArena().getDefiningOp<ReclaimOp>();
        replaceByAddress(op,
                         reclaim ? builder.pass(reclaim.getBuffer())
                                 : function.getArgument(kArena),
                         slot.getOffset());
      })
      .Case([&](memref::GetGlobalOp global) {
        auto [base, offset] = globals.places.at(global.getNameAttr().getAttr());
        replaceByAddress(op, function.getArgument(base), offset);
      })
      .Case([](AfterOp after) {
        IRRewriter(after).replaceOp(after, after.getValue());
      })
      .Case<ArenaOp, ReclaimOp>([](auto arena) { arena.erase(); });
}

/// A C function may rely on the bits of a register above an integer's width.
static void extendNarrowArguments(LLVM::LLVMFuncOp function) {
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
    if (type.isInteger() && !type.isInteger(64))
      function.setArgAttr(position,
                          type.isInteger(1)
                              ? LLVM::LLVMDialect::getZExtAttrName()
                              : LLVM::LLVMDialect::getSExtAttrName(),
                          UnitAttr::get(function.getContext()));
}

LLVM::LLVMFuncOp GraphLowering::lowerGraph(GraphOp graph) {
  builder.moveTo(graph);
  SmallVector<Type> types(kNumLeading, builder.getPointerType());
  for (Type type : graph.getArgumentTypes())
    types.push_back(builder.getPassedType(type));
  types.append(graph.getNumResults(), builder.getPointerType());
  isEntry = graph.isPublic();
  function = LLVM::LLVMFuncOp::create(
      builder,
      ((isEntry ? kEntryPrefix : kSubgraphPrefix) + graph.getName()).str(),
      LLVM::LLVMFunctionType::get(builder.getI32Type(), types),
      isEntry || graph.isExternal() ? LLVM::Linkage::External
                                    : LLVM::Linkage::Internal);
  functions[graph.getSymNameAttr()] = function;
  words = nullptr;
  if (graph.isExternal()) {
    extendNarrowArguments(function);
    graph.erase();
    return function;
  }

  size_t numDims = getOpenDims(graph).size();
  if (numDims != 0)
    defineSizesFunction(builder, graph, getSizesFunction(graph));
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  SmallVector<Extents> shapes;
  if (isEntry) {
    if (!hasOpenArena(graph))
      defineSize(module, kArenaBytesPrefix + graph.getName(),
                 getArenaBytes(graph));
    shapes = checkCaller(graph);
    enterEntry();
    checkSeals();
  }
  restoresSeal = takeSealMark(graph) && globals.variableBytes != 0;
  SmallVector<Value> arguments;
  for (auto [type, passed] :
       llvm::zip(graph.getArgumentTypes(),
                 function.getArguments().drop_front(kNumLeading)))
    arguments.push_back(builder.receive(passed, type));

  for (auto [buffer, shape] :
       llvm::zip(llvm::drop_begin(arguments, numDims), shapes))
    if (isOpen(buffer.getType()))
      buffer = buildDenseView(builder, buffer,
                              cast<MemRefType>(buffer.getType()), shape);
  spellOutViews(graph);
  Polls polls;
  if (canPoll())
    polls = Polls::place(*graph.getBody(), unpaidSteps);
  unpaidSteps[graph.getSymNameAttr()] = polls.unpaidSteps;
  // Going backward lowers regions before their op and users before their
  // operands, and each block is split near its end.
  SmallVector<Operation *> ops;
  graph.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  IRRewriter(builder).mergeBlocks(graph.getBody(), builder.getBlock(),
                                  arguments);
  graph.erase();
  for (Operation *op : llvm::reverse(ops))
    lowerOp(op);
  polls.lower(builder, function.getArgument(kContext), [&] {
    LLVM::ReturnOp::create(builder,
                           builder.buildInteger(ExgStatusCancelled, 32));
  });
  return function;
}

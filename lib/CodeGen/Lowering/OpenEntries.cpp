//===- OpenEntries.cpp - Entry points with open dimensions ----------------===//
//
// The sizes graph of an entry point checks its extents, and gives the bytes of
// the arena and the extents of the outputs. A caller asks it through a function
// of its own, to allocate. The entry point asks again, before any work.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Lowering/OpenEntries.h"

#include "Analysis/Plan/Arenas.h"
#include "CodeGen/Lowering/StoredGlobals.h"
#include "IR/Locations.h"
#include "IR/OpenDims.h"
#include "Target/Target.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/ExtentBuilders.h"
#include "Transforms/Plan/Shelves.h"
#include "exg-c/ABI.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

static Value buildArenaBytes(ImplicitLocOpBuilder &builder, GraphOp entry,
                             GraphOp sizes) {
  if (!hasOpenArena(entry))
    return arith::ConstantIndexOp::create(builder, getArenaBytes(entry));
  IRMapping mapping;
  mapping.map(getOpenDims(entry), sizes.getArguments());
  Value bytes = ShelfPlaces(builder, getArenas(entry).front(), [&](Value size) {
                  return cloneComputation(builder, size, mapping);
                }).end;

  SmallVector<Value> numbers(sizes.getArguments());
  numbers.push_back(bytes);
  auto dims = llvm::map_range(getOpenDims(entry), [](Value dim) {
    return Admission::name(Extent::of({dim})) + " = " +
           AdmitOp::kPlaceholder.str();
  });
  int64_t most = TargetDescription::of(entry).mostBytes;
  Value fits =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ule, bytes,
                            arith::ConstantIndexOp::create(builder, most));
  AdmitOp::create(builder, fits,
                  ("at " + llvm::join(dims, ", ") + " the arena needs " +
                   AdmitOp::kPlaceholder + " bytes, but at most " +
                   Twine(most) + " are supported")
                      .str(),
                  numbers);
  return bytes;
}

void exg::placeShelves(ModuleOp module) {
  for (GraphOp entry : module.getOps<GraphOp>()) {
    GraphOp sizes = getSizesGraph(entry);
    if (!sizes)
      continue;
    Operation *terminator = sizes.getBody()->getTerminator();
    ImplicitLocOpBuilder builder(entry.getLoc(), terminator);
    terminator->insertOperands(0, buildArenaBytes(builder, entry, sizes));
    sizes.updateTypeFromBody();
    if (!hasOpenArena(entry))
      continue;

    // The one slot that is left stands for the address of the arena.
    ArenaOp arena = getArenas(entry).front();
    builder.setInsertionPointAfter(arena);
    ShelfPlaces places(builder, arena);
    places.replaceSlots(SlotOp::create(builder, getFrameType(arena), arena, 0));
  }
}

Value exg::buildRefusal(PointerBuilder &builder, StringRef text,
                        ValueRange numbers, Value context, const Twine &name) {
  // The cause must fit, however long the place is.
  constexpr size_t kMaxPlace = 128;

  // No text of the user's may be read as a conversion.
  auto escape = [](StringRef raw) {
    return llvm::join(llvm::split(raw, '%'), "%%");
  };
  std::string format =
      escape(
          StringRef(describeLocation(builder.getLoc())).take_back(kMaxPlace)) +
      ": " +
      llvm::join(
          llvm::map_range(llvm::split(text, AdmitOp::kPlaceholder), escape),
          "%lld");

  auto module = builder.getBlock()->getParent()->getParentOfType<ModuleOp>();
  Value message = builder.buildFieldAddress(context, ContextField::Message);
  SmallVector<Value> operands = {
      message,
      builder.buildInteger(sizeof(ExgContext::message),
                           TargetDescription::of(module).addressBits),
      LLVM::AddressOfOp::create(builder, defineString(module, name, format))};
  FailureOr<LLVM::LLVMFuncOp> print =
      LLVM::lookupOrCreateFn(builder, module, "snprintf",
                             llvm::to_vector(ValueRange(operands).getTypes()),
                             builder.getI32Type(), /*isVarArg=*/true);
  for (Value number : numbers)
    operands.push_back(builder.pass(number));
  LLVM::CallOp::create(builder, *print, operands);
  return message;
}

EntrySizes::EntrySizes(PointerBuilder &builder, GraphOp entry,
                       LLVM::LLVMFuncOp lowered, Value context,
                       ValueRange extents)
    : entry(entry), extents(extents) {
  SmallVector<Value> operands(
      kNumLeading, LLVM::ZeroOp::create(builder, builder.getPointerType()));
  operands[kContext] = context;
  llvm::append_range(operands, extents);
  while (operands.size() < lowered.getNumArguments())
    operands.push_back(
        slots.emplace_back(builder.buildStackSlot(builder.getI64Type())));
  status = LLVM::CallOp::create(builder, lowered, operands).getResult();
}

void EntrySizes::read(PointerBuilder &builder) {
  auto toExtent = [&](Value word) {
    return Extent::of({builder.receive(word, builder.getIndexType())});
  };
  const Value *slot = slots.begin();
  auto loadNext = [&] {
    return toExtent(
        LLVM::LoadOp::create(builder, builder.getI64Type(), *slot++));
  };
  arenaBytes = loadNext();
  for (BlockArgument buffer : entry.getArguments().drop_front(extents.size())) {
    Extents &shape = shapes.emplace_back();
    for (auto [dim, size] :
         llvm::enumerate(cast<MemRefType>(buffer.getType()).getShape())) {
      if (ShapedType::isStatic(size))
        shape.push_back(size);
      else if (BlockArgument open = findOpenDim(buffer, dim))
        shape.push_back(toExtent(extents[open.getArgNumber()]));
      else
        shape.push_back(loadNext());
    }
  }
}

void exg::defineSizesFunction(PointerBuilder &builder, GraphOp entry,
                              LLVM::LLVMFuncOp lowered) {
  size_t numDims = getOpenDims(entry).size();
  SmallVector<Type> types(numDims + 2, builder.getI64Type());
  types.front() = types.back() = builder.getPointerType();
  OpBuilder::InsertionGuard guard(builder);
  auto function = LLVM::LLVMFuncOp::create(
      builder, (kSizesPrefix + entry.getName()).str(),
      LLVM::LLVMFunctionType::get(builder.getI32Type(), types));
  Value context = function.addEntryBlock(builder)->getArgument(0),
        results = function.getArguments().back();
  auto addBlock = [&] {
    return builder.createBlock(&function.getBody(), function.end());
  };
  Block *ask = addBlock(), *store = addBlock(), *refuse = addBlock();
  LLVM::ReturnOp::create(builder, builder.buildInteger(ExgStatusError, 32));

  builder.setInsertionPointToStart(&function.front());
  Value isComplete = builder.buildIsGiven(context);
  isComplete =
      LLVM::AndOp::create(builder, isComplete, builder.buildIsGiven(results));
  LLVM::CondBrOp::create(builder, isComplete, ask, refuse);

  builder.setInsertionPointToStart(ask);
  LLVM::StoreOp::create(
      builder, LLVM::ZeroOp::create(builder, builder.getPointerType()),
      builder.buildFieldAddress(context, ContextField::Failure));
  EntrySizes sizes(builder, entry, lowered, context,
                   function.getArguments().slice(1, numDims));
  LLVM::CondBrOp::create(
      builder,
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, sizes.status,
                           builder.buildInteger(ExgStatusValid, 32)),
      store, refuse);

  builder.setInsertionPointToStart(store);
  sizes.read(builder);
  Extents words = {sizes.arenaBytes};
  for (auto [position, shape] : llvm::enumerate(sizes.shapes))
    if (entry.getArgAttr(numDims + position, ExgDialect::kOutputAttrName))
      words.append(shape);
  for (auto [position, word] : llvm::enumerate(words))
    builder.storeWord(
        builder.pass(buildExtent(builder, builder.getLoc(), word)), results,
        position);
  LLVM::ReturnOp::create(builder, sizes.status);
}

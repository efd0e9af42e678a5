//===- Signatures.cpp - Function boundaries on buffers --------------------===//

#include "Transforms/Bufferize/Signatures.h"

#include "Analysis/BufferAliases.h"
#include "Transforms/Bufferize/Conflicts.h"
#include "Transforms/Bufferize/Rebind.h"
#include "Transforms/Bufferize/Views.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::exg;

using Argument = Summary::Argument;
using bufferization::BufferizationDialect;

bool exg::isDonated(FunctionOpInterface function, unsigned position) {
  auto writable = function.getArgAttrOfType<BoolAttr>(
      position, BufferizationDialect::kWritableAttrName);
  return function.getArgAttr(position, ExgDialect::kDonatedAttrName) ||
         (writable && writable.getValue());
}

/// Makes the result `position` of `function` a last argument of `type`.
static void appendOutput(FunctionOpInterface function, unsigned position,
                         Type type, Location loc) {
  NamedAttrList attributes(function.getResultAttrDict(position));
  attributes.erase(ExgDialect::kAliasesAttrName);
  if (isa<GraphOp>(function))
    attributes.set(ExgDialect::kOutputAttrName,
                   UnitAttr::get(loc.getContext()));
  (void)function.insertArgument(function.getNumArguments(), type,
                                attributes.getDictionary(loc.getContext()),
                                loc);
}

/// Gives the block of `summary` an argument for each operand and result.
static void setType(Summary &summary, FunctionOpInterface function) {
  summary.type = cast<FunctionType>(function.getFunctionType());
  for (Type type : llvm::concat<const Type>(summary.type.getInputs(),
                                            summary.type.getResults()))
    summary.views->addArgument(type, function.getLoc());
}

//===----------------------------------------------------------------------===//
// Declared summaries
//===----------------------------------------------------------------------===//

static Argument declareArgument(FunctionOpInterface function,
                                unsigned position) {
  Argument argument;
  auto type = dyn_cast<TensorType>(function.getArgumentTypes()[position]);
  if (!type)
    return argument;
  argument.kind = Argument::Kind::Input;
  argument.isRead = true;
  argument.isModified = isDonated(function, position);
  // As upstream does, assume the worst of a foreign function.
  if (function.isExternal()) {
    auto access = function.getArgAttrOfType<StringAttr>(
        position, BufferizationDialect::kBufferAccessAttrName);
    argument.isModified |=
        access ? access.getValue().contains("write") : !isa<GraphOp>(function);
  }
  if (auto box = function.getArgAttrOfType<ArrayAttr>(
          position, ExgDialect::kModifiesAttrName)) {
    ArrayRef<int64_t> offsets = cast<DenseI64ArrayAttr>(box[0]);
    argument.isModified = true;
    argument.modified =
        StridedRegion::getDense(type.getShape())
            .slice(getAsIndexOpFoldResult(type.getContext(), offsets),
                   cast<DenseI64ArrayAttr>(box[1]),
                   SmallVector<int64_t>(offsets.size(), 1));
  }
  return argument;
}

static bool mayUseGlobals(FunctionOpInterface function) {
  std::optional<SymbolTable::UseRange> uses =
      SymbolTable::getSymbolUses(&function.getFunctionBody());
  return !uses || !uses->empty();
}

Summary exg::declareSummary(FunctionOpInterface function) {
  Summary summary;
  summary.hasEffects = true;
  summary.mayWriteAnyVariable =
      function.isExternal() ? !isa<GraphOp>(function) : mayUseGlobals(function);
  for (unsigned position : llvm::seq(function.getNumArguments()))
    summary.arguments.push_back(declareArgument(function, position));

  auto convert = [](TypeRange types) {
    return llvm::map_to_vector(types, [](Type type) -> Type {
      return isa<TensorType>(type) ? getDenseBufferType(type) : type;
    });
  };
  SmallVector<Type> results(function.getResultTypes());
  function.setType(function.cloneTypeWith(convert(function.getArgumentTypes()),
                                          convert(results)));

  // The argument in which each result is found, if it is in one.
  SmallVector<std::optional<unsigned>> holders(results.size());
  llvm::BitVector dropped(results.size());
  for (auto [position, type] : llvm::enumerate(results)) {
    if (auto aliased = function.getResultAttrOfType<IntegerAttr>(
            position, ExgDialect::kAliasesAttrName)) {
      holders[position] = aliased.getInt();
    } else if (isa<TensorType>(type) && isa<GraphOp>(function)) {
      holders[position] = function.getNumArguments();
      appendOutput(function, position, getDenseBufferType(type),
                   function.getLoc());
      summary.arguments.emplace_back().kind = Argument::Kind::Output;
    } else {
      summary.isNewResult.push_back(isa<RankedTensorType>(type));
    }
    dropped[position] = holders[position].has_value();
  }
  (void)function.eraseResults(dropped);
  setType(summary, function);
  unsigned nextResult = function.getNumArguments();
  for (std::optional<unsigned> holder : holders)
    summary.results.push_back(
        summary.views->getArgument(holder ? *holder : nextResult++));
  return summary;
}

//===----------------------------------------------------------------------===//
// Inferred summaries
//===----------------------------------------------------------------------===//

/// Widens `hull` to hold `access`. It is the whole if it is absent but not new.
static void include(std::optional<StridedRegion> &hull, bool &isUsed,
                    const Access &access, Operation *function) {
  std::optional<StridedRegion> region =
      access.footprint.part.widen(function).getBound();
  if (!std::exchange(isUsed, true) ||
      (hull && region && region->contains(*hull)))
    hull = region;
  else if (hull && !(region && hull->contains(*region)))
    hull.reset();
}

static bool refersToItself(const Buffer &buffer) {
  return !buffer.rotation && !buffer.isLent && buffer.lenders.empty() &&
         !buffer.escapes;
}

static Argument inferArgument(Buffer &buffer, Argument::Kind kind,
                              Model &model) {
  Argument argument;
  argument.kind = kind;
  argument.escapes = buffer.escapes;
  if (!model.hasFixedSignature() && refersToItself(buffer))
    argument.layout = getNeededLayout(buffer);
  if (kind == Argument::Kind::Output)
    return argument;
  Operation *function = model.getFunction();
  for (Access *access : buffer.accesses) {
    // Returning a view of an input does not read it.
    if (access->reads() && (access->step->op->getParentOp() != function ||
                            access->step->op->getNextNode()))
      include(argument.read, argument.isRead, *access, function);
    if (access->writes())
      include(argument.modified, argument.isModified, *access, function);
  }
  return argument;
}

static bool mayShare(Model &model, Buffer &output, Buffer &input) {
  if (output.root->type != input.root->type || !refersToItself(output) ||
      !refersToItself(input))
    return false;
  Interference interference(model, output, input, input.root->part,
                            Interference::Copies::Stay);
  return !interference.findConflict(output) &&
         !interference.findConflict(input);
}

/// Whether the buffers that `function` returns are to be passed in instead.
static bool takesOutputs(Operation *function, bool isFixed) {
  return isa<GraphOp>(function) || !isFixed;
}

Summary exg::inferSummary(Model &model, const DraftNotes &notes,
                          const Globals &globals) {
  Summary summary;
  summary.hasEffects = model.hasEffects();
  summary.mayWriteAnyVariable = model.mayWriteAnyVariable();
  for (Buffer &buffer : model.getBuffers())
    if (buffer.isVariable() && !buffer.accesses.empty())
      summary.variables[globals.findRoot(buffer.root->value)] =
          !buffer.writes.empty() || buffer.escapes;

  Block &body = model.getFunction().front();
  auto getBuffer = [&](Value value) -> Buffer & {
    return model.getView(value).getBuffer();
  };
  summary.arguments.resize(body.getNumArguments());
  for (unsigned position : notes.tensorArguments.set_bits())
    summary.arguments[position] = inferArgument(
        getBuffer(body.getArgument(position)), Argument::Kind::Input, model);
  if (!takesOutputs(model.getFunction(), model.hasFixedSignature()))
    return summary;

  SetVector<Buffer *> outputs;
  for (unsigned position : notes.tensorResults.set_bits())
    if (Buffer &buffer = getBuffer(body.getTerminator()->getOperand(position));
        buffer.isReplaceable() && buffer.root->isFloating)
      outputs.insert(&buffer);
  for (Buffer *output : outputs) {
    Argument &argument = summary.arguments.emplace_back(
        inferArgument(*output, Argument::Kind::Output, model));
    for (unsigned position : notes.tensorArguments.set_bits())
      if (!model.hasFixedSignature() &&
          mayShare(model, *output, getBuffer(body.getArgument(position))))
        argument.sharers.push_back(position);
  }
  return summary;
}

//===----------------------------------------------------------------------===//
// Signatures
//===----------------------------------------------------------------------===//

/// Marks what later passes must know of the arguments of `graph`.
static void recordSummary(FunctionOpInterface graph, const Summary &summary) {
  Builder builder(graph.getContext());
  for (auto [position, argument] : llvm::enumerate(summary.arguments)) {
    if (argument.isModified)
      graph.setArgAttr(position, ExgDialect::kDonatedAttrName,
                       builder.getUnitAttr());
    if (!argument.sharers.empty())
      graph.setArgAttr(position, ExgDialect::kSharesAttrName,
                       builder.getDenseI64ArrayAttr(argument.sharers));
  }
}

void exg::finishSignature(FunctionOpInterface function, const DraftNotes &notes,
                          bool isFixed, Summary &summary) {
  Block &body = function.front();
  Operation *terminator = body.getTerminator();
  function.setType(function.cloneTypeWith(body.getArgumentTypes(),
                                          terminator->getOperandTypes()));
  // What the function goes on returning, in the place of which result.
  llvm::MapVector<unsigned, Value> kept;
  for (OpOperand &result : terminator->getOpOperands()) {
    unsigned position = result.getOperandNumber();
    if (!notes.tensorResults.test(position) ||
        !takesOutputs(function, isFixed)) {
      kept[position] = result.get();
      continue;
    }
    Value root = memref::skipViewLikeOps(cast<MemrefValue>(result.get()));
    Operation *op = root.getDefiningOp();
    if (isa_and_present<memref::AllocOp>(op) &&
        (op->getNumOperands() == 0 || isa<GraphOp>(function))) {
      appendOutput(function, position, root.getType(), terminator->getLoc());
      root.replaceAllUsesWith(body.getArguments().back());
    } else if (op && !isa<memref::GetGlobalOp>(op) &&
               !llvm::is_contained(llvm::make_second_range(kept), root)) {
      kept[position] = root;
    }
  }

  SmallVector<Value> results(terminator->getOperands());
  terminator->setOperands(llvm::to_vector(llvm::make_second_range(kept)));
  llvm::BitVector dropped(results.size(), true);
  for (auto [position, value] : kept) {
    dropped.reset(position);
    summary.isNewResult.push_back(notes.tensorResults.test(position));
  }
  (void)function.eraseResults(dropped);
  function.setType(function.cloneTypeWith(body.getArgumentTypes(),
                                          terminator->getOperandTypes()));
  if (isa<GraphOp>(function) && !isFixed)
    recordSummary(function, summary);

  setType(summary, function);
  IRMapping mapping;
  auto standIns = summary.views->getArguments();
  mapping.map(terminator->getOperands(), standIns.take_back(kept.size()));
  mapping.map(body.getArguments(), standIns.drop_back(kept.size()));
  OpBuilder builder(function.getContext());
  builder.setInsertionPointToEnd(summary.views.get());
  for (Value result : results)
    summary.results.push_back(cloneComputation(builder, result, mapping));
}

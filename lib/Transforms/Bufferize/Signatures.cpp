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
using Role = Boundary::Argument::Role;
using bufferization::BufferizationDialect;

/// Gives the block of `summary` an argument for each operand and result.
static void setType(Summary &summary, FunctionType type, Location loc) {
  summary.type = type;
  for (Type value :
       llvm::concat<const Type>(type.getInputs(), type.getResults()))
    summary.views->addArgument(value, loc);
}

/// The types say it all by now.
static void dropLayoutRequests(FunctionOpInterface function) {
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<BaseMemRefType>(type))
      function.removeArgAttr(position,
                             BufferizationDialect::kBufferLayoutAttrName);
}

//===----------------------------------------------------------------------===//
// Declared summaries
//===----------------------------------------------------------------------===//

static Argument declareArgument(FunctionOpInterface function, unsigned position,
                                const Boundary::Argument &declared) {
  Argument argument;
  if (declared.role == Role::Output)
    argument.kind = Argument::Kind::Output;
  if (!declared.isInput())
    return argument;
  auto type = cast<ShapedType>(declared.type);
  argument.kind = Argument::Kind::Input;
  argument.isRead = true;
  argument.isModified = declared.role == Role::Donated;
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

static FunctionType getDeclaredType(FunctionOpInterface function,
                                    const Boundary &boundary) {
  SmallVector<Type> arguments, results;
  for (const Boundary::Argument &argument : boundary.arguments)
    arguments.push_back(argument.type);
  for (auto [result, type] :
       llvm::zip_equal(boundary.results, function.getResultTypes()))
    if (!result.holder)
      results.push_back(result.type ? result.type : type);
  return FunctionType::get(function.getContext(), arguments, results);
}

Summary exg::declareSummary(FunctionOpInterface function,
                            const Boundary &boundary) {
  Summary summary;
  summary.hasEffects = true;
  summary.mayWriteAnyVariable =
      function.isExternal() ? !isa<GraphOp>(function) : mayUseGlobals(function);
  for (auto [position, argument] : llvm::enumerate(boundary.arguments))
    summary.arguments.push_back(declareArgument(function, position, argument));
  setType(summary, getDeclaredType(function, boundary), function.getLoc());
  unsigned nextResult = boundary.arguments.size();
  for (const Boundary::Result &result : boundary.results) {
    if (!result.holder)
      summary.isNewResult.push_back(isa_and_present<MemRefType>(result.type));
    summary.results.push_back(summary.views->getArgument(
        result.holder ? *result.holder : nextResult++));
  }
  return summary;
}

void exg::convertDeclaration(FunctionOpInterface function,
                             const Boundary &boundary) {
  FunctionType type = getDeclaredType(function, boundary);
  boundary.addOutputs(function);
  llvm::BitVector dropped;
  for (const Boundary::Result &result : boundary.results)
    dropped.push_back(result.holder.has_value());
  (void)function.eraseResults(dropped);
  function.setType(type);
  dropLayoutRequests(function);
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
  if (!model.getBoundary().isFixed && refersToItself(buffer) &&
      isDense(buffer.root->type))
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
static bool takesOutputs(Operation *function, const Boundary &boundary) {
  return isa<GraphOp>(function) || !boundary.isFixed;
}

/// Whether a caller could allocate `root` in the place of its function.
static bool canBeOutput(Value root, Operation *function) {
  Operation *op = root.getDefiningOp();
  return isa_and_present<memref::AllocOp>(op) && isDense(root.getType()) &&
         (op->getNumOperands() == 0 || isa<GraphOp>(function));
}

Summary exg::inferSummary(Model &model, const Globals &globals) {
  const Boundary &boundary = model.getBoundary();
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
  for (auto [declared, argument] :
       llvm::zip_equal(boundary.arguments, body.getArguments()))
    summary.arguments.push_back(
        declared.role == Role::Other
            ? Argument()
            : inferArgument(getBuffer(argument),
                            declared.isInput() ? Argument::Kind::Input
                                               : Argument::Kind::Output,
                            model));
  if (!takesOutputs(model.getFunction(), boundary))
    return summary;

  SetVector<Buffer *> outputs;
  for (auto [declared, result] :
       llvm::zip_equal(boundary.results, body.getTerminator()->getOperands()))
    if (declared.type &&
        canBeOutput(getBuffer(result).root->value, model.getFunction()))
      outputs.insert(&getBuffer(result));
  for (Buffer *output : outputs) {
    Argument &argument = summary.arguments.emplace_back(
        inferArgument(*output, Argument::Kind::Output, model));
    for (auto [position, declared] : llvm::enumerate(boundary.arguments))
      if (!boundary.isFixed && declared.isInput() &&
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

/// Returns what `result` is a view of, as far as a caller could make the view.
static Value findRoot(Value result) {
  if (result.getDefiningOp<memref::ReshapeOp>())
    return result;
  return memref::skipViewLikeOps(cast<MemrefValue>(result));
}

/// Casts `result` to what a fixed `boundary` declares for it.
static Value castAsDeclared(OpBuilder &builder, Value result,
                            BaseMemRefType declared, const Boundary &boundary) {
  Attribute space = cast<BaseMemRefType>(result.getType()).getMemorySpace();
  return boundary.infersLayouts
             ? result
             : buildCast(builder, result, moveToSpace(declared, space));
}

namespace {
/// Sorts the results of a function into those that it goes on returning, and
/// those that callers find elsewhere.
class ResultSorter {
public:
  ResultSorter(FunctionOpInterface function, const Boundary &boundary)
      : function(function), boundary(boundary),
        terminator(function.front().getTerminator()), builder(terminator) {}

  /// Returns the value that callers are to take for result `position`.
  Value sort(unsigned position);

  struct Kept {
    Value value;
    bool isNew;
  };
  /// By the result whose place it takes.
  llvm::MapVector<unsigned, Kept> kept;

private:
  Value keepFixed(unsigned position, Value result);

  FunctionOpInterface function;
  const Boundary &boundary;
  Operation *terminator;
  OpBuilder builder;
};
} // namespace

Value ResultSorter::keepFixed(unsigned position, Value result) {
  Value returned = castAsDeclared(builder, result,
                                  boundary.results[position].type, boundary);
  auto holder = dyn_cast<BlockArgument>(findRoot(result));
  kept[position] = {returned, !holder};
  if (!holder)
    return returned;
  function.setResultAttr(position, kResultInArgumentAttrName,
                         builder.getI64IntegerAttr(holder.getArgNumber()));
  return result;
}

Value ResultSorter::sort(unsigned position) {
  Value result = terminator->getOperand(position);
  const Boundary::Result &declared = boundary.results[position];
  if (!declared.type) {
    kept[position] = {result, /*isNew=*/false};
    return result;
  }
  if (declared.holder)
    return result;
  if (!takesOutputs(function, boundary))
    return keepFixed(position, result);

  Value root = findRoot(result);
  Operation *op = root.getDefiningOp();
  if (canBeOutput(root, function)) {
    boundary.addOutput(function, position, root.getType(),
                       terminator->getLoc());
    root.replaceAllUsesWith(function.getArguments().back());
  } else if (op && !isa<memref::GetGlobalOp>(op) &&
             llvm::none_of(kept, [&](auto &other) {
               return other.second.value == root;
             })) {
    kept[position] = {root, /*isNew=*/true};
  }
  return terminator->getOperand(position);
}

void exg::finishSignature(FunctionOpInterface function,
                          const Boundary &boundary, Summary &summary) {
  Block &body = function.front();
  Operation *terminator = body.getTerminator();
  auto updateType = [&] {
    function.setType(function.cloneTypeWith(body.getArgumentTypes(),
                                            terminator->getOperandTypes()));
  };
  updateType();
  ResultSorter sorter(function, boundary);
  SmallVector<Value> results;
  for (unsigned position : llvm::seq(terminator->getNumOperands()))
    results.push_back(sorter.sort(position));

  llvm::BitVector dropped(results.size(), true);
  SmallVector<Value> returned;
  for (auto [position, kept] : sorter.kept) {
    dropped.reset(position);
    returned.push_back(kept.value);
    summary.isNewResult.push_back(kept.isNew);
  }
  terminator->setOperands(returned);
  (void)function.eraseResults(dropped);
  updateType();
  dropLayoutRequests(function);
  if (isa<GraphOp>(function) && !boundary.isFixed)
    recordSummary(function, summary);

  setType(summary, cast<FunctionType>(function.getFunctionType()),
          function.getLoc());
  IRMapping mapping;
  auto standIns = summary.views->getArguments();
  for (auto [entry, standIn] :
       llvm::zip_equal(sorter.kept, standIns.take_back(returned.size())))
    if (entry.second.isNew || !boundary.results[entry.first].type)
      mapping.map(entry.second.value, standIn);
  mapping.map(body.getArguments(), standIns.drop_back(returned.size()));
  OpBuilder builder(function.getContext());
  builder.setInsertionPointToEnd(summary.views.get());
  for (Value result : results)
    summary.results.push_back(cloneComputation(builder, result, mapping));
}

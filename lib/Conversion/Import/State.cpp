//===- State.cpp - Inputs and outputs as variables ------------------------===//
//
// The input of a pair becomes a read of a variable, and its output a write. A
// state with an open dimension *grows*. Its variable is a store (Stores.cpp) of
// the size of the bound, and its length is a size that depends on data:
//
//   graph(%n, %past) {          %n = extent (read @lengths)[0] at_most 512
//     %present = f(%past)  =>   %present = f((read @past)[0 .. %n])
//     return %present           %m = extent dim(%present) at_most 512
//   }                           write @past, stow %present; write @lengths, %m
//
// Each variable has its own length, so that users can set one after the other.
// Those that share a dimension must agree again by the next call.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Appends.h"
#include "Conversion/Import/StatePairs.h"
#include "Conversion/Import/Steps.h"
#include "IR/Inference.h"
#include "IR/OpenDims.h"
#include "IR/Remedies.h"
#include "IR/Sizes.h"
#include "Transforms/TensorBuilders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
struct State : StatePair {
  /// That of the variable.
  RankedTensorType type;
  /// The dimension that grows, and the argument that it is.
  unsigned dim = 0;
  BlockArgument length;
};
} // namespace

//===----------------------------------------------------------------------===//
// Checking
//===----------------------------------------------------------------------===//

static InFlightDiagnostic refuse(const StatePair &pair) {
  return emitError(pair.input.getLoc()) << "the state '" << pair.name << "' ";
}

static LogicalResult suggestFixing(InFlightDiagnostic diag) {
  nameOption(diag, "shapes", "--shape");
  return diag;
}

/// Finds the dimension that grows, if one does.
static LogicalResult findGrowth(State &state) {
  SmallVector<int64_t> shape(state.type.getShape());
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (ShapedType::isStatic(size))
      continue;
    BlockArgument length = findOpenDim(state.input, dim);
    OpenDimAttr open = getOpenDim(length);
    if (!open.getBound()) {
      InFlightDiagnostic diag =
          refuse(state) << "has the open dimension '" << open.getName()
                        << "'; fix that or, if it grows, limit it with ";
      nameOption(diag, "bounds", "--bound");
      return diag;
    }
    if (state.length)
      return suggestFixing(refuse(state)
                           << "can grow along one dimension only; fix '"
                           << getOpenDim(state.length).getName() << "' or '"
                           << open.getName() << "' with ");
    state.dim = dim;
    state.length = length;
    size = *open.getBound();
  }
  state.type = state.type.clone(shape);
  if (!hasByteSize(state.type) ||
      (state.length && state.type.getNumElements() == 0))
    return refuse(state) << "cannot be held as " << state.type
                         << ", which is empty or too large";
  return success();
}

static FailureOr<State> analyze(GraphOp entry, const StatePair &pair) {
  State state{pair, cast<RankedTensorType>(pair.input.getType()), 0, nullptr};
  Type output = entry.getResultTypes()[pair.output];
  if (!tensor::CastOp::areCastCompatible(output, state.type))
    return refuse(pair) << "is " << state.type << ", but its output is "
                        << output;
  if (SymbolTable::lookupSymbolIn(entry->getParentOp(), pair.name))
    return refuse(pair) << "has the name of a graph or variable; rename one";
  if (failed(findGrowth(state)))
    return failure();
  return state;
}

/// A state starts empty, so an input of its length could never have a batch.
static LogicalResult checkLengthsAreOwn(GraphOp entry, ArrayRef<State> states) {
  for (BlockArgument input : getInputs(entry)) {
    if (llvm::any_of(states, [&](auto &state) { return state.input == input; }))
      continue;
    for (auto [dim, size] : llvm::enumerate(shapeOf(input)))
      for (const State &state : states)
        if (ShapedType::isDynamic(size) &&
            state.length == findOpenDim(input, dim))
          return suggestFixing(refuse(state)
                               << "shares the dimension '"
                               << getOpenDim(state.length).getName()
                               << "' with an input, so that cannot grow; fix "
                                  "it with ");
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

namespace {
class StateRewriter {
public:
  explicit StateRewriter(GraphOp entry)
      : entry(entry), exit(entry.getBody()->getTerminator()),
        symbols(entry->getParentOp()),
        atStart(entry.getLoc(), OpBuilder::atBlockBegin(entry.getBody())),
        atEnd(entry.getLoc(), OpBuilder(exit)) {}

  void define(const State &state);
  void rewriteFixed(const State &state);
  /// `states` share their length. Returns the variable of their lengths.
  VariableOp readGrowing(ArrayRef<State> states);
  void writeGrowing(MutableArrayRef<State> states, VariableOp lengths);
  void removeFromSignature(ArrayRef<State> states);

private:
  VariableOp defineZeros(StringRef name, Location loc, RankedTensorType type);
  void write(StringRef variable, Value value) {
    WriteOp::create(atEnd, TypeRange(), variable, value);
  }
  Value readLength(VariableOp lengths, OpenDimAttr dim);
  Value stow(const State &state, Value &length);

  GraphOp entry;
  Operation *exit;
  SymbolTable symbols;
  ImplicitLocOpBuilder atStart, atEnd;
};
} // namespace

VariableOp StateRewriter::defineZeros(StringRef name, Location loc,
                                      RankedTensorType type) {
  OpBuilder builder(entry.getContext());
  auto variable = VariableOp::create(
      builder, loc, name, cast<ElementsAttr>(builder.getZeroAttr(type)));
  symbols.insert(variable, entry->getIterator());
  return variable;
}

void StateRewriter::define(const State &state) {
  VariableOp variable =
      defineZeros(state.name, state.input.getLoc(), state.type);
  if (Attribute mark = entry.getArgAttr(state.input.getArgNumber(),
                                        ExgDialect::kUnsignedAttrName))
    variable->setAttr(ExgDialect::kUnsignedAttrName, mark);
}

void StateRewriter::rewriteFixed(const State &state) {
  Value(state.input)
      .replaceAllUsesWith(ReadOp::create(atStart, state.type, state.name));
  write(state.name, atEnd.createOrFold<tensor::CastOp>(
                        state.type, exit->getOperand(state.output)));
}

static Value buildExtent(ImplicitLocOpBuilder &builder, Value count,
                         OpenDimAttr dim) {
  return ExtentOp::create(
      builder, builder.getIndexType(), count,
      arith::ConstantIndexOp::create(builder, *dim.getBound()),
      builder.getStringAttr(dim.getName()));
}

/// Returns the part of the variable of `state` that is `length` long.
static UnitSlice getRows(ImplicitLocOpBuilder &builder, const State &state,
                         Value length) {
  UnitSlice rows(builder, builder.getLoc(), state.type);
  rows.sizes[state.dim] = length;
  return rows;
}

Value StateRewriter::readLength(VariableOp lengths, OpenDimAttr dim) {
  Location loc = atStart.getLoc();
  Value all = ReadOp::create(atStart, lengths.getType(), lengths.getName());
  Value first = buildFirstElement(atStart, loc, all);
  if (lengths.getType().getNumElements() > 1)
    RequireOp::create(
        atStart,
        buildAllOf(atStart, loc, all, atStart.getDimIdentityMap(),
                   [&](OpBuilder &builder, ValueRange own) -> Value {
                     return arith::CmpIOp::create(
                         builder, loc, arith::CmpIPredicate::eq, own[0], first);
                   }),
        ("the variables that grow along '" + dim.getName() +
         "' have different lengths; give all the same")
            .str());
  return buildExtent(
      atStart,
      arith::IndexCastOp::create(atStart, atStart.getIndexType(), first), dim);
}

/// Returns the next value of the variable. The first state sets `length`.
Value StateRewriter::stow(const State &state, Value &length) {
  Value value = exit->getOperand(state.output);
  ImplicitLocOpBuilder builder(state.input.getLoc(), exit);
  // Ahead of its other users, which can then read it from the store.
  builder.setInsertionPointAfterValue(value);
  if (length &&
      !length.getDefiningOp()->isBeforeInBlock(&*builder.getInsertionPoint()))
    builder.setInsertionPointAfterValue(length);
  value = builder.createOrFold<tensor::CastOp>(state.input.getType(), value);
  if (!length)
    length =
        buildExtent(builder, tensor::DimOp::create(builder, value, state.dim),
                    getOpenDim(state.length));
  return getRows(builder, state, length)
      .insert(builder, builder.getLoc(), value,
              buildEmpty(builder, builder.getLoc(), state.type));
}

VariableOp StateRewriter::readGrowing(ArrayRef<State> states) {
  Value oldLength = states.front().length;
  OpenDimAttr dim = getOpenDim(oldLength);
  auto type = RankedTensorType::get(states.size(), atStart.getI64Type());
  VariableOp lengths = defineZeros(dim.getName(), entry.getLoc(), type);
  NamedAttrList dims;
  for (const State &state : states)
    dims.append(state.name, atStart.getI64IntegerAttr(state.dim));
  lengths->setAttr(ExgDialect::kLengthsAttrName,
                   dims.getDictionary(entry.getContext()));

  Value length = readLength(lengths, dim);
  oldLength.replaceAllUsesWith(length);
  for (const State &state : states)
    Value(state.input)
        .replaceAllUsesWith(
            getRows(atStart, state, length)
                .extract(atStart, state.input.getLoc(),
                         cast<RankedTensorType>(state.input.getType()),
                         ReadOp::create(atStart, state.type, state.name)));

  return lengths;
}

void StateRewriter::writeGrowing(MutableArrayRef<State> states,
                                 VariableOp lengths) {
  // The first to be computed tells whether all fit.
  auto findSource = [&](const State &state) {
    Operation *source = exit->getOperand(state.output).getDefiningOp();
    return source ? source : &entry.getBody()->front();
  };
  llvm::stable_sort(states, [&](const State &a, const State &b) {
    return findSource(a)->isBeforeInBlock(findSource(b));
  });
  Value newLength;
  for (const State &state : states)
    write(state.name, stow(state, newLength));
  write(lengths.getName(),
        buildFill(
            atEnd, atEnd.getLoc(), Type(lengths.getType()),
            arith::IndexCastOp::create(atEnd, atEnd.getI64Type(), newLength)));
}

void StateRewriter::removeFromSignature(ArrayRef<State> states) {
  llvm::BitVector arguments(entry.getNumArguments()),
      results(entry.getNumResults());
  for (const State &state : states) {
    arguments.set(state.input.getArgNumber());
    if (state.length)
      arguments.set(state.length.getArgNumber());
    results.set(state.output);
  }
  exit->eraseOperands(results);
  (void)entry.eraseResults(results);
  (void)entry.eraseArguments(arguments);
}

LogicalResult exg::importState(GraphOp entry, ArrayRef<std::string> texts) {
  if (texts.empty())
    return success();
  if (!entry.symbolKnownUseEmpty(entry->getParentOp()))
    return emitError(entry.getLoc(),
                     "an entry point that a graph calls cannot be given state");
  FailureOr<std::vector<StatePair>> pairs = StatePair::parse(entry, texts);
  if (failed(pairs))
    return failure();
  for (const StatePair &pair : *pairs)
    if (isa<ComplexType>(getElementTypeOrSelf(pair.input)))
      return refuse(pair) << "is complex, but a variable cannot be complex; "
                             "keep its real and imaginary parts in two";
  SmallVector<State> states;
  for (const StatePair &pair : *pairs) {
    FailureOr<State> state = analyze(entry, pair);
    if (failed(state))
      return failure();
    states.push_back(std::move(*state));
  }
  if (failed(checkLengthsAreOwn(entry, states)))
    return failure();

  StateRewriter rewriter(entry);
  llvm::MapVector<Value, SmallVector<State>> byLength;
  for (const State &state : states) {
    rewriter.define(state);
    if (state.length)
      byLength[state.length].push_back(state);
    else
      rewriter.rewriteFixed(state);
  }
  // An output may be the input of another state, so all are read first.
  auto groups = llvm::make_second_range(byLength);
  auto lengths = llvm::map_to_vector(groups, [&](ArrayRef<State> group) {
    return rewriter.readGrowing(group);
  });
  for (auto [group, variable] : llvm::zip_equal(groups, lengths))
    rewriter.writeGrowing(group, variable);
  rewriter.removeFromSignature(states);
  return success();
}

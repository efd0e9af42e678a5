//===- Searches.cpp - Argmax as two plain reductions ----------------------===//
//
// Front ends spell a search in many ways. But a body that only compares and
// selects depends on nothing but the order of its operands. So trying it on one
// example of each order proves what it does.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Layout/Searches.h"

#include "Analysis/Indexing.h"
#include "Transforms/BodyEditor.h"
#include "Transforms/Expand/Scalars.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

//===----------------------------------------------------------------------===//
// Finding
//===----------------------------------------------------------------------===//

/// A narrower one might wrap.
static bool holdsPosition(Type type) {
  return type.isInteger(32) || type.isInteger(64);
}

/// Whether `value`, in the body of a generic, is the index of its `loop`.
static bool isIndexOf(Value value, unsigned loop) {
  if (Operation *cast = value.getDefiningOp();
      isa_and_present<arith::IndexCastOp, arith::TruncIOp, arith::ExtSIOp>(
          cast))
    return holdsPosition(value.getType()) &&
           isIndexOf(cast->getOperand(0), loop);
  if (auto index = value.getDefiningOp<linalg::IndexOp>())
    return index.getDim() == loop;
  auto argument = dyn_cast<BlockArgument>(value);
  auto reader =
      dyn_cast<linalg::GenericOp>(value.getParentBlock()->getParentOp());
  if (!argument || !reader)
    return false;
  OpOperand *input = reader.getMatchingOpOperand(argument);
  auto source = input->get().getDefiningOp<linalg::GenericOp>();
  std::optional<unsigned> dim =
      reader.getMatchingIndexingMap(input).getResultPosition(
          getAffineDimExpr(loop, value.getContext()));
  if (!dim || !isElementwise(source))
    return false;
  auto own = dyn_cast<AffineDimExpr>(
      source.getIndexingMapsArray().back().getResult(*dim));
  return own &&
         isIndexOf(source.getBody()->back().getOperand(0), own.getPosition());
}

namespace {
struct Example {
  enum class Role : uint8_t { Unknown, Truth, Term, Position };

  bool operator==(const Example &other) const {
    return role == other.role &&
           (number == other.number ||
            (std::isnan(number) && std::isnan(other.number)));
  }

  Role role = Role::Unknown;
  double number = 0;
};
using Role = Example::Role;
using Order = Search::Order;

/// One step of a search, from the best so far at position zero.
class Trial {
public:
  Trial(Search &search, double best, double term, double position);

  /// Whether the step ends with this value at this position.
  bool gives(double value, double position);

private:
  Example evaluate(Value value);
  Example evaluateStep(Operation *op, ArrayRef<Example> operands);

  Search &search;
  Example term, position;
  DenseMap<Value, Example> known;
};
} // namespace

Trial::Trial(Search &search, double best, double term, double position)
    : search(search), term{Role::Term, term},
      position{Role::Position, position} {
  Block::BlockArgListType accumulators = search.op.getRegionOutputArgs();
  known[accumulators[search.positionResult]] = {Role::Position, 0};
  known[accumulators[1 - search.positionResult]] = {Role::Term, best};
}

Example Trial::evaluateStep(Operation *op, ArrayRef<Example> operands) {
  Role role = operands.back().role;
  double a = operands.drop_back().back().number, b = operands.back().number;
  if (operands.front().role == Role::Unknown ||
      operands.drop_back().back().role != role)
    return {};
  auto truth = [](bool holds) {
    return Example{Role::Truth, holds ? 1.0 : 0.0};
  };
  auto logic = [&](bool holds) {
    return role == Role::Truth ? truth(holds) : Example();
  };
  auto toInteger = [](double number) {
    return APInt(64, static_cast<int64_t>(number), /*isSigned=*/true);
  };
  // With a NaN, each of these gives the first.
  double first = std::isnan(b) ? b : a, second = std::isnan(b) ? a : b;
  return TypeSwitch<Operation *, Example>(op)
      .Case([&](arith::SelectOp) {
        return operands[operands[0].number != 0 ? 1 : 2];
      })
      .Case([&](arith::CmpFOp test) {
        return truth(arith::applyCmpPredicate(test.getPredicate(), APFloat(a),
                                              APFloat(b)));
      })
      .Case([&](arith::CmpIOp test) {
        return truth(arith::applyCmpPredicate(test.getPredicate(), toInteger(a),
                                              toInteger(b)));
      })
      .Case([&](arith::AndIOp) { return logic(a != 0 && b != 0); })
      .Case([&](arith::OrIOp) { return logic(a != 0 || b != 0); })
      .Case([&](arith::XOrIOp) { return logic(a != b); })
      .Case<arith::MaximumFOp, arith::MaxSIOp>(
          [&](auto) { return Example{role, std::max(first, second)}; })
      .Case<arith::MinimumFOp, arith::MinSIOp>(
          [&](auto) { return Example{role, std::min(first, second)}; })
      .Default(Example());
}

Example Trial::evaluate(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Operation *op = value.getDefiningOp();
  Example example;
  if (APInt bit; value.getType().isInteger(1) &&
                 matchPattern(value, m_ConstantInt(&bit))) {
    example = {Role::Truth, bit.isZero() ? 0.0 : 1.0};
  } else if (isIndexOf(value, search.loop)) {
    if (!llvm::is_contained(search.positions, value))
      search.positions.push_back(value);
    example = position;
  } else if (value.getParentBlock() != search.op.getBody()) {
    example = {};
  } else if (!op && (!search.term || search.term == value)) {
    search.term = value;
    example = term;
  } else if (op && op->getNumOperands() >= 2) {
    example = evaluateStep(
        op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return evaluate(operand);
        }));
  }
  return known[value] = example;
}

bool Trial::gives(double value, double at) {
  ValueRange yielded = search.op.getBody()->back().getOperands();
  return evaluate(yielded[search.positionResult]) ==
             Example{Role::Position, at} &&
         evaluate(yielded[1 - search.positionResult]) ==
             Example{Role::Term, value};
}

static bool isBetter(const Search &search, double term, double best) {
  if (std::isnan(term))
    return search.order == Order::NanIsBest && !std::isnan(best);
  // Read as unsigned, the negative numbers come last.
  if (search.order == Order::Unsigned && (term < 0) != (best < 0))
    std::swap(term, best);
  return search.findsGreatest ? term > best : term < best;
}

/// Whether the body takes a term exactly if it is better than the best so far.
static bool passesTrials(Search &search, bool hasNan) {
  // Two of each sign tell signed comparisons from unsigned ones.
  SmallVector<double> numbers = {-2, -1, 1, 2};
  if (hasNan)
    numbers.push_back(std::numeric_limits<double>::quiet_NaN());
  for (double best : numbers) {
    // A search that passes NaNs by has one only from its start, and the last
    // step of the split search then does what its own first would.
    if (std::isnan(best) && search.order == Order::NanIsWorst)
      continue;
    for (double term : numbers) {
      bool wins = isBetter(search, term, best);
      for (double position : {0, 1})
        if (!Trial(search, best, term, position)
                 .gives(wins ? term : best, wins ? position : 0))
          return false;
    }
  }
  return true;
}

static bool isZeros(Value tensor) {
  Value fill = getFillValue(tensor);
  return matchPattern(fill ? fill : tensor, m_Zero());
}

std::optional<Search> Search::find(linalg::GenericOp op) {
  std::optional<LoopNest> nest = LoopNest::get(op);
  if (!nest || op.getNumResults() != 2 || nest->getReductionLoops().size() != 1)
    return std::nullopt;
  Search search{op, op.getResult(0).use_empty() ? 1U : 0U,
                nest->getReductionLoops().front()};
  Value best = op.getResult(1 - search.positionResult);
  Type element = getElementTypeOrSelf(best);
  Type position = getElementTypeOrSelf(op.getResult(search.positionResult));
  if (!best.use_empty() || !element.isSignlessIntOrFloat() ||
      element.isInteger(1) || !holdsPosition(position) ||
      !isZeros(op.getDpsInits()[search.positionResult]))
    return std::nullopt;
  std::array orders = element.isFloat()
                          ? std::array{Order::NanIsBest, Order::NanIsWorst}
                          : std::array{Order::Signed, Order::Unsigned};
  for (bool findsGreatest : {true, false}) {
    for (Order order : orders) {
      search.findsGreatest = findsGreatest;
      search.order = order;
      if (passesTrials(search, element.isFloat()))
        return search;
    }
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Splitting
//===----------------------------------------------------------------------===//

static arith::AtomicRMWKind getKind(const Search &search) {
  using Kind = arith::AtomicRMWKind;
  switch (search.order) {
  case Order::Signed:
    return search.findsGreatest ? Kind::maxs : Kind::mins;
  case Order::Unsigned:
    return search.findsGreatest ? Kind::maxu : Kind::minu;
  case Order::NanIsBest:
    return search.findsGreatest ? Kind::maximumf : Kind::minimumf;
  case Order::NanIsWorst:
    return search.findsGreatest ? Kind::maxnumf : Kind::minnumf;
  }
  llvm_unreachable("unknown order");
}

void exg::splitSearch(const Search &search) {
  linalg::GenericOp op = search.op;
  Location loc = op.getLoc();
  OpBuilder builder(op);
  Extents loops = findLoopExtents(op);
  AffineMap results = op.getIndexingMapsArray().back();
  LoopMapping same = mapLoops(getLoops(op.getContext(), 0, loops.size()));
  TensorSpec positions = TensorSpec::of(op.getResult(search.positionResult));
  Type position = positions.type.getElementType();

  auto reduce = [&](arith::AtomicRMWKind kind, Type element,
                    function_ref<Value(BodyEditor &)> buildTerm) {
    Value init =
        buildFill(builder, loc, positions.with(element),
                  arith::getIdentityValue(kind, element, builder, loc));
    return BodyEditor::build(
        builder, loc, loops, {init, llvm::to_vector(results.getResults())},
        [&](BodyEditor &body, Value sofar) {
          return arith::getReductionOp(kind, body, loc, sofar, buildTerm(body));
        });
  };
  Value best =
      reduce(getKind(search), search.term.getType(),
             [&](BodyEditor &body) { return body.take(search.term, same); });
  Value first =
      reduce(arith::AtomicRMWKind::mins, position, [&](BodyEditor &body) {
        Value term = body.take(search.term, same);
        Value isBest = buildScalar(body, ElementwiseKind::Eq,
                                   {term, body.readInPlace(best)});
        if (search.order == Order::NanIsBest)
          isBest = arith::OrIOp::create(
              body, isBest,
              buildScalar(body, ElementwiseKind::Ne, {term, term}));
        Value own = arith::IndexCastOp::create(
            body, position, linalg::IndexOp::create(body, search.loop));
        return arith::SelectOp::create(
            body, isBest, own,
            arith::getIdentityValue(arith::AtomicRMWKind::mins, position, body,
                                    loc));
      });

  // The search's own body weighs the winner against where it starts from.
  Value found = BodyEditor::buildElementwise(
      builder, loc, positions, [&](BodyEditor &body) {
        body.substitute(search.term, body.readInPlace(best));
        for (Value own : search.positions)
          body.substitute(
              own, getValueOrCreateCastToIndexLike(body, loc, own.getType(),
                                                   body.readInPlace(first)));
        return body.take(op.getBody()->back().getOperand(search.positionResult),
                         mapToIndices(results));
      });
  op.getResult(search.positionResult).replaceAllUsesWith(found);
  op.erase();
}

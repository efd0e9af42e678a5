//===- Outline.cpp - Repeated runs of ops as one subgraph -----------------===//
//
// Repeats.h finds the runs. Laid side by side, their values form *columns*, one
// for each role. A column that comes from outside the runs is an argument of
// the subgraph, and one that is used outside any run is a result:
//
//   %a = f(%x, %w1); %b = g(%a)          %b = exg.call @outlined(%x, %w1)
//   %c = f(%b, %w2); %d = g(%c)    =>    %d = exg.call @outlined(%b, %w2)
//
//===----------------------------------------------------------------------===//

#include "Analysis/Fingerprint.h"
#include "Transforms/Subgraphs/Repeats.h"
#include "exg/Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::exg {
#define GEN_PASS_DEF_OUTLINEPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// One value for each run of a repeat, all in the same role.
using Column = SmallVector<Value>;

namespace {
/// What the subgraph of a repeat takes and returns.
struct Boundary {
  explicit Boundary(const Repeat &repeat);

  /// The values from outside. Uses that agree in every run share a column.
  SmallVector<Column> inputs;
  /// For each outer use of the first run's ops, its input, if it has one.
  SmallVector<std::optional<unsigned>> inputOfUse;
  /// The results that something outside uses in at least one run.
  SmallVector<Column> outputs;
};
} // namespace

/// Calls `visit` with each column of the values that `select` gives for an op.
template <typename Select>
static void forEachColumn(const Repeat &repeat, Select select,
                          function_ref<void(const Column &)> visit) {
  for (size_t step : llvm::seq(repeat.front().size())) {
    auto rows = llvm::map_to_vector(
        repeat, [&](const Run &run) { return select(run[step]); });
    for (size_t position : llvm::seq(rows.front().size()))
      visit(llvm::map_to_vector<6>(
          rows, [&](const auto &row) -> Value { return row[position]; }));
  }
}

Boundary::Boundary(const Repeat &repeat) {
  DenseMap<Operation *, size_t> runOf;
  for (auto [number, run] : llvm::enumerate(repeat))
    for (Operation *op : run)
      runOf[op] = number;
  auto isIn = [&](Operation *op, size_t number) {
    op = op ? repeat[number].front()->getBlock()->findAncestorOpInBlock(*op)
            : nullptr;
    return runOf.contains(op) && runOf.at(op) == number;
  };

  auto getUsed = [](Operation *op) {
    return llvm::map_to_vector(getOuterUses(op),
                               [](OpOperand *use) { return use->get(); });
  };
  DenseMap<Value, SmallVector<unsigned>> inputsStartingWith;
  forEachColumn(repeat, getUsed, [&](const Column &column) {
    std::optional<unsigned> &input = inputOfUse.emplace_back();
    if (isIn(column.front().getDefiningOp(), 0))
      return;
    SmallVector<unsigned> &candidates = inputsStartingWith[column.front()];
    const unsigned *same = llvm::find_if(
        candidates, [&](unsigned id) { return inputs[id] == column; });
    input = same == candidates.end() ? inputs.size() : *same;
    if (*input == inputs.size()) {
      candidates.push_back(*input);
      inputs.push_back(column);
    }
  });

  forEachColumn(
      repeat, [](Operation *op) { return op->getResults(); },
      [&](const Column &column) {
        for (size_t number : llvm::seq(column.size()))
          if (!llvm::all_of(column[number].getUsers(), [&](Operation *user) {
                return isIn(user, number);
              }))
            return outputs.push_back(column);
      });
}

/// Whether all of `column` are one constant, which the subgraph can hold
/// itself.
static bool isSharedSource(const Column &column) {
  Operation *first = column.front().getDefiningOp();
  return first && isSource(first) && first->getNumResults() == 1 &&
         llvm::all_of(column, [&](Value value) {
           return value.getDefiningOp() &&
                  getFingerprint(value.getDefiningOp()) ==
                      getFingerprint(first);
         });
}

static GraphOp buildSubgraph(const Run &run, const Boundary &boundary) {
  Location loc = run.front()->getLoc();
  OpBuilder builder(run.front()->getParentOfType<GraphOp>());
  auto graph = GraphOp::create(builder, loc, "outlined",
                               builder.getFunctionType({}, {}));
  graph.setPrivate();
  builder.setInsertionPointToStart(graph.addEntryBlock());

  SmallVector<Value> inputs;
  for (const Column &column : boundary.inputs)
    inputs.push_back(
        isSharedSource(column)
            ? Value(
                  builder.clone(*column.front().getDefiningOp())->getResult(0))
            : graph.getBody()->addArgument(column.front().getType(), loc));
  IRMapping mapping;
  ArrayRef<std::optional<unsigned>> inputOfUse = boundary.inputOfUse;
  for (Operation *op : run)
    for (OpOperand *use : getOuterUses(builder.clone(*op, mapping)))
      if (std::optional<unsigned> input = inputOfUse.consume_front())
        use->set(inputs[*input]);
  ReturnOp::create(
      builder, loc,
      llvm::map_to_vector(boundary.outputs, [&](const Column &column) {
        return mapping.lookup(column.front());
      }));
  graph.updateTypeFromBody();
  return graph;
}

static void outline(const Repeat &repeat, SymbolTable &symbols) {
  Boundary boundary(repeat);
  GraphOp graph = buildSubgraph(repeat.front(), boundary);
  symbols.insert(graph);
  llvm::erase_if(boundary.inputs, isSharedSource);

  // One run may feed another, so all calls exist before a value is replaced.
  SmallVector<CallOp> calls;
  for (auto [number, run] : llvm::enumerate(repeat)) {
    SmallVector<Value> arguments;
    for (const Column &column : boundary.inputs)
      arguments.push_back(column[number]);
    OpBuilder builder(run.back());
    calls.push_back(CallOp::create(builder, run.front()->getLoc(),
                                   graph.getResultTypes(), graph.getName(),
                                   arguments));
  }
  for (auto [number, call] : llvm::enumerate(calls))
    for (auto [column, result] :
         llvm::zip_equal(boundary.outputs, call.getResults()))
      column[number].replaceAllUsesWith(result);
  for (const Run &run : repeat)
    for (Operation *op : llvm::reverse(run))
      op->erase();
}

namespace {
struct Outline : exg::impl::OutlinePassBase<Outline> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    for (const Repeat &repeat : findRepeats(module, minOps))
      outline(repeat, symbols);
    module.walk([](Operation *op) {
      if (isSource(op) && isOpTriviallyDead(op))
        op->erase();
    });
  }
};
} // namespace

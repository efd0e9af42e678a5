//===- ResidentLoops.cpp - Loops that the device controls -----------------===//
//
// One walk keeps an open run, as for the host's graphs. But scalar arithmetic
// and views are repeated in each run that needs them, and any other value
// passes from one run to the next through a word of its own.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/ResidentLoops.h"

#include "Analysis/Fingerprint.h"
#include "CodeGen/Lowering/Branches.h"
#include "IR/Carries.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::exg;

using Kind = ResidentLoop::Step::Kind;

namespace {
class Planner {
public:
  Planner(Operation *loop, NeedsAnalysis &needs)
      : planned{loop, {}, {}, {}}, needs(needs),
        builder(loop->getLoc(), loop->getContext()) {
    builder.setInsertionPointToEnd(planned.arithmetic.get());
  }

  std::optional<ResidentLoop> run();

private:
  int64_t takeWords(Type type) {
    return std::exchange(nextWord, nextWord + countWords(type));
  }
  /// Gives all of `values`, which have one type, the same word.
  int64_t share(ValueRange values);
  void provide(Value value);
  void append(Operation *op);
  void store(Value value, int64_t word);
  void storeAll(ValueRange values, ArrayRef<int64_t> targets);
  void close();
  void addStep(Kind kind, int64_t number = 0);

  void visitBody(Block &block);
  void visit(Operation *op);
  void visit(IfOp op);
  void visit(ForOp op);
  void visit(WhileOp op);
  void visitStructure(Operation *op);
  SmallVector<int64_t> enterLoop(Operation *op);
  bool fitsQueue() const;

  ResidentLoop planned;
  NeedsAnalysis &needs;
  ImplicitLocOpBuilder builder;
  bool isPossible = true;

  int64_t nextWord = 1;
  DenseMap<Value, int64_t> words;
  /// For each op that runs only once, the position of its run.
  DenseMap<Operation *, size_t> owners;

  DeviceRun open;
  Needs openNeeds;
  /// What the open run has at hand.
  DenseSet<Value> provided;
};
} // namespace

//===----------------------------------------------------------------------===//
// Runs
//===----------------------------------------------------------------------===//

int64_t Planner::share(ValueRange values) {
  int64_t word = takeWords(values.front().getType());
  for (Value value : values)
    words[value] = word;
  return word;
}

void Planner::provide(Value value) {
  if (DeviceRun::isRemade(value) || !provided.insert(value).second)
    return;
  Operation *op = value.getDefiningOp();
  if (auto owner = owners.find(op);
      owner != owners.end() && !words.contains(value))
    planned.runs[owner->second].stores.push_back({value, share(value)});
  if (auto word = words.find(value); word != words.end())
    return open.loads.push_back({value, word->second});
  if (op && (op->getBlock() == planned.arithmetic.get() ||
             planned.loop->isAncestor(op)))
    return append(op);
  open.arguments.insert(value);
}

void Planner::append(Operation *op) {
  for (OpOperand *use : getOuterUses(op))
    provide(use->get());
  provided.insert_range(op->getResults());
  open.ops.push_back(op);
}

void Planner::store(Value value, int64_t word) {
  provide(value);
  open.stores.push_back({value, word});
}

void Planner::storeAll(ValueRange values, ArrayRef<int64_t> targets) {
  for (auto [value, word] : llvm::zip_equal(values, targets))
    if (words.lookup(value) != word)
      store(value, word);
}

void Planner::close() {
  if (!open.ops.empty() || !open.stores.empty()) {
    planned.steps.push_back(
        {Kind::Launch, static_cast<int64_t>(planned.runs.size())});
    planned.runs.push_back(std::exchange(open, {}));
  }
  openNeeds = {};
  provided.clear();
}

void Planner::addStep(Kind kind, int64_t number) {
  close();
  planned.steps.push_back({kind, number});
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Planner::visitBody(Block &block) {
  for (Operation &op : block.without_terminator())
    if (isPossible && !needs.isFree(&op))
      visit(&op);
}

void Planner::visit(IfOp op) {
  SmallVector<int64_t> results = llvm::map_to_vector(
      op.getResults(), [&](Value result) { return share(result); });
  Value isFalse = arith::XOrIOp::create(
      builder, op.getCondition(), arith::ConstantIntOp::create(builder, 1, 1));
  SmallVector<std::pair<Block *, int64_t>, 2> arms;
  for (auto [region, condition] : llvm::zip_equal(
           op->getRegions(), std::array{op.getCondition(), isFalse})) {
    if (results.empty() && llvm::hasSingleElement(region.front()))
      continue;
    arms.emplace_back(&region.front(), takeWords(condition.getType()));
    store(condition, arms.back().second);
  }
  for (auto [arm, condition] : arms) {
    addStep(Kind::OpenIf, condition);
    visitBody(*arm);
    storeAll(arm->getTerminator()->getOperands(), results);
    addStep(Kind::Close);
  }
}

/// Returns the word of each carry.
SmallVector<int64_t> Planner::enterLoop(Operation *op) {
  return llvm::map_to_vector(getCarries(op), [&](const Carry &carry) {
    int64_t word = share(carry.getValues());
    store(carry.init->get(), word);
    return word;
  });
}

void Planner::visit(ForOp op) {
  SmallVector<int64_t> carries = enterLoop(op);
  int64_t counter = share(op.getCounter()),
          goesOn = takeWords(builder.getI1Type());
  auto count = [&](Value position, Value condition) {
    Value test = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                       position, op.getUpperBound());
    store(position, counter);
    store(condition ? arith::AndIOp::create(builder, test, condition) : test,
          goesOn);
  };
  count(op.getLowerBound(), nullptr);
  addStep(Kind::OpenWhile, goesOn);
  visitBody(*op.getBody());
  Operation *end = op.getBody()->getTerminator();
  storeAll(end->getOperands().take_back(carries.size()), carries);
  auto exit = dyn_cast<ConditionOp>(end);
  count(buildNextCounter(builder, op, op.getCounter()),
        exit ? exit.getCondition() : nullptr);
  addStep(Kind::Close);
}

/// The steps of the test come ahead of the loop, and again after its body.
void Planner::visit(WhileOp op) {
  SmallVector<int64_t> carries = enterLoop(op);
  int64_t goesOn = takeWords(builder.getI1Type());
  close();
  size_t first = planned.steps.size();
  Block &test = op.getConditionRegion().front(),
        &body = op.getBodyRegion().front();
  visitBody(test);
  auto condition = cast<ConditionOp>(test.getTerminator());
  storeAll(condition.getValues(), carries);
  store(condition.getCondition(), goesOn);
  close();
  auto testSteps = llvm::to_vector(llvm::drop_begin(planned.steps, first));

  addStep(Kind::OpenWhile, goesOn);
  visitBody(body);
  storeAll(body.getTerminator()->getOperands(), carries);
  close();
  planned.steps.append(testSteps);
  addStep(Kind::Close);
}

void Planner::visitStructure(Operation *op) {
  TypeSwitch<Operation *>(op).Case<ForOp, IfOp, WhileOp>(
      [&](auto typed) { visit(typed); });
}

void Planner::visit(Operation *op) {
  Needs own = needs.get(op), together = openNeeds;
  together.add(own);
  auto kernel = dyn_cast<KernelOp>(op);
  if (!kernel && !own.fitOneKernel()) {
    isPossible = isa<ForOp, IfOp, WhileOp>(op) &&
                 planned.steps.size() < kExgMaxRegionEntries;
    if (isPossible)
      visitStructure(op);
    return;
  }
  if (!together.fitOneKernel())
    close();
  append(op);
  owners[op] = planned.runs.size();
  openNeeds.add(own);
  if (!own.fitOneKernel()) {
    open.grid = getGrid(kernel);
    close();
  }
}

bool Planner::fitsQueue() const {
  int64_t queued = 0;
  for (const ResidentLoop::Step &step : planned.steps) {
    size_t arguments = 0;
    if (step.kind == Kind::Launch)
      for (Value argument : planned.runs[step.number].arguments)
        arguments += countWords(argument.getType());
    if (arguments > kMaxRunArguments)
      return false;
    queued += 1 + kNumStorageArguments + arguments;
  }
  return planned.steps.size() <= kExgMaxRegionEntries &&
         queued <= kExgMaxRegionWords;
}

std::optional<ResidentLoop> Planner::run() {
  if (needs.get(planned.loop).host)
    return std::nullopt;
  visitStructure(planned.loop);
  if (!isPossible || !fitsQueue())
    return std::nullopt;
  for (Value result : planned.loop->getResults())
    if (!result.use_empty())
      planned.results.push_back({result, words.at(result)});
  return std::move(planned);
}

std::optional<ResidentLoop> ResidentLoop::plan(Operation *loop,
                                               NeedsAnalysis &needs) {
  return Planner(loop, needs).run();
}

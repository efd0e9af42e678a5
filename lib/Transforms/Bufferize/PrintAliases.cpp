//===- PrintAliases.cpp - Showing where tensors lie -----------------------===//
//
// Aliases are the outcome of bufferization, so the pass bufferizes a copy of
// the module, with a probe on each tensor, and describes the models.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Structure.h"
#include "Transforms/Bufferize/Driver.h"
#include "Transforms/Bufferize/Views.h"
#include "exg/IR/SequenceOpInterface.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::exg {
#define GEN_PASS_DEF_PRINTALIASESPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Returns the tensors that the regions of `op` receive, and then its own.
static SmallVector<Value> getDefinedTensors(Operation *op) {
  SmallVector<Value> values;
  if (!isa<KernelOp>(op))
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::append_range(values, block.getArguments());
  llvm::append_range(values, op->getResults());
  llvm::erase_if(values, std::not_fn(isTensor));
  return values;
}

/// Returns the tensors that `op` takes, captures or passes to its first region.
static SetVector<Value> getUsedTensors(Operation *op) {
  SetVector<Value> values;
  values.insert_range(op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), values);
  if (isa<FunctionOpInterface>(op) || isStructured(op))
    values.insert_range(op->getRegion(0).getArguments());
  values.remove_if(std::not_fn(isTensor));
  return values;
}

/// The ids of the probes: for a value of the original, or for a structured op.
using ProbeIds = DenseMap<const void *, int64_t>;

static void insertProbes(Operation *function, const IRMapping &clones,
                         ProbeIds &ids) {
  OpBuilder builder(function->getContext());
  auto probe = [&](const void *key, Value tensor) {
    buildProbe(builder, clones.lookup(tensor),
               ids.try_emplace(key, ids.size()).first->second);
  };
  visitOutsideKernels(function, [&](Operation *op) {
    for (Value tensor : getDefinedTensors(op)) {
      builder.setInsertionPointAfterValue(clones.lookup(tensor));
      // A mask holds exactly one op.
      if (!isa<vector::MaskingOpInterface>(builder.getBlock()->getParentOp()))
        probe(tensor.getAsOpaquePointer(), tensor);
    }
    if (SetVector<Value> used = getUsedTensors(op);
        isStructured(op) && !used.empty()) {
      builder.setInsertionPointToStart(
          &clones.lookup(op)->getRegion(0).front());
      probe(op, used.front());
    }
  });
}

namespace {
class Printer {
public:
  Printer(Operation *function, const ProbeIds &ids, Model &model)
      : function(function), ids(ids), model(model), notes(model.getNotes()),
        names(function) {}

  void print();

private:
  View *findView(Value tensor) const;
  StringRef compare(View &a, View &b) const;
  raw_ostream &printName(Value tensor);
  void printPart(const BufferPart &part, const Buffer &buffer);
  void printPlace(Value tensor, View &view);
  void printOverlaps(Operation *op);
  void printSummary(Operation *op, ArrayRef<View *> results, Period period);

  Operation *function;
  const ProbeIds &ids;
  Model &model;
  const DraftNotes &notes;
  AsmState names;
  DenseMap<const Buffer *, unsigned> numbers;
  raw_ostream &os = llvm::outs();
};
} // namespace

View *Printer::findView(Value tensor) const {
  auto id = ids.find(tensor.getAsOpaquePointer());
  return id == ids.end()
             ? nullptr
             : model.findView(notes.probes.lookup(id->second).first);
}

/// Returns nothing for views of buffers that never share storage.
StringRef Printer::compare(View &a, View &b) const {
  Buffer &first = a.getBuffer(), &second = b.getBuffer();
  if (&first == &second) {
    if (!a.part.mayOverlap(b.part))
      return "is disjoint from";
    // A name that is traded or borrows stands for different storage in turn.
    bool isNested = !first.rotation && first.lenders.empty() &&
                    (a.part.contains(b.part) || b.part.contains(a.part));
    return isNested ? "must alias" : "may alias";
  }
  auto isHidden = [](Buffer &buffer) {
    return buffer.escapes || buffer.kind == Buffer::Kind::Foreign;
  };
  bool mayShare = (first.rotation && first.rotation == second.rotation) ||
                  llvm::is_contained(first.lenders, &second) ||
                  llvm::is_contained(second.lenders, &first) ||
                  (isHidden(first) && isHidden(second));
  return mayShare ? "may alias" : "";
}

raw_ostream &Printer::printName(Value tensor) {
  tensor.printAsOperand(os, names);
  return os;
}

void Printer::printPart(const BufferPart &part, const Buffer &buffer) {
  if (part.isAllOf(buffer.root->type)) {
    os << "all";
    return;
  }
  os << (part.isExact() ? "" : "some of ");
  if (part.getBound())
    part.getBound()->print(os);
  else
    os << "it";
}

void Printer::printPlace(Value tensor, View &view) {
  Buffer &buffer = view.getBuffer();
  os << "  ";
  printName(tensor)
      << ": buffer "
      << numbers.try_emplace(&buffer, numbers.size()).first->second << ", ";
  printPart(view.part, buffer);
  os << (buffer.rotation ? ", traded" : "")
     << (buffer.lenders.empty() ? "" : ", borrows") << "\n";
}

void Printer::printOverlaps(Operation *op) {
  SetVector<Value> used = getUsedTensors(op);
  for (auto [position, first] : llvm::enumerate(used)) {
    for (Value second : used.getArrayRef().drop_front(position + 1)) {
      View *a = findView(first), *b = findView(second);
      StringRef relation = a && b ? compare(*a, *b) : "";
      if (relation.empty())
        continue;
      os << "  '" << op->getName() << "': ";
      printName(first) << " " << relation << " ";
      printName(second) << "\n";
    }
  }
}

void Printer::printSummary(Operation *op, ArrayRef<View *> results,
                           Period period) {
  os << "  summary of '" << op->getName() << "'\n";
  SetVector<Value> used = getUsedTensors(op);
  for (auto [position, result] : llvm::enumerate(results)) {
    auto printRelation = [&, position = position,
                          result = result](View *other) {
      StringRef relation = result && other ? compare(*result, *other) : "";
      if (!relation.empty())
        os << "    result " << position << " " << relation << " ";
      return !relation.empty();
    };
    for (Value tensor : used)
      if (printRelation(findView(tensor)))
        printName(tensor) << "\n";
    for (auto [earlier, other] : llvm::enumerate(results.take_front(position)))
      if (printRelation(other))
        os << "result " << earlier << "\n";
  }
  for (Value tensor : used) {
    View *view = findView(tensor);
    if (!view)
      continue;
    SmallVector<BufferPart> parts;
    for (Access *write : view->getBuffer().writes) {
      BufferPart part = write->footprint.part.widen(model.getFunction());
      Copy *copy = model.findCopy(*write->step);
      if ((copy && !copy->isKept()) || write->step->begin < period.begin ||
          write->step->begin > period.end || !part.mayOverlap(view->part) ||
          llvm::any_of(parts,
                       [&](auto &known) { return known.contains(part); }))
        continue;
      parts.push_back(part);
      os << "    modifies the buffer of ";
      printName(tensor) << ": ";
      printPart(write->footprint.part, view->getBuffer());
      os << "\n";
    }
  }
}

void Printer::print() {
  os << "@" << SymbolTable::getSymbolName(function).getValue() << "\n";
  visitOutsideKernels(function, [&](Operation *op) {
    for (Value tensor : getDefinedTensors(op))
      if (View *view = tensor.getDefiningOp<tensor::EmptyOp>()
                           ? nullptr
                           : findView(tensor))
        printPlace(tensor, *view);
    if (auto id = ids.find(op);
        id != ids.end() && notes.probes.contains(id->second))
      printSummary(
          op,
          llvm::map_to_vector(op->getResults(),
                              [&](Value result) { return findView(result); }),
          model.getTimeline().getStep(notes.probes.at(id->second).second));
    else if (op != function && !op->hasTrait<OpTrait::IsTerminator>())
      printOverlaps(op);
  });
  Operation *terminator = model.getFunction().front().getTerminator();
  SmallVector<View *> results(terminator->getNumOperands());
  for (auto [position, result] : llvm::enumerate(model.getBoundary().results))
    if (result.type)
      results[position] = &model.getView(terminator->getOperand(position));
  printSummary(function, results, Period());
}

namespace {
struct PrintAliases : exg::impl::PrintAliasesPassBase<PrintAliases> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerSequenceExpansions(registry);
    registerBufferizableModels(registry);
  }

  void runOnOperation() override {
    IRMapping clones;
    OwningOpRef<ModuleOp> copy = cast<ModuleOp>(getOperation()->clone(clones));
    ProbeIds ids;
    DenseMap<Operation *, Operation *> originals;
    FunctionOrder order(getOperation());
    for (FunctionOpInterface function : order.calleesFirst) {
      originals[clones.lookup(function.getOperation())] = function;
      insertProbes(function, clones, ids);
    }
    auto print = [&](Model &model) {
      // A version of a function for other memory spaces has no original.
      if (Operation *original = originals.lookup(model.getFunction()))
        Printer(original, ids, model).print();
    };
    if (failed(bufferizeModule(*copy, BufferizePassOptions(), print)))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

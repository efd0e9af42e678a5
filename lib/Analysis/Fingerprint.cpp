//===- Fingerprint.cpp - Ops that differ only in their operands -----------===//
//
// The op is written out as a list of words. Names, attributes and types are
// uniqued, so their addresses stand for them, and the values and blocks inside
// are numbered in order of definition.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Fingerprint.h"

using namespace mlir;

exg::Fingerprint exg::getFingerprint(Operation *root) {
  Fingerprint words;
  auto addUniqued = [&](auto handle) {
    words.push_back(reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer()));
  };
  // Inner values and blocks count from one, so an outer value is zero.
  DenseMap<const void *, uintptr_t> numbers;
  auto define = [&](ValueRange values) {
    words.push_back(values.size());
    for (Value value : values) {
      addUniqued(value.getType());
      numbers.try_emplace(value.getAsOpaquePointer(), numbers.size() + 1);
    }
  };
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    addUniqued(op->getName());
    addUniqued(op->getAttrDictionary());
    define(op->getResults());
    for (Region &region : op->getRegions()) {
      words.push_back(region.getBlocks().size());
      for (Block &block : region) {
        numbers.try_emplace(&block, numbers.size() + 1);
        words.push_back(block.getOperations().size());
        define(block.getArguments());
      }
    }
  });
  root->walk([&](Operation *op) {
    words.append(
        {op->getNumOperands(), op->getNumSuccessors(), op->getNumRegions()});
    for (Value operand : op->getOperands()) {
      addUniqued(operand.getType());
      words.push_back(numbers.lookup(operand.getAsOpaquePointer()));
    }
    for (Block *successor : op->getSuccessors())
      words.push_back(numbers.lookup(successor));
  });
  return words;
}

SmallVector<OpOperand *> exg::getOuterUses(Operation *op) {
  auto uses = llvm::to_vector<6>(llvm::make_pointer_range(op->getOpOperands()));
  // Upstream's walk misses a value from another graph, as a fresh clone has.
  op->walk([&](Operation *nested) {
    for (OpOperand &use : nested->getOpOperands())
      if (nested != op &&
          !op->isAncestor(use.get().getParentBlock()->getParentOp()))
        uses.push_back(&use);
  });
  return uses;
}

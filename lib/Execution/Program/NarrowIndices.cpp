//===- NarrowIndices.cpp - Indices in 32 bits -----------------------------===//
//
// The low half of a sum or product depends only on those of its operands. So an
// address gets a narrow copy of its arithmetic, through loops too, and so does
// a comparison or division whose operands are known to fit. The wide arithmetic
// is then dead. LLVM itself narrows no loop counter.
//
//===----------------------------------------------------------------------===//

#include "Execution/Program/NarrowIndices.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace mlir::exg;

namespace {
class Narrower {
public:
  Narrower(Function &function, ScalarEvolution &evolution);

  void narrowUses();

private:
  /// Returns the low half of `value`.
  Value *narrow(Value *value);
  Value *buildNarrow(Instruction *wide);

  Function &function;
  Type *half;
  /// The ops that give the same on the low halves of their operands.
  DenseSet<Instruction *> fitting;
  DenseMap<Value *, Value *> halves;
};
} // namespace

static bool isWide(Value *value) { return value->getType()->isIntegerTy(64); }

static bool fitsInHalves(Instruction &op, ScalarEvolution &evolution) {
  bool divides = op.getOpcode() == Instruction::UDiv ||
                 op.getOpcode() == Instruction::URem;
  if (!divides && !isa<ICmpInst, MinMaxIntrinsic>(op))
    return false;
  return all_of(ArrayRef{op.getOperand(0), op.getOperand(1)},
                [&](Value *operand) {
                  if (!isWide(operand))
                    return false;
                  ConstantRange range =
                      evolution.getSignedRange(evolution.getSCEV(operand));
                  return range.getMinSignedBits() <= 32 &&
                         (!divides || range.isAllNonNegative());
                });
}

Narrower::Narrower(Function &function, ScalarEvolution &evolution)
    : function(function), half(Type::getInt32Ty(function.getContext())) {
  for (Instruction &op : instructions(function))
    if (fitsInHalves(op, evolution))
      fitting.insert(&op);
}

Value *Narrower::buildNarrow(Instruction *wide) {
  IRBuilder<> builder(wide);
  if (auto *phi = dyn_cast<PHINode>(wide)) {
    PHINode *narrowed = builder.CreatePHI(half, phi->getNumIncomingValues());
    halves[phi] = narrowed;
    for (auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
      narrowed->addIncoming(narrow(value), block);
    return narrowed;
  }
  if (isa<SelectInst>(wide)) {
    Value *first = narrow(wide->getOperand(1)),
          *second = narrow(wide->getOperand(2));
    return builder.CreateSelect(wide->getOperand(0), first, second);
  }
  if (fitting.contains(wide) ||
      is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                   wide->getOpcode())) {
    Value *first = narrow(wide->getOperand(0)),
          *second = narrow(wide->getOperand(1));
    if (auto *test = dyn_cast<ICmpInst>(wide))
      return builder.CreateICmp(test->getPredicate(), first, second);
    if (auto *extreme = dyn_cast<MinMaxIntrinsic>(wide))
      return builder.CreateBinaryIntrinsic(extreme->getIntrinsicID(), first,
                                           second);
    return builder.CreateBinOp(cast<BinaryOperator>(wide)->getOpcode(), first,
                               second);
  }
  builder.SetInsertPoint(*wide->getInsertionPointAfterDef());
  return builder.CreateTrunc(wide, half);
}

Value *Narrower::narrow(Value *value) {
  if (Value *known = halves.lookup(value))
    return known;
  auto *op = dyn_cast<Instruction>(value);
  Value *low = op ? buildNarrow(op)
                  : IRBuilder<>(&*function.getEntryBlock().begin())
                        .CreateTrunc(value, half);
  return halves[value] = low;
}

/// Applies the constant of an index to the address, where a load takes it for
/// nothing. Else each such sum would be hoisted into a register.
static void splitOffConstant(GetElementPtrInst *address) {
  using namespace PatternMatch;
  Value *variable = nullptr;
  ConstantInt *constant = nullptr;
  if (address->getNumIndices() != 1 ||
      !match(address->getOperand(1),
             m_Add(m_Value(variable), m_ConstantInt(constant))))
    return;
  address->setOperand(
      0, IRBuilder<>(address).CreateGEP(address->getSourceElementType(),
                                        address->getOperand(0), variable));
  address->setOperand(1, constant);
  address->setNoWrapFlags(GEPNoWrapFlags::none());
}

void Narrower::narrowUses() {
  for (Instruction *op :
       to_vector<0>(make_pointer_range(instructions(function)))) {
    if (isa<ICmpInst>(op) && fitting.contains(op))
      op->replaceAllUsesWith(narrow(op));
    auto *address = dyn_cast<GetElementPtrInst>(op);
    if (!address)
      continue;
    for (Use &index : drop_begin(op->operands()))
      if (isWide(index))
        index.set(narrow(index));
    splitOffConstant(address);
  }
}

PreservedAnalyses NarrowIndices::run(Function &function,
                                     FunctionAnalysisManager &analyses) {
  Narrower(function, analyses.getResult<ScalarEvolutionAnalysis>(function))
      .narrowUses();
  return PreservedAnalyses::none();
}

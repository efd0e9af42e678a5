//===- KernelOps.cpp - The unit of execution ------------------------------===//

#include "IR/Signatures.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::exg;

/// Returns the types that a body in value form has for `operands`.
static SmallVector<Type> getValueTypes(ValueRange operands) {
  return llvm::map_to_vector(operands.getTypes(), [](Type type) -> Type {
    if (auto buffer = dyn_cast<MemRefType>(type))
      return RankedTensorType::get(buffer.getShape(), buffer.getElementType());
    return type;
  });
}

std::optional<KernelOp::Band> KernelOp::getBand() {
  auto band = (*this)->getAttrOfType<DenseI64ArrayAttr>(kBandAttrName);
  if (!band || band.size() != 2 || !llvm::isUInt<32>(band[0]))
    return std::nullopt;
  return Band{static_cast<unsigned>(band[0]), band[1]};
}

void KernelOp::setBand(Band band) {
  (*this)->setDiscardableAttr(
      kBandAttrName,
      DenseI64ArrayAttr::get(getContext(), {band.loop, band.trips}));
}

/// Replaces each of `types` that is only shorter than that in `whole`, in one
/// dimension.
static void lengthen(MutableArrayRef<Type> types, TypeRange whole) {
  for (auto [type, other] : llvm::zip(types, whole)) {
    auto part = dyn_cast<RankedTensorType>(type);
    auto all = dyn_cast<RankedTensorType>(other);
    if (!part || !all || part.getRank() != all.getRank() ||
        part.getElementType() != all.getElementType())
      continue;
    int64_t shorter = 0, equal = 0;
    for (auto [size, length] :
         llvm::zip_equal(part.getShape(), all.getShape())) {
      shorter += 0 < size && size < length;
      equal += size == length;
    }
    if (shorter == 1 && equal + 1 == all.getRank())
      type = all;
  }
}

LogicalResult KernelOp::verifyRegions() {
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (getOutputs().empty() || !yield) // (C1)
    return emitOpError("needs an output and a body that ends in 'exg.yield'");

  SmallVector<Type> inputs = getValueTypes(getInputs());
  SmallVector<Type> outputs = getValueTypes(getOutputs());
  if ((*this)->hasAttr(kBandAttrName) && hasValueForm()) { // (C5)
    std::optional<Band> band = getBand();
    if (!band || band->trips < 1 || inputs.empty() || !inputs.back().isIndex())
      return emitOpError("needs a loop and its trips as a band, and the first "
                         "of them as its last input");
    lengthen(inputs, getBody()->getArgumentTypes());
    lengthen(outputs, yield.getOperandTypes());
  }
  TypeRange arguments =
      hasValueForm() ? TypeRange(inputs) : TypeRange(getOperands());
  if (failed(verifyTypesAgree(*this, "region argument", // (C2)
                              getBody()->getArgumentTypes(), arguments)))
    return failure();
  if ((hasValueForm() || getNumResults() != 0) && // (C3)
      failed(
          verifyTypesAgree(yield, "value", yield.getOperandTypes(), outputs)))
    return failure();

  for (int64_t position : getInPlace()) // (C4)
    if (static_cast<uint64_t>(position) >= inputs.size() ||
        !llvm::is_contained(outputs, inputs[position]))
      return emitOpError() << "has no input #" << position
                           << " that an output could overwrite";
  return success();
}

void KernelOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : getOperation()->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType()))
      continue;
    if (isDpsInit(&operand))
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
    else
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  }
}

#define GET_OP_CLASSES
#include "exg/IR/KernelOps.cpp.inc"

void ExgDialect::registerKernelOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/KernelOps.cpp.inc"
      >();
}

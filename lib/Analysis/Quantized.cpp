//===- Quantized.cpp - Scalars that narrow integers stand for -------------===//

#include "Analysis/Quantized.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

static std::optional<Quantized> readSteps(Value steps) {
  Value extended = steps, zeroPoint;
  if (auto difference = steps.getDefiningOp<arith::SubIOp>()) {
    extended = difference.getLhs();
    zeroPoint = difference.getRhs();
  }
  Operation *extension = extended.getDefiningOp();
  if (!steps.getType().isInteger(32) ||
      !isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(extension))
    return std::nullopt;
  return Quantized{extension->getOperand(0),
                   isa<arith::ExtUIOp>(extension),
                   extended,
                   steps,
                   zeroPoint,
                   /*scale=*/nullptr};
}

static std::optional<Quantized> readReal(Value real) {
  auto conversion = real.getDefiningOp<arith::SIToFPOp>();
  return conversion ? readSteps(conversion.getIn()) : std::nullopt;
}

std::optional<Quantized> Quantized::read(Value value) {
  if (!value.getType().isF32())
    return readSteps(value);
  auto product = value.getDefiningOp<arith::MulFOp>();
  if (!product)
    return readReal(value);
  for (unsigned side : {0, 1}) {
    if (std::optional<Quantized> found = readReal(product.getOperand(side))) {
      found->scale = product.getOperand(1 - side);
      return found;
    }
  }
  return std::nullopt;
}

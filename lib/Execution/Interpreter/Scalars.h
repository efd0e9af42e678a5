//===- Scalars.h - The interpreter's arithmetic -----------------*- C++ -*-===//

#ifndef EXG_EXECUTION_INTERPRETER_SCALARS_H
#define EXG_EXECUTION_INTERPRETER_SCALARS_H

#include "mlir/IR/Operation.h"

namespace mlir::exg::interpreter {

/// The bits of an integer, zero-extended, or those of the double that equals a
/// float.
using Scalar = uint64_t;

/// Converts between a scalar of `type` and the bits that a buffer holds.
Scalar fromBits(const APInt &bits, Type type);
APInt toBits(Scalar value, Type type);

/// Computes the result from the operands. Gives nothing if a division traps.
using ScalarFunction = std::function<std::optional<Scalar>(ArrayRef<Scalar>)>;

/// Returns what result `result` of an arith, math, index or affine op on
/// scalars computes, or null for any other op.
ScalarFunction getScalarFunction(Operation *op, unsigned result);

} // namespace mlir::exg::interpreter

#endif // EXG_EXECUTION_INTERPRETER_SCALARS_H

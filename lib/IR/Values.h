//===- Values.h - Telling tensors from buffers ------------------*- C++ -*-===//

#ifndef EXG_IR_VALUES_H
#define EXG_IR_VALUES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::exg {

inline bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

inline bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

} // namespace mlir::exg

#endif // EXG_IR_VALUES_H

//===- Dialect.h - The exg dialect, its types and attributes ----*- C++ -*-===//

#ifndef EXG_IR_DIALECT_H
#define EXG_IR_DIALECT_H

#include "mlir/IR/Attributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Types.h"

#include "exg/IR/Dialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "exg/IR/Types.h.inc"

#define GET_ATTRDEF_CLASSES
#include "exg/IR/Attributes.h.inc"

#endif // EXG_IR_DIALECT_H

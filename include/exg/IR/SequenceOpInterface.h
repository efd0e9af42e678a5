//===- SequenceOpInterface.h - Ops that expand ------------------*- C++ -*-===//

#ifndef EXG_IR_SEQUENCEOPINTERFACE_H
#define EXG_IR_SEQUENCEOPINTERFACE_H

#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/PatternMatch.h"

#include "exg/IR/SequenceOpInterface.h.inc"

#endif // EXG_IR_SEQUENCEOPINTERFACE_H

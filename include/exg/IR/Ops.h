//===- Ops.h - The operations of the exg dialect ----------------*- C++ -*-===//

#ifndef EXG_IR_OPS_H
#define EXG_IR_OPS_H

#include "exg/IR/Dialect.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace mlir::exg {

/// The storage of all variables.
struct VariableResource : SideEffects::Resource::Base<VariableResource> {
  StringRef getName() final { return "exg.variables"; }
};

/// The status of the running call.
struct StatusResource : SideEffects::Resource::Base<StatusResource> {
  StringRef getName() final { return "exg.status"; }
};

// Parents of `exg.yield`, from later files.
class KernelOp;
class ReduceWindowsOp;
class ScanOp;
class ScanRunsOp;
class ScatterSlicesOp;
class ScatterWindowsOp;
class SequenceOp;
class SortByOp;

} // namespace mlir::exg

#include "exg/IR/Enums.h.inc"

#define GET_OP_CLASSES
#include "exg/IR/GraphOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/ControlFlowOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/StateOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/StatusOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/SizeOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/IndexingOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/OrderOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/ArithmeticOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/ShapeOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/ContractionOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/LayerOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/RecurrentOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/SortingOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/SelectionOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/SignalOps.h.inc"

#define GET_OP_CLASSES
#include "exg/IR/SliceOps.h.inc"

#define GET_OP_CLASSES
#include "exg/IR/WindowOps.h.inc"

#define GET_OP_CLASSES
#include "exg/IR/MatrixOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/QuantizationOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/CompositeOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/CollectiveOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/KernelOps.h.inc"
#define GET_OP_CLASSES
#include "exg/IR/MemoryOps.h.inc"

#endif // EXG_IR_OPS_H

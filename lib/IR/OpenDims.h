//===- OpenDims.h - The open dimensions of an entry point -------*- C++ -*-===//
//
// Import gives an entry point an `index` argument for each *open dimension*,
// ahead of its inputs. Every other extent in it is computed from those:
//
//   exg.graph @main(%n: index {exg.open = #exg.open<name = "n", ...>},
//                   %x: tensor<?x8xf32> {exg.dims = ["n", ""]})
//       attributes {exg.sizes = @main_sizes}
//
// The *sizes graph* takes the same indices. It holds all checks of the extents,
// and returns the extent of each `?` in the results.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_IR_OPENDIMS_H
#define EXG_IR_OPENDIMS_H

#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Returns null unless `value` is the argument for an open dimension.
OpenDimAttr getOpenDim(Value value);

/// Returns the arguments of `function` that are open dimensions.
ArrayRef<BlockArgument> getOpenDims(FunctionOpInterface function);

/// Returns the other arguments.
ArrayRef<BlockArgument> getInputs(GraphOp entry);

/// Returns the name that is the location of `input`, or else an empty one.
StringRef getInputName(BlockArgument input);

/// Returns the name that `exg.dims` gives to dimension `dim` of an argument, or
/// else an empty one.
StringRef getDimName(FunctionOpInterface function, unsigned position,
                     unsigned dim);

/// Returns the open dimension that is dimension `dim` of `input`, or null.
BlockArgument findOpenDim(BlockArgument input, unsigned dim);

/// Returns null unless `entry` has open dimensions, and they have been checked.
GraphOp getSizesGraph(GraphOp entry);

// Each verifies the value of one attribute.
LogicalResult verifyDimNames(FunctionOpInterface function, unsigned position,
                             Attribute value);
LogicalResult verifyOpenDim(FunctionOpInterface function, unsigned position,
                            Attribute value);
LogicalResult verifySizesGraph(Operation *op, Attribute value);
LogicalResult verifyBounds(Operation *op, Attribute value);
/// `types` start with that of the result or output.
LogicalResult verifyPacked(Operation *op, Attribute value,
                           ArrayRef<Type> types);

} // namespace mlir::exg

#endif // EXG_IR_OPENDIMS_H

//===- BufferForm.h - Bringing a kernel to buffer form ----------*- C++ -*-===//

#ifndef EXG_CODEGEN_ELEMENTS_BUFFERFORM_H
#define EXG_CODEGEN_ELEMENTS_BUFFERFORM_H

#include "CodeGen/Elements/ElementEmitter.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// Checks that the operands of `kernel` are scalars or strided buffers.
LogicalResult checkBuffers(KernelOp kernel);

/// Checks that code can be generated for `kernel`, which is in value form. If
/// it has no `KernelSpace`, it is then one for `emitScalarLoops`.
LogicalResult checkGeneratable(KernelOp kernel);

/// Binds the body of `kernel` to `operands`, which stand for its own.
/// `alignments` are those of `FlatBuffer`: one for each operand, or none.
KernelBindings bindOperands(OpBuilder &builder, KernelOp kernel,
                            ValueRange operands,
                            ArrayRef<int64_t> alignments = {});

/// A generic that does not write each result element once, such as one that
/// writes a diagonal, updates a copy of its inits in scalar loops.
LogicalResult emitScalarLoops(OpBuilder &builder, KernelOp kernel,
                              ValueRange addresses);

/// Code for open extents is emitted with the values outside `kernel`. This
/// makes inputs of those.
void captureOuterValues(KernelOp kernel);

/// Views `buffer`, which is only an address, with the sizes and strides that
/// `layout` holds, in that order, for each `?` of its type.
Value restateLayout(OpBuilder &builder, Value buffer, ValueRange layout);
/// Returns what `restateLayout` takes.
SmallVector<Value> buildOpenLayout(OpBuilder &builder, Value buffer);

/// The rows of a tile are emitted apart, but share loads and addresses.
void removeRepeatedOps(KernelOp kernel);

} // namespace mlir::exg

#endif // EXG_CODEGEN_ELEMENTS_BUFFERFORM_H

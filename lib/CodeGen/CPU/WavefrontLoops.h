//===- WavefrontLoops.h - The loops of a wavefront --------------*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_WAVEFRONTLOOPS_H
#define EXG_CODEGEN_CPU_WAVEFRONTLOOPS_H

#include "CodeGen/CPU/LoopEmitter.h"
#include "CodeGen/CPU/Wavefront.h"

namespace mlir::exg {

/// Replaces the loop of `front` by loops over its passes, bands and trips.
/// Adds to `ranges` the rows to which each kernel must now keep.
void replaceByLoops(const Wavefront &front,
                    DenseMap<Operation *, RowRange> &ranges);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_WAVEFRONTLOOPS_H

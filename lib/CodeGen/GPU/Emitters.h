//===- Emitters.h - Emitting the code of a kernel's threads -----*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_EMITTERS_H
#define EXG_CODEGEN_GPU_EMITTERS_H

#include "CodeGen/Elements/ElementEmitter.h"
#include "CodeGen/GPU/BlockBuilder.h"
#include "CodeGen/GPU/ItemMapping.h"
#include "CodeGen/GPU/ProductTiling.h"
#include "CodeGen/GPU/Transposition.h"

namespace mlir::exg {

/// Holds what each of several blocks has reduced, for a second launch to
/// combine.
struct Parts {
  /// Returns the indices in `buffer` of a part of the result at `point`.
  static SmallVector<Index> locate(const Index &part, const KernelSpace &space,
                                   ArrayRef<Index> point) {
    SmallVector<Index> indices = {part};
    llvm::append_range(indices, point.take_front(space.numParallelDims));
    return indices;
  }

  FlatBuffer buffer;
};

/// These compute the results of `bindings` and store them. With a mapping or
/// tiling that has several parts, they store only those. Otherwise `parts`, if
/// given, take the place of the reduction's terms.
void emitItems(BlockBuilder &block, const KernelSpace &space,
               const ItemMapping &mapping, const KernelBindings &bindings,
               const Parts *parts = nullptr);
void emitProduct(BlockBuilder &block, const KernelSpace &space,
                 const Product &product, const ProductTiling &tiling,
                 const KernelBindings &bindings, const Parts *parts = nullptr);
void emitTransposition(BlockBuilder &block, const KernelSpace &space,
                       const Transposition &transposition,
                       const KernelBindings &bindings);

/// A collective op in a kernel, and the nest that computes its operands.
template <typename Op>
struct Collective {
  /// Returns the element of an operand at `point`.
  Value read(BlockBuilder &block, const KernelBindings &bindings, Value tensor,
             ArrayRef<Index> point) const {
    return ElementEmitter(block, bindings, point)
        .emit(tensor, space.resultAccess);
  }

  mutable Op op;
  KernelSpace space;
};

/// For each collective op: the grid that suits it, and its code for any grid.
Grid chooseGrid(const Collective<PutOp> &put);
Grid chooseGrid(const Collective<ScanRunsOp> &scan);
Grid chooseGrid(const Collective<SortRunsOp> &sort);
void emitCollective(BlockBuilder &block, const Collective<PutOp> &put,
                    const KernelBindings &bindings);
void emitCollective(BlockBuilder &block, const Collective<ScanRunsOp> &scan,
                    const KernelBindings &bindings);
void emitCollective(BlockBuilder &block, const Collective<SortRunsOp> &sort,
                    const KernelBindings &bindings);

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_EMITTERS_H

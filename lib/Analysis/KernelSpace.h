//===- KernelSpace.h - The loops of a kernel --------------------*- C++ -*-===//

#ifndef EXG_ANALYSIS_KERNELSPACE_H
#define EXG_ANALYSIS_KERNELSPACE_H

#include "Analysis/Indexing.h"
#include "exg/IR/Ops.h"

namespace mlir::exg {

/// A tensor of a kernel's body, and where the kernel's loops read it.
struct TensorAccess {
  Value tensor;
  AffineMap map;
};

/// The one loop nest that computes a kernel: a parallel loop for each dimension
/// of its results, around the loops of at most one reduction.
struct KernelSpace {
  /// Returns nothing if the body of `kernel`, in value form, is not such a
  /// nest.
  static std::optional<KernelSpace> get(KernelOp kernel);
  /// Likewise, but with all trips of the loop that has a band.
  static std::optional<KernelSpace> getWhole(KernelOp kernel);
  /// Returns the nest that computes `tensors`, which lie in the body of
  /// `kernel` and have one shape.
  static std::optional<KernelSpace> get(KernelOp kernel, ValueRange tensors);

  bool isReductionDim(unsigned dim) const { return dim >= numParallelDims; }
  bool isOpen(unsigned dim) const { return !exactExtents[dim].getConstant(); }
  /// Whether any loop is open.
  bool isOpen() const {
    return llvm::any_of(llvm::seq<unsigned>(extents.size()),
                        [&](unsigned dim) { return isOpen(dim); });
  }
  /// Returns the trips of all of `dims` together.
  Extent countTrips(ArrayRef<unsigned> dims) const;

  /// Returns the values of each loop.
  SmallVector<Interval> getBox() const {
    return llvm::map_to_vector(
        extents, [](int64_t extent) { return Interval{0, extent - 1}; });
  }
  /// Whether `loop` can run in bands: no index divides it, as that of a panel
  /// does.
  bool canBand(unsigned loop) const;
  /// Whether only the element being computed is read from `input`.
  bool isReadInPlace(BlockArgument input) const;

  /// An open loop is given with its typical trips, which are at least two.
  SmallVector<int64_t> extents;
  /// In terms of the values outside the kernel.
  Extents exactExtents;
  unsigned numParallelDims = 0;
  AffineMap resultAccess;

  /// The reduction, if any, and the access to its results.
  linalg::GenericOp reduction;
  AffineMap reductionAccess;

  /// Every distinct access, to inputs and to intermediate tensors.
  SmallVector<TensorAccess> accesses;
};

} // namespace mlir::exg

#endif // EXG_ANALYSIS_KERNELSPACE_H

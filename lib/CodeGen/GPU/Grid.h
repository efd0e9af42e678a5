//===- Grid.h - The blocks and threads of a launch --------------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_GRID_H
#define EXG_CODEGEN_GPU_GRID_H

#include "Analysis/Capacities.h"
#include "CodeGen/GPU/Machine.h"

namespace mlir::exg {

struct Grid {
  /// Returns blocks for so many tiles of work. If their number is open, or
  /// huge, each block takes several.
  static Grid cover(const Extent &tiles) {
    constexpr int64_t kMaxBlocks = int64_t{1} << 20;
    int64_t most = tiles.getConstant() ? kMaxBlocks : nvidia::kEnoughBlocks;
    return {std::clamp<int64_t>(findGreatest(tiles).value_or(most), 1, most),
            nvidia::kBlockThreads};
  }

  int64_t blocks, threads;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_GRID_H

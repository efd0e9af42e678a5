//===- Grid.h - The blocks and threads of a launch --------------*- C++ -*-===//

#ifndef EXG_CODEGEN_GPU_GRID_H
#define EXG_CODEGEN_GPU_GRID_H

#include "Analysis/Capacities.h"
#include "CodeGen/GPU/Machine.h"

namespace mlir::exg {

struct Grid {
  /// Returns blocks for so many tiles of work. Beyond some number, each block
  /// takes several.
  static Grid cover(const Extent &tiles) {
    constexpr int64_t kMaxBlocks = int64_t{1} << 20;
    int64_t most = tiles.getConstant() ? kMaxBlocks : 2 * nvidia::kEnoughBlocks;
    return {std::clamp<int64_t>(findGreatest(tiles).value_or(most), 1, most),
            nvidia::kBlockThreads,
            tiles.getConstant() ? std::nullopt : std::optional(tiles)};
  }

  int64_t blocks, threads;
  /// If it is set, the blocks from this number on have no work in a call.
  std::optional<Extent> usedBlocks = std::nullopt;
};

} // namespace mlir::exg

#endif // EXG_CODEGEN_GPU_GRID_H

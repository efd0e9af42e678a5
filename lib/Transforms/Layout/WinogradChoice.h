//===- WinogradChoice.h - Where Winograd's algorithm pays -------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_LAYOUT_WINOGRADCHOICE_H
#define EXG_TRANSFORMS_LAYOUT_WINOGRADCHOICE_H

#include "Analysis/Convolution.h"
#include "Transforms/Layout/ScratchBudget.h"
#include "Transforms/Layout/WinogradMatrices.h"

namespace mlir::exg {

/// In a tile of 2x2, each result is computed from its own window alone. In one
/// of 4x4, the rest of the tile cancels out only up to rounding.
enum class WinogradTiles : uint8_t { Local, Any };

/// A 3x3 convolution in `f32` with a constant filter and no strides or groups,
/// whose image and result are `[batch, height, width, channels]`. They may also
/// have a depth ahead of the height, along which the window has any size.
struct WinogradChoice {
  /// Returns nothing if `op` is no such convolution, or is better left direct.
  static std::optional<WinogradChoice> make(Operation *op, WinogradTiles tiles,
                                            ScratchBudget &budget);

  Convolution convolution;
  WinogradMatrices matrices;
  /// As `[sample, tap along the depth, channel, feature]`, with the samples row
  /// by row.
  ElementsAttr transformedFilter;
  /// No sum overflows if all of the image is smaller than this.
  float imageLimit;
  /// The rows of tiles that are transformed and multiplied at one time, unless
  /// all are.
  std::optional<int64_t> bandRows;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_LAYOUT_WINOGRADCHOICE_H

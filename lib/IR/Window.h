//===- Window.h - The window of a convolution or pooling --------*- C++ -*-===//

#ifndef EXG_IR_WINDOW_H
#define EXG_IR_WINDOW_H

#include "IR/Inference.h"

namespace mlir::exg {

/// The lists of `exg.conv` or `exg.pool`, with their defaults filled in.
struct Window {
  /// `op` is one of those ops, or its adaptor.
  template <typename Op>
  Window(Op op, ArrayRef<int64_t> sizes)
      : sizes(sizes), strides(op.getStrides()), dilations(op.getDilations()),
        low(op.getLow()), high(op.getHigh()),
        firstSpatialDim(op.getChannelsFirst() ? 2 : 1),
        channelDim(op.getChannelsFirst() ? 1 : sizes.size() + 1) {
    for (auto [list, fallback] :
         {std::pair(&strides, 1), std::pair(&dilations, 1), std::pair(&low, 0),
          std::pair(&high, 0)})
      if (list->empty())
        list->assign(sizes.size(), fallback);
  }

  /// Returns the spatial part of the shape of an input or a filter.
  static ArrayRef<int64_t> getSpatial(ArrayRef<int64_t> shape,
                                      bool channelsFirst) {
    return shape.slice(channelsFirst ? 2 : 1, shape.size() - 2);
  }

  Shape sizes, strides, dilations, low, high;
  size_t firstSpatialDim, channelDim;
};

} // namespace mlir::exg

#endif // EXG_IR_WINDOW_H

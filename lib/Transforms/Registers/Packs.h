//===- Packs.h - How a tensor lies in registers -----------------*- C++ -*-===//
//
// A tensor *in registers* is the result of a `tensor.from_elements`. Its
// readers take the scalars directly, so the tensor is built only if an op needs
// it whole.
//
// Arithmetic takes the elements in *groups*, each as one *pack*: a scalar, or a
// vector with a lane for each. The groups follow from the shape alone, so a
// pack that one op takes apart is mostly the very one that the next puts
// together:
//
//   tensor<3x6xf64>   three packs of vector<6xf64>
//   tensor<3x2xf64>   six scalars
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_REGISTERS_PACKS_H
#define EXG_TRANSFORMS_REGISTERS_PACKS_H

#include "Target/Target.h"
#include "mlir/IR/Builders.h"

namespace mlir::exg {

/// Positions of elements, in row-major order.
using Group = SmallVector<int64_t, 4>;

class Packing {
public:
  /// Fewer lanes would not pay for their shuffles.
  static constexpr int64_t kMinLanes = 4;

  explicit Packing(const TargetDescription &target);

  /// Returns the dimension along which the lanes lie, unless packs are scalars.
  std::optional<unsigned> findLaneDim(ArrayRef<int64_t> shape) const;
  SmallVector<Group> getGroups(ArrayRef<int64_t> shape) const;
  /// Returns groups that fill their lanes, whatever the shape.
  SmallVector<Group> getFullGroups(int64_t count) const;
  int64_t getLanes() const { return lanes; }

  SmallVector<Type> getPackTypes(RankedTensorType type) const;
  SmallVector<Value> buildPacks(ImplicitLocOpBuilder &builder,
                                Value tensor) const;
  Value buildTensor(ImplicitLocOpBuilder &builder, RankedTensorType type,
                    ValueRange packs) const;

private:
  int64_t lanes;
};

bool isInRegisters(Value tensor);

/// Returns the element of `tensor` at `position`. It is loaded only if need be.
Value readElement(ImplicitLocOpBuilder &builder, Value tensor,
                  int64_t position);

/// Builds a pack of `scalars`. If they are all one value, it is that scalar.
Value buildPack(ImplicitLocOpBuilder &builder, ArrayRef<Value> scalars);
/// Returns `pack` with `count` lanes, even if it is a scalar.
Value spread(ImplicitLocOpBuilder &builder, Value pack, int64_t count);
/// Returns the scalar in each of `count` lanes.
SmallVector<Value> takeApart(ImplicitLocOpBuilder &builder, Value pack,
                             int64_t count);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_REGISTERS_PACKS_H

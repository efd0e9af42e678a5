//===- Packs.cpp - How a tensor lies in registers -------------------------===//

#include "Transforms/Registers/Packs.h"

#include "Analysis/Indexing.h"
#include "IR/Inference.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::exg;

/// All types get the lanes of `f32`, so that a conversion regroups nothing.
Packing::Packing(const TargetDescription &target)
    : lanes(target.countLanes(sizeof(float), /*isFloat=*/true)) {}

std::optional<unsigned> Packing::findLaneDim(ArrayRef<int64_t> shape) const {
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(shape.size())))
    if (std::min(shape[dim], lanes) >= kMinLanes)
      return dim;
  return std::nullopt;
}

SmallVector<Group> Packing::getGroups(ArrayRef<int64_t> shape) const {
  std::optional<unsigned> dim = findLaneDim(shape);
  int64_t length = dim ? shape[*dim] : 1;
  int64_t stride = dim ? computeStrides(shape)[*dim] : 1;
  SmallVector<Group> groups;
  for (int64_t first : llvm::seq(ShapedType::getNumElements(shape))) {
    if (first / stride % length != 0)
      continue;
    for (Group &group : getFullGroups(length)) {
      for (int64_t &position : group)
        position = first + position * stride;
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

SmallVector<Group> Packing::getFullGroups(int64_t count) const {
  SmallVector<Group> groups;
  for (int64_t first = 0; first < count; first += lanes)
    groups.push_back(
        llvm::to_vector<4>(llvm::seq(first, std::min(first + lanes, count))));
  return groups;
}

SmallVector<Type> Packing::getPackTypes(RankedTensorType type) const {
  return llvm::map_to_vector(
      getGroups(type.getShape()), [&](const Group &group) -> Type {
        Type element = type.getElementType();
        return group.size() == 1 ? element
                                 : VectorType::get(group.size(), element);
      });
}

SmallVector<Value> Packing::buildPacks(ImplicitLocOpBuilder &builder,
                                       Value tensor) const {
  return llvm::map_to_vector(
      getGroups(shapeOf(tensor)), [&](const Group &group) {
        auto scalars = llvm::map_to_vector(group, [&](int64_t position) {
          return readElement(builder, tensor, position);
        });
        return spread(builder, buildPack(builder, scalars), group.size());
      });
}

Value Packing::buildTensor(ImplicitLocOpBuilder &builder, RankedTensorType type,
                           ValueRange packs) const {
  SmallVector<Value> elements(type.getNumElements());
  for (auto [group, pack] : llvm::zip_equal(getGroups(type.getShape()), packs))
    for (auto [position, scalar] :
         llvm::zip_equal(group, takeApart(builder, pack, group.size())))
      elements[position] = scalar;
  return tensor::FromElementsOp::create(builder, type, elements);
}

bool exg::isInRegisters(Value tensor) {
  return tensor.getDefiningOp<tensor::FromElementsOp>() != nullptr;
}

Value exg::readElement(ImplicitLocOpBuilder &builder, Value tensor,
                       int64_t position) {
  if (isInRegisters(tensor))
    return tensor.getDefiningOp()->getOperand(position);
  if (Value fill = getFillValue(tensor))
    return fill;
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return arith::ConstantOp::create(
        builder, builder.getZeroAttr(getElementTypeOrSelf(tensor)));
  auto indices = llvm::map_to_vector(
      delinearize(position, computeStrides(shapeOf(tensor))),
      [&](int64_t index) -> Value {
        return arith::ConstantIndexOp::create(builder, index);
      });
  return builder.createOrFold<tensor::ExtractOp>(tensor, indices);
}

Value exg::buildPack(ImplicitLocOpBuilder &builder, ArrayRef<Value> scalars) {
  if (llvm::all_equal(scalars))
    return scalars.front();
  return builder.createOrFold<vector::FromElementsOp>(
      VectorType::get(scalars.size(), scalars.front().getType()), scalars);
}

Value exg::spread(ImplicitLocOpBuilder &builder, Value pack, int64_t count) {
  if (count == 1 || isa<VectorType>(pack.getType()))
    return pack;
  return builder.createOrFold<vector::BroadcastOp>(
      VectorType::get(count, pack.getType()), pack);
}

SmallVector<Value> exg::takeApart(ImplicitLocOpBuilder &builder, Value pack,
                                  int64_t count) {
  if (!isa<VectorType>(pack.getType()))
    return SmallVector<Value>(count, pack);
  SmallVector<Value> scalars;
  if (DenseElementsAttr constant; matchPattern(pack, m_Constant(&constant)))
    for (Attribute lane : constant.getValues<Attribute>())
      scalars.push_back(
          arith::ConstantOp::create(builder, cast<TypedAttr>(lane)));
  else
    builder.createOrFold<vector::ToElementsOp>(scalars, pack);
  return scalars;
}

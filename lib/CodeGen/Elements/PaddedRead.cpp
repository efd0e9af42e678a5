//===- PaddedRead.cpp - Reading lanes that may be out of bounds -----------===//
//
// Most vectors lie wholly inside or wholly outside, so a branch picks a plain
// load or the padding. One on an edge is shifted if its place is static, and
// else goes lane by lane. Masked loads are no option here: NEON has none,
// and LLVM 22 for x86 drops a mask that it finds to be all false.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Elements/PaddedRead.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// A conjunction of tests, all on scalars or all on vectors. Null means true.
struct Conjunction {
  /// Adds that `index` lies in [0, extent), and returns that one test.
  Value addInBounds(LaneBuilder &builder, Value index, const Extent &extent) {
    Value end = builder.build(builder.evaluate(extent));
    if (isa<VectorType>(index.getType()))
      end = builder.broadcast(end);
    Value test =
        builder.create<arith::CmpIOp>(arith::CmpIPredicate::ult, index, end);
    holds = holds ? builder.create<arith::AndIOp>(holds, test) : test;
    return test;
  }

  Value holds;
};
} // namespace

static Value buildChoice(LaneBuilder &builder, Value condition,
                         function_ref<Value()> ifTrue,
                         function_ref<Value()> ifFalse) {
  if (!condition)
    return ifTrue();
  auto yield = [&](function_ref<Value()> arm) {
    return [&builder, arm](OpBuilder &, Location) {
      builder.create<scf::YieldOp>(arm());
    };
  };
  return builder.create<scf::IfOp>(condition, yield(ifTrue), yield(ifFalse))
      .getResult(0);
}

/// If the lanes step along `dim` alone from a static place, returns by how many
/// lanes to move them so that all lie within its `extent`.
static std::optional<int64_t> findShift(const LaneBuilder &builder,
                                        ArrayRef<Index> indices, size_t dim,
                                        const Extent &extent) {
  const Index &index = indices[dim];
  std::optional<int64_t> size = extent.getConstant();
  if (builder.mask || !size || !index.terms.empty() || index.laneStride < 1 ||
      llvm::count_if(indices, std::not_fn(&Index::isUniform)) != 1)
    return std::nullopt;
  int64_t least = llvm::divideCeilSigned(-index.constant, index.laneStride);
  int64_t most =
      llvm::divideFloorSigned(*size - 1 - index.constant, index.laneStride) -
      (builder.lanes - 1);
  return least <= most ? std::optional(std::clamp<int64_t>(0, least, most))
                       : std::nullopt;
}

/// Reads the vector `shift` lanes on, and moves its lanes into place.
static Value buildShiftedRead(LaneBuilder &builder, ArrayRef<Index> indices,
                              size_t dim, int64_t shift, Value padding,
                              function_ref<Value(ArrayRef<Index>)> read) {
  SmallVector<Index> inside(indices);
  inside[dim].constant += shift * inside[dim].laneStride;
  auto mask = llvm::map_to_vector(
      llvm::seq(-shift, builder.lanes - shift), [&](int64_t lane) {
        return lane >= 0 && lane < builder.lanes ? lane : builder.lanes;
      });
  Value elements = builder.broadcast(read(inside));
  return builder.create<vector::ShuffleOp>(elements, builder.broadcast(padding),
                                           mask);
}

static bool staysOutside(const LaneBuilder &builder, const Index &index,
                         const Extent &extent) {
  auto [least, greatest] = builder.getRange(index);
  return greatest < 0 || least >= extent.getConstant().value_or(INT64_MAX);
}

static bool staysInside(const LaneBuilder &builder, const Index &index,
                        const Extent &extent) {
  auto [least, greatest] = builder.getRange(index);
  return extent == kUnpadded || (least >= 0 && greatest < extent.getConstant());
}

Value exg::buildPaddedRead(LaneBuilder &builder, ArrayRef<Index> indices,
                           ArrayRef<Extent> shape, Value padding,
                           function_ref<Value(ArrayRef<Index>)> read) {
  if (llvm::is_contained(shape, 0))
    return padding;
  Conjunction uniformDims;
  SmallVector<size_t> laneDims;
  for (auto [dim, index, extent] : llvm::enumerate(indices, shape)) {
    if (staysOutside(builder, index, extent))
      return padding;
    if (staysInside(builder, index, extent))
      continue;
    if (index.isUniform())
      uniformDims.addInBounds(builder, builder.build(index), extent);
    else
      laneDims.push_back(dim);
  }

  bool isVector = !llvm::all_of(indices, std::mem_fn(&Index::isUniform));
  auto widen = [&](Value value) {
    return isVector ? builder.broadcast(value) : value;
  };
  auto readLaneByLane = [&]() -> Value {
    Conjunction lanes;
    SmallVector<Index> clamped(indices);
    for (size_t dim : laneDims) {
      Value index = builder.build(indices[dim]);
      Value inside = lanes.addInBounds(builder, index, shape[dim]);
      clamped[dim] = Index::of(builder.create<arith::SelectOp>(
                                   inside, index, widen(builder.build(0))),
                               shape[dim].getConstant().value_or(Index::kOpen));
    }
    // An open dimension may be empty, and then has no element to clamp to.
    llvm::SaveAndRestore restore(builder.mask);
    if (llvm::any_of(laneDims,
                     [&](size_t dim) { return !shape[dim].getConstant(); }))
      builder.mask = builder.mask ? builder.create<arith::AndIOp>(builder.mask,
                                                                  lanes.holds)
                                  : lanes.holds;
    Value elements = widen(read(clamped));
    return builder.create<arith::SelectOp>(lanes.holds, elements,
                                           widen(padding));
  };
  auto readInside = [&] {
    Conjunction ends;
    for (size_t dim : laneDims) {
      if (indices[dim].isIrregular())
        return readLaneByLane();
      if (std::optional<int64_t> shift =
              findShift(builder, indices, dim, shape[dim]))
        return buildShiftedRead(builder, indices, dim, *shift, padding, read);
      for (int64_t lane : {int64_t{0}, builder.lanes - 1})
        ends.addInBounds(builder, builder.build(indices[dim].atLane(lane)),
                         shape[dim]);
    }
    return buildChoice(
        builder, ends.holds, [&] { return widen(read(indices)); },
        readLaneByLane);
  };
  return buildChoice(builder, uniformDims.holds, readInside,
                     [&] { return widen(padding); });
}

Value exg::buildPaddedRowRead(LaneBuilder &builder, ArrayRef<Index> indices,
                              ArrayRef<Extent> shape, const FlatBuffer &source,
                              const FlatBuffer &paddingRows) {
  ArrayRef<Index> leading = indices.drop_back(paddingRows.getRank() - 1);
  if (!llvm::all_of(leading, std::mem_fn(&Index::isUniform)))
    return nullptr;
  Conjunction inside;
  for (auto [index, extent] : llvm::zip(leading, shape)) {
    if (staysOutside(builder, index, extent))
      return nullptr;
    if (staysInside(builder, index, extent))
      continue;
    Index tested = index;
    // An outer test that fails moves the next index out too, so that an inner
    // loop has just one comparison.
    if (std::optional<int64_t> size = extent.getConstant();
        size && inside.holds) {
      Value far = builder.build(*size - builder.getRange(index).first);
      tested =
          Index::of(builder.create<arith::SelectOp>(
              std::exchange(inside.holds, nullptr), builder.build(0), far)) +
          index;
    }
    inside.addInBounds(builder, builder.build(tested), extent);
  }
  std::optional<FlatBuffer> row =
      inside.holds
          ? source.selectRow(builder, inside.holds, leading, paddingRows)
          : std::nullopt;
  return row ? row->load(builder, indices.drop_front(leading.size())) : nullptr;
}

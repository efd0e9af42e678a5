//===- TensorBuilders.cpp - Building basic tensor ops ---------------------===//

#include "Transforms/TensorBuilders.h"

#include "Analysis/Shapes.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using exg::TensorSpec;
using exg::UnitSlice;

TensorSpec::TensorSpec(ArrayRef<Extent> shape, Type element)
    : type(RankedTensorType::get(
          llvm::map_to_vector(shape, std::mem_fn(&Extent::getStatic)),
          element)),
      shape(shape) {}

TensorSpec TensorSpec::of(Value tensor) {
  return fit(tensor.getType(), findShape(tensor));
}

TensorSpec TensorSpec::fit(Type type, ArrayRef<Extent> shape) {
  TensorSpec spec(type);
  for (auto [extent, size, given] :
       llvm::zip_equal(spec.shape, spec.type.getShape(), shape))
    if (ShapedType::isDynamic(size))
      extent = given;
  return spec;
}

TensorSpec TensorSpec::with(Type element) const {
  TensorSpec spec = *this;
  spec.type = RankedTensorType::get(type.getShape(), element);
  return spec;
}

Value exg::buildEmpty(OpBuilder &builder, Location loc,
                      const TensorSpec &type) {
  return tensor::EmptyOp::create(
      builder, loc, type.type,
      buildOpenSizes(builder, loc, type.type, type.shape));
}

Value exg::buildElementwise(
    OpBuilder &builder, Location loc, const TensorSpec &type, ValueRange inputs,
    function_ref<Value(OpBuilder &, ValueRange)> compute) {
  int64_t rank = type.shape.size();
  AffineMap identity = builder.getMultiDimIdentityMap(rank);
  SmallVector<AffineMap> maps;
  for (Type input : inputs.getTypes())
    maps.push_back(isa<ShapedType>(input)
                       ? identity
                       : AffineMap::get(rank, 0, builder.getContext()));
  maps.push_back(identity);
  SmallVector<utils::IteratorType> loops(rank, utils::IteratorType::parallel);
  auto generic = linalg::GenericOp::create(
      builder, loc, type.type, inputs, buildEmpty(builder, loc, type), maps,
      loops, [&](OpBuilder &body, Location, ValueRange arguments) {
        linalg::YieldOp::create(body, loc,
                                compute(body, arguments.drop_back()));
      });
  return generic.getResult(0);
}

Value exg::buildFill(OpBuilder &builder, Location loc, const TensorSpec &type,
                     Value scalar) {
  return buildElementwise(
      builder, loc, type, scalar,
      [](OpBuilder &, ValueRange elements) { return elements.front(); });
}

Value exg::buildPaddingFill(OpBuilder &builder, tensor::PadOp pad) {
  Value padding = pad.getConstantPaddingValue();
  if (padding.getParentRegion() == &pad.getRegion())
    padding = builder.clone(*padding.getDefiningOp())->getResult(0);
  return buildFill(builder, pad.getLoc(), TensorSpec::of(pad), padding);
}

Value exg::buildPadInsertion(OpBuilder &builder, tensor::PadOp pad,
                             Value padding) {
  UnitSlice middle(builder, pad.getLoc(), TensorSpec::of(pad.getSource()));
  middle.offsets = pad.getMixedLowPad();
  return middle.insert(builder, pad.getLoc(), pad.getSource(), padding);
}

Value exg::buildRearrangement(OpBuilder &builder, Location loc,
                              const TensorSpec &type, Value source,
                              AffineMap access) {
  if (source.getDefiningOp<tensor::EmptyOp>())
    return buildEmpty(builder, loc, type);
  Value result = buildFill(builder, loc, type, source);
  result.getDefiningOp<linalg::GenericOp>().setIndexingMapsAttr(
      builder.getAffineMapArrayAttr(
          {access, builder.getMultiDimIdentityMap(access.getNumDims())}));
  return result;
}

Value exg::buildTranspose(OpBuilder &builder, Location loc, Value source,
                          ArrayRef<int64_t> order) {
  auto type = cast<RankedTensorType>(source.getType());
  TensorSpec result =
      TensorSpec::fit(type.clone(applyPermutation(type.getShape(), order)),
                      applyPermutation(findShape(source), order));
  auto indices = applyPermutation(
      builder.getMultiDimIdentityMap(order.size()).getResults(),
      invertPermutationVector(order));
  return buildRearrangement(
      builder, loc, result, source,
      AffineMap::get(order.size(), 0, indices, builder.getContext()));
}

void exg::setInput(OpOperand &input, Value tensor, AffineMap map) {
  auto op = cast<linalg::GenericOp>(input.getOwner());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps[input.getOperandNumber()] = map;
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  input.set(tensor);
}

Value exg::buildAllOf(OpBuilder &builder, Location loc, ValueRange inputs,
                      ArrayRef<AffineMap> maps,
                      function_ref<Value(OpBuilder &, ValueRange)> test) {
  unsigned numLoops = maps.front().getNumDims();
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(AffineMap::get(numLoops, 0, builder.getContext()));
  SmallVector<utils::IteratorType> loops(numLoops,
                                         utils::IteratorType::reduction);
  Type type = RankedTensorType::get({}, builder.getI1Type());
  Value init = buildFill(builder, loc, type,
                         arith::ConstantIntOp::create(builder, loc, 1, 1));
  auto generic = linalg::GenericOp::create(
      builder, loc, type, inputs, init, allMaps, loops,
      [&](OpBuilder &body, Location, ValueRange arguments) {
        Value holds = test(body, arguments.drop_back());
        Value all = arith::AndIOp::create(body, loc, arguments.back(), holds);
        linalg::YieldOp::create(body, loc, all);
      });
  return buildFirstElement(builder, loc, generic.getResult(0));
}

Value exg::buildFirstElement(OpBuilder &builder, Location loc, Value tensor) {
  SmallVector<Value> indices;
  if (int64_t rank = cast<ShapedType>(tensor.getType()).getRank())
    indices.assign(rank, arith::ConstantIndexOp::create(builder, loc, 0));
  return tensor::ExtractOp::create(builder, loc, tensor, indices);
}

SmallVector<Value> exg::buildCountedLoop(
    OpBuilder &builder, Location loc, Value begin, Value end, Value step,
    ValueRange inits,
    function_ref<SmallVector<Value>(Value, ValueRange)> buildBody) {
  auto loop =
      ForOp::create(builder, loc, inits.getTypes(), begin, end, step, inits);
  OpBuilder::InsertionGuard guard(builder);
  Block *body =
      builder.createBlock(&loop.getBodyRegion(), {}, begin.getType(), loc);
  body->addArguments(inits.getTypes(),
                     SmallVector<Location>(inits.size(), loc));
  YieldOp::create(builder, loc,
                  buildBody(loop.getCounter(), loop.getRegionIterArgs()));
  return loop.getResults();
}

UnitSlice::UnitSlice(OpBuilder &builder, Location loc, const TensorSpec &tensor)
    : offsets(tensor.shape.size(), builder.getIndexAttr(0)),
      sizes(getMixedValues(
          tensor.type.getShape(),
          buildOpenSizes(builder, loc, tensor.type, tensor.shape), builder)),
      strides(tensor.shape.size(), builder.getIndexAttr(1)) {}

RankedTensorType UnitSlice::getType(Type element) const {
  return RankedTensorType::get(decomposeMixedValues(sizes).first, element);
}

UnitSlice &UnitSlice::narrow(size_t dim, ArrayRef<OpFoldResult> positions) {
  for (OpFoldResult position : positions) {
    offsets[dim] = position;
    sizes[dim] = strides[dim];
    ++dim;
  }
  return *this;
}

Value UnitSlice::extract(OpBuilder &builder, Location loc,
                         RankedTensorType type, Value whole) const {
  return tensor::ExtractSliceOp::create(builder, loc, type, whole, offsets,
                                        sizes, strides);
}

Value UnitSlice::insert(OpBuilder &builder, Location loc, Value part,
                        Value whole) const {
  return tensor::InsertSliceOp::create(builder, loc, part, whole, offsets,
                                       sizes, strides);
}

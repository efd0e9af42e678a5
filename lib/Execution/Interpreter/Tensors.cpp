//===- Tensors.cpp - Evaluating ops on tensors ----------------------------===//

#include "Analysis/Sums.h"
#include "Execution/Interpreter/Evaluator.h"
#include "IR/AffineValues.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::interpreter;

/// Calls `visit` with each index within `extents`, in row-major order.
static LogicalResult
forEachIndex(ArrayRef<int64_t> extents,
             function_ref<LogicalResult(ArrayRef<int64_t>)> visit) {
  if (llvm::is_contained(extents, 0))
    return success();
  for (SmallVector<int64_t> at(extents.size(), 0); succeeded(visit(at));) {
    size_t dim = at.size();
    while (dim > 0 && ++at[dim - 1] == extents[dim - 1])
      at[--dim] = 0;
    if (dim == 0)
      return success();
  }
  return failure();
}

static std::optional<size_t> findPosition(ArrayRef<int64_t> shape,
                                          ArrayRef<int64_t> indices) {
  size_t position = 0;
  for (auto [index, extent] : llvm::zip_equal(indices, shape)) {
    if (index < 0 || index >= extent)
      return std::nullopt;
    position = position * extent + index;
  }
  return position;
}

SmallVector<int64_t> Evaluator::getIndices(ArrayRef<OpFoldResult> list) const {
  return llvm::map_to_vector(list, [&](OpFoldResult index) -> int64_t {
    auto value = dyn_cast<Value>(index);
    return value ? values.at(value).scalar : *getConstantIntValue(index);
  });
}

FailureOr<size_t> Evaluator::locate(Operation *op, Value tensor,
                                    ArrayRef<int64_t> indices) {
  if (std::optional<size_t> position = findPosition(getShape(tensor), indices))
    return *position;
  std::string message;
  llvm::raw_string_ostream os(message);
  llvm::interleaveComma(
      indices,
      os << "an index is outside "
         << cast<RankedTensorType>(tensor.getType()).clone(getShape(tensor))
         << ": [");
  return fail(op, ExgStatusUnpredictable, message + "]");
}

FailureOr<SmallVector<size_t>> Evaluator::locateSlice(Operation *op,
                                                      Value tensor) {
  auto slice = cast<OffsetSizeAndStrideOpInterface>(op);
  SmallVector<int64_t> offsets = getIndices(slice.getMixedOffsets()),
                       strides = getIndices(slice.getMixedStrides());
  SmallVector<size_t> positions;
  auto visit = [&](ArrayRef<int64_t> at) {
    SmallVector<int64_t> indices;
    for (auto [index, offset, stride] : llvm::zip_equal(at, offsets, strides))
      indices.push_back(offset + static_cast<uint64_t>(index) * stride);
    FailureOr<size_t> position = locate(op, tensor, indices);
    positions.push_back(position.value_or(0));
    return LogicalResult(position);
  };
  if (failed(forEachIndex(getIndices(slice.getMixedSizes()), visit)))
    return failure();
  return positions;
}

static Scalar addDoubles(Scalar a, Scalar b) {
  return llvm::bit_cast<Scalar>(llvm::bit_cast<double>(a) +
                                llvm::bit_cast<double>(b));
}

FailureOr<Data> Evaluator::evaluateGeneric(linalg::GenericOp op) {
  llvm::SaveAndRestore inBody(isInElementBody, true);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Data inputs = get(op.getInputs());
  SmallVector<Elements> results;
  for (Value init : op.getDpsInits())
    results.push_back(getElements(init));
  // A long sum would drift, so the body only gives its terms, and they are
  // added here as doubles.
  auto isSum = llvm::map_to_vector(op->getResults(), [&](OpResult result) {
    return Sum::find(op, result.getResultNumber()).has_value();
  });

  auto visit = [&](ArrayRef<int64_t> at) -> LogicalResult {
    loops.assign(at);
    SmallVector<Datum, 4> arguments;
    SmallVector<Scalar *> destinations;
    for (auto [number, operand, map] :
         llvm::enumerate(op->getOperands(), maps)) {
      if (number < inputs.size() && !inputs[number].elements) {
        arguments.push_back(inputs[number]);
        continue;
      }
      auto indices =
          llvm::map_to_vector(map.getResults(), [&](AffineExpr index) {
            return exg::evaluate(index, at, at.size());
          });
      FailureOr<size_t> position = locate(op, operand, indices);
      if (failed(position))
        return failure();
      if (number < inputs.size()) {
        arguments.emplace_back((*inputs[number].elements)[*position]);
        continue;
      }
      size_t output = destinations.size();
      destinations.push_back(&results[output][*position]);
      arguments.emplace_back(isSum[output] ? llvm::bit_cast<Scalar>(-0.0)
                                           : *destinations.back());
    }
    FailureOr<Data> yielded = run(op.getRegion(), arguments);
    if (failed(yielded))
      return failure();
    for (auto [destination, datum, adds] :
         llvm::zip_equal(destinations, *yielded, isSum))
      *destination =
          adds ? addDoubles(*destination, datum.scalar) : datum.scalar;
    return success();
  };
  SmallVector<int64_t> sizes;
  for (Value operand : op->getOperands())
    if (isa<ShapedType>(operand.getType()))
      llvm::append_range(sizes, getShape(operand));
  if (failed(forEachIndex(op.getShapesToLoopsMap().compose(sizes), visit)))
    return failure();
  for (auto [elements, type, adds] :
       llvm::zip_equal(results, op.getResultTypes(), isSum))
    if (Type element = getElementTypeOrSelf(type); adds)
      for (Scalar &sum : elements)
        sum = fromBits(toBits(sum, element), element);
  return Data(std::make_move_iterator(results.begin()),
              std::make_move_iterator(results.end()));
}

FailureOr<Data> Evaluator::evaluatePad(Operation *op, ArrayRef<int64_t> shape) {
  llvm::SaveAndRestore inBody(isInElementBody, true);
  auto pad = cast<tensor::PadOp>(op);
  SmallVector<int64_t> low = getIndices(pad.getMixedLowPad());
  Elements result;
  auto visit = [&](ArrayRef<int64_t> at) -> LogicalResult {
    SmallVector<int64_t> indices;
    for (auto [index, amount] : llvm::zip_equal(at, low))
      indices.push_back(index - amount);
    if (std::optional<size_t> position =
            findPosition(getShape(pad.getSource()), indices)) {
      result.push_back(getElements(pad.getSource())[*position]);
      return success();
    }
    FailureOr<Data> padding = run(pad.getRegion(), Data(at));
    if (succeeded(padding))
      result.push_back(padding->front().scalar);
    return padding;
  };
  if (failed(forEachIndex(shape, visit)))
    return failure();
  return Data{std::move(result)};
}

FailureOr<Data> Evaluator::evaluateElements(Operation *op,
                                            ArrayRef<int64_t> shape) {
  using Result = FailureOr<Data>;
  auto locateElement = [&](Value tensor, ValueRange indices) {
    return locate(op, tensor, getIndices(SmallVector<OpFoldResult>(indices)));
  };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](linalg::GenericOp generic) { return evaluateGeneric(generic); })
      .Case([&](tensor::PadOp) { return evaluatePad(op, shape); })
      .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          [&](auto) { return get(op->getOperand(0)); })
      .Case([&](tensor::EmptyOp) {
        return Data{Elements(llvm::product_of(shape))};
      })
      .Case([&](tensor::DimOp dim) -> Result {
        ArrayRef<int64_t> sizes = getShape(dim.getSource());
        Scalar position = values.at(dim.getIndex()).scalar;
        if (position >= sizes.size())
          return fail(op, ExgStatusUnpredictable,
                      "the tensor has no such dimension");
        return Data{Datum(sizes[position])};
      })
      .Case([&](tensor::FromElementsOp) {
        Elements elements;
        for (const Datum &datum : get(op->getOperands()))
          elements.push_back(datum.scalar);
        return Data{std::move(elements)};
      })
      .Case([&](tensor::ExtractOp extract) -> Result {
        FailureOr<size_t> position =
            locateElement(extract.getTensor(), extract.getIndices());
        if (failed(position))
          return failure();
        return Data{getElements(extract.getTensor())[*position]};
      })
      .Case([&](tensor::InsertOp insert) -> Result {
        FailureOr<size_t> position =
            locateElement(insert.getDest(), insert.getIndices());
        if (failed(position))
          return failure();
        Elements elements = getElements(insert.getDest());
        elements[*position] = values.at(insert.getScalar()).scalar;
        return Data{std::move(elements)};
      })
      .Case([&](tensor::ExtractSliceOp slice) -> Result {
        FailureOr<SmallVector<size_t>> positions =
            locateSlice(op, slice.getSource());
        if (failed(positions))
          return failure();
        Elements elements;
        for (size_t position : *positions)
          elements.push_back(getElements(slice.getSource())[position]);
        return Data{std::move(elements)};
      })
      .Case([&](tensor::InsertSliceOp slice) -> Result {
        FailureOr<SmallVector<size_t>> positions =
            locateSlice(op, slice.getDest());
        if (failed(positions))
          return failure();
        Elements elements = getElements(slice.getDest());
        for (auto [position, element] :
             llvm::zip_equal(*positions, getElements(slice.getSource())))
          elements[position] = element;
        return Data{std::move(elements)};
      })
      .Default([&](Operation *) {
        return fail(op, ExgStatusError,
                    "the interpreter cannot evaluate '" +
                        op->getName().getStringRef() + "'");
      });
}

SmallVector<int64_t> Evaluator::evaluateShape(OpResult tensor) const {
  using Shape = SmallVector<int64_t>;
  auto fill = [&](ValueRange sizes) {
    return getIndices(
        getMixedValues(cast<ShapedType>(tensor.getType()).getShape(), sizes,
                       tensor.getContext()));
  };
  return TypeSwitch<Operation *, Shape>(tensor.getOwner())
      .Case(
          [&](tensor::EmptyOp empty) { return fill(empty.getDynamicSizes()); })
      .Case(
          [&](tensor::ExtractSliceOp slice) { return fill(slice.getSizes()); })
      .Case([&](tensor::ExpandShapeOp split) {
        return fill(split.getOutputShape());
      })
      .Case([&](tensor::CastOp cast) {
        return Shape(getShape(cast.getSource()));
      })
      .Case([&](DestinationStyleOpInterface update) {
        return Shape(getShape(update.getTiedOpOperand(tensor)->get()));
      })
      .Case([&](tensor::CollapseShapeOp merge) {
        return llvm::map_to_vector(
            merge.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
              return llvm::product_of(
                  getShape(merge.getSrc()).slice(group.front(), group.size()));
            });
      })
      .Case([&](tensor::PadOp pad) {
        Shape shape(getShape(pad.getSource()));
        for (auto [size, low, high] :
             llvm::zip_equal(shape, getIndices(pad.getMixedLowPad()),
                             getIndices(pad.getMixedHighPad())))
          size += low + high;
        return shape;
      })
      .Default(Shape());
}

FailureOr<Data> Evaluator::evaluateTensorOp(Operation *op) {
  auto type = op->getNumResults() == 0
                  ? nullptr
                  : dyn_cast<ShapedType>(op->getResult(0).getType());
  if (!type || llvm::all_of(op->getResultTypes(), [](Type result) {
        return cast<ShapedType>(result).hasStaticShape();
      }))
    return evaluateElements(op, type ? type.getShape() : ArrayRef<int64_t>());

  auto shapes = llvm::map_to_vector(
      op->getResults(), [&](OpResult result) { return evaluateShape(result); });
  if (llvm::product_of(shapes.front()) > kMaxElements)
    return fail(op, ExgStatusError,
                "this tensor has more than " + Twine(kMaxElements) +
                    " elements, too many for the interpreter");
  FailureOr<Data> results = evaluateElements(op, shapes.front());
  if (succeeded(results))
    for (auto [result, shape] : llvm::zip_equal(*results, shapes))
      result.shape = std::make_shared<SmallVector<int64_t>>(std::move(shape));
  return results;
}

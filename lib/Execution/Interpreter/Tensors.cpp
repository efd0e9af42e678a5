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

static std::optional<size_t> findPosition(Type tensor,
                                          ArrayRef<int64_t> indices) {
  size_t position = 0;
  for (auto [index, extent] :
       llvm::zip_equal(indices, cast<RankedTensorType>(tensor).getShape())) {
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

FailureOr<size_t> Evaluator::locate(Operation *op, Type tensor,
                                    ArrayRef<int64_t> indices) {
  if (std::optional<size_t> position = findPosition(tensor, indices))
    return *position;
  std::string message;
  llvm::raw_string_ostream os(message);
  llvm::interleaveComma(indices,
                        os << "an index is outside " << tensor << ": [");
  return fail(op, ExgStatusUnpredictable, message + "]");
}

FailureOr<SmallVector<size_t>> Evaluator::locateSlice(Operation *op,
                                                      Type tensor) {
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
      FailureOr<size_t> position = locate(op, operand.getType(), indices);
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
  if (failed(forEachIndex(op.getStaticLoopRanges(), visit)))
    return failure();
  for (auto [elements, type, adds] :
       llvm::zip_equal(results, op.getResultTypes(), isSum))
    if (Type element = getElementTypeOrSelf(type); adds)
      for (Scalar &sum : elements)
        sum = fromBits(toBits(sum, element), element);
  return Data(std::make_move_iterator(results.begin()),
              std::make_move_iterator(results.end()));
}

FailureOr<Data> Evaluator::evaluatePad(Operation *op) {
  llvm::SaveAndRestore inBody(isInElementBody, true);
  auto pad = cast<tensor::PadOp>(op);
  SmallVector<int64_t> low = getIndices(pad.getMixedLowPad());
  Elements result;
  auto visit = [&](ArrayRef<int64_t> at) -> LogicalResult {
    SmallVector<int64_t> indices;
    for (auto [index, amount] : llvm::zip_equal(at, low))
      indices.push_back(index - amount);
    if (std::optional<size_t> position =
            findPosition(pad.getSourceType(), indices)) {
      result.push_back(getElements(pad.getSource())[*position]);
      return success();
    }
    FailureOr<Data> padding = run(pad.getRegion(), Data(at));
    if (succeeded(padding))
      result.push_back(padding->front().scalar);
    return padding;
  };
  if (failed(forEachIndex(pad.getType().getShape(), visit)))
    return failure();
  return Data{std::move(result)};
}

FailureOr<Data> Evaluator::evaluateTensorOp(Operation *op) {
  using Result = FailureOr<Data>;
  auto locateElement = [&](Value tensor, ValueRange indices) {
    return locate(op, tensor.getType(),
                  getIndices(SmallVector<OpFoldResult>(indices)));
  };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](linalg::GenericOp generic) { return evaluateGeneric(generic); })
      .Case([&](tensor::PadOp) { return evaluatePad(op); })
      .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
          [&](auto) { return get(op->getOperand(0)); })
      .Case([](tensor::EmptyOp empty) {
        return Data{Elements(empty.getType().getNumElements())};
      })
      .Case([&](tensor::DimOp dim) -> Result {
        ArrayRef<int64_t> shape = dim.getSource().getType().getShape();
        Scalar position = values.at(dim.getIndex()).scalar;
        if (position >= shape.size())
          return fail(op, ExgStatusUnpredictable,
                      "the tensor has no such dimension");
        return Data{Datum(shape[position])};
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
            locateSlice(op, slice.getSourceType());
        if (failed(positions))
          return failure();
        Elements elements;
        for (size_t position : *positions)
          elements.push_back(getElements(slice.getSource())[position]);
        return Data{std::move(elements)};
      })
      .Case([&](tensor::InsertSliceOp slice) -> Result {
        FailureOr<SmallVector<size_t>> positions =
            locateSlice(op, slice.getType());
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

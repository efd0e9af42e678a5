//===- GivenSizes.cpp - The shapes and bounds that a user gives -----------===//
//
// Each is written KEY:2x3x4. The key is the position or the name of an input,
// or else the name of a dimension. What is said of a dimension holds for all
// that share its name.
//
//===----------------------------------------------------------------------===//

#include "Conversion/Import/Steps.h"
#include "IR/OpenDims.h"
#include "IR/Sizes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::exg;

namespace {
/// Sizes, by the input or else by the name of the dimension.
struct GivenSizes {
  /// `noun` says what each of `texts` is. With `takesAnyName`, a size need not
  /// be that of a dimension.
  static FailureOr<GivenSizes> parse(GraphOp entry, ArrayRef<std::string> texts,
                                     StringRef noun, bool takesAnyName);

  llvm::MapVector<BlockArgument, SmallVector<int64_t>> inputs;
  llvm::StringMap<int64_t> dims;
};
} // namespace

/// Calls `visit` with each input, dimension and name of a dimension.
static void
visitDims(GraphOp entry,
          function_ref<void(BlockArgument, unsigned, StringRef)> visit) {
  for (BlockArgument input : getInputs(entry))
    if (auto type = dyn_cast<RankedTensorType>(input.getType()))
      for (unsigned dim : llvm::seq(type.getRank()))
        visit(input, dim, getDimName(entry, input.getArgNumber(), dim));
}

FailureOr<GivenSizes> GivenSizes::parse(GraphOp entry,
                                        ArrayRef<std::string> texts,
                                        StringRef noun, bool takesAnyName) {
  ArrayRef<BlockArgument> inputs = getInputs(entry);
  SetVector<StringRef> dimNames;
  visitDims(entry, [&](BlockArgument, unsigned, StringRef name) {
    if (!name.empty())
      dimNames.insert(name);
  });

  GivenSizes given;
  for (StringRef text : texts) {
    auto [key, numbers] = text.rsplit(':');
    SmallVector<int64_t> shape;
    bool isReadable = text.contains(':') && !key.empty();
    if (!numbers.empty())
      for (StringRef number : llvm::split(numbers, 'x'))
        isReadable &=
            !number.getAsInteger(10, shape.emplace_back()) && shape.back() >= 0;
    if (!isReadable)
      return emitError(entry.getLoc())
             << "cannot read the " << noun << " '" << text
             << "'; write an argument's number and its dimensions, as in "
                "0:2x3, or a name, as in batch:8";

    size_t position = 0;
    if (key.getAsInteger(10, position))
      position = llvm::find_if(inputs,
                               [&, key = key](BlockArgument input) {
                                 return getInputName(input) == key;
                               }) -
                 inputs.begin();
    else if (position >= inputs.size() && !dimNames.contains(key))
      return emitError(entry.getLoc())
             << "the " << noun << " '" << text << "' is for argument "
             << position << ", but the entry point has " << inputs.size();
    if (position >= inputs.size()) {
      if (!(takesAnyName || dimNames.contains(key)) || shape.size() != 1)
        return emitError(entry.getLoc())
               << "the " << noun << " '" << text
               << "' is for no input, and is no size of a dimension; the "
                  "dimensions are: "
               << (dimNames.empty() ? "none" : llvm::join(dimNames, ", "));
      given.dims[key] = shape.front();
      continue;
    }
    auto type = dyn_cast<TensorType>(inputs[position].getType());
    if (!type || (type.hasRank() && type.getShape().size() != shape.size()))
      return emitError(inputs[position].getLoc())
             << "the " << noun << " '" << text << "' does not fit argument "
             << position << ", which is " << inputs[position].getType();
    given.inputs[inputs[position]] = shape;
  }
  return given;
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

LogicalResult exg::fixShapes(GraphOp entry, ArrayRef<std::string> shapes) {
  FailureOr<GivenSizes> given =
      GivenSizes::parse(entry, shapes, "shape", /*takesAnyName=*/false);
  if (failed(given))
    return failure();
  if (!shapes.empty() && !getOpenDims(entry).empty())
    return emitError(entry.getLoc(),
                     "the entry point has been imported with open dimensions, "
                     "so they cannot be fixed now");

  IRRewriter rewriter(entry.getContext());
  for (auto &[input, shape] : given->inputs) {
    auto type = cast<TensorType>(input.getType());
    if (type.hasRank() &&
        failed(verifyCompatibleShape(type.getShape(), shape))) {
      InFlightDiagnostic diag = emitError(input.getLoc())
                                << "the shape '" << input.getArgNumber() << ":";
      llvm::interleave(shape, diag, "x");
      return diag << "' does not fit argument " << input.getArgNumber()
                  << ", which is " << type;
    }
    refine(rewriter, input, type.clone(shape));
  }

  LogicalResult agree = success();
  visitDims(entry, [&](BlockArgument input, unsigned dim, StringRef name) {
    int64_t size = cast<ShapedType>(input.getType()).getDimSize(dim);
    if (name.empty() || ShapedType::isDynamic(size) || failed(agree))
      return;
    if (int64_t other = given->dims.try_emplace(name, size).first->second;
        other != size)
      agree = emitError(input.getLoc())
              << "the dimension '" << name << "' is " << size << " in argument "
              << input.getArgNumber() << ", but " << other << " elsewhere";
  });
  visitDims(entry, [&](BlockArgument input, unsigned dim, StringRef name) {
    auto found = given->dims.find(name);
    if (found == given->dims.end() || failed(agree))
      return;
    auto type = cast<RankedTensorType>(input.getType());
    SmallVector<int64_t> shape(type.getShape());
    shape[dim] = found->second;
    refine(rewriter, input, type.clone(shape));
  });
  entry.setType(entry.cloneTypeWith(entry.getBody()->getArgumentTypes(),
                                    entry.getResultTypes()));
  return agree;
}

//===----------------------------------------------------------------------===//
// Open dimensions
//===----------------------------------------------------------------------===//

/// Names each `?` of the inputs that has no name after its place.
static void nameOpenDims(GraphOp entry) {
  llvm::StringSet<> taken;
  visitDims(entry, [&](BlockArgument, unsigned, StringRef name) {
    taken.insert(name);
  });
  Builder builder(entry.getContext());
  for (BlockArgument input : entry.getArguments()) {
    if (!isDynamic(input.getType()))
      continue;
    unsigned position = input.getArgNumber();
    StringRef own = getInputName(input);
    SmallVector<Attribute> names;
    for (auto [dim, size] :
         llvm::enumerate(cast<ShapedType>(input.getType()).getShape())) {
      std::string name = getDimName(entry, position, dim).str();
      if (name.empty() && ShapedType::isDynamic(size)) {
        name = ((own.empty() ? "input" + Twine(position) : Twine(own)) +
                "_dim" + Twine(dim))
                   .str();
        while (!taken.insert(name).second)
          name += '_';
      }
      names.push_back(builder.getStringAttr(name));
    }
    entry.setArgAttr(position, ExgDialect::kDimsAttrName,
                     builder.getArrayAttr(names));
  }
}

/// The first of several open dimensions is most often a batch, and small.
static int64_t guessTypical(ShapedType type, unsigned dim) {
  constexpr int64_t kBatch = 2, kLength = 128;
  return dim == 0 && type.getNumDynamicDims() > 1 ? kBatch : kLength;
}

/// Leaves the bounds that name no dimension to `exg-check-extents`.
static void deferBounds(GraphOp entry, llvm::StringMap<int64_t> bounds) {
  visitDims(entry, [&](BlockArgument, unsigned, StringRef name) {
    bounds.erase(name);
  });
  Builder builder(entry.getContext());
  NamedAttrList deferred;
  for (const auto &[name, bound] : bounds)
    deferred.append(name, builder.getI64IntegerAttr(bound));
  if (!deferred.empty())
    entry->setAttr(ExgDialect::kBoundsAttrName,
                   deferred.getDictionary(entry.getContext()));
}

LogicalResult exg::addOpenDims(GraphOp entry, ArrayRef<std::string> bounds) {
  if (!getOpenDims(entry).empty())
    return bounds.empty()
               ? success()
               : emitError(entry.getLoc(),
                           "the entry point has been imported with open "
                           "dimensions, so they cannot be bounded now");
  nameOpenDims(entry);
  FailureOr<GivenSizes> given =
      GivenSizes::parse(entry, bounds, "bound", /*takesAnyName=*/true);
  if (failed(given))
    return failure();

  struct Open {
    int64_t typical;
    std::optional<int64_t> bound;
  };
  llvm::MapVector<StringRef, Open> dims;
  LogicalResult fits = success();
  visitDims(entry, [&](BlockArgument input, unsigned dim, StringRef name) {
    auto type = cast<ShapedType>(input.getType());
    SmallVector<int64_t, 2> limits;
    if (auto found = given->dims.find(name); found != given->dims.end())
      limits.push_back(found->second);
    if (given->inputs.contains(input))
      limits.push_back(given->inputs[input][dim]);
    Open *open =
        type.isDynamicDim(dim)
            ? &dims.try_emplace(name, Open{guessTypical(type, dim), {}})
                   .first->second
            : nullptr;
    for (int64_t limit : limits) {
      if (open)
        open->bound = std::min(limit, open->bound.value_or(kMaxBufferBytes));
      else if (limit < type.getDimSize(dim) && succeeded(fits))
        fits = emitError(input.getLoc())
               << "dimension " << dim << " of argument " << input.getArgNumber()
               << " is " << type.getDimSize(dim)
               << ", which exceeds its bound of " << limit;
    }
  });

  deferBounds(entry, std::move(given->dims));
  Builder builder(entry.getContext());
  for (auto [position, dim] : llvm::enumerate(dims)) {
    auto [typical, bound] = dim.second;
    Attribute open = builder.getAttr<OpenDimAttr>(
        dim.first, std::min(typical, bound.value_or(typical)), bound,
        /*capacity=*/false);
    (void)entry.insertArgument(position, builder.getIndexType(),
                               builder.getDictionaryAttr(builder.getNamedAttr(
                                   ExgDialect::kOpenAttrName, open)),
                               entry.getLoc());
  }
  return fits;
}

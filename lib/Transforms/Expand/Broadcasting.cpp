//===- Broadcasting.cpp - NumPy's broadcasting, with open extents ---------===//

#include "Transforms/Expand/Broadcasting.h"

#include "Analysis/Shapes.h"
#include "Transforms/Expand/Admission.h"
#include "Transforms/ExtentBuilders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::exg;

using Kind = Extent::Atom::Kind;

/// Whether `part` is `whole` cut to a constant above one, as by a slice of a
/// table. One is then 1 only if the other is too.
static bool isCutFrom(const Extent &part, const Extent &whole) {
  const Extent::Atom *least = part.getAtom();
  return least && least->kind == Kind::Min &&
         ((least->lhs == whole && least->rhs.getConstant() > 1) ||
          (least->rhs == whole && least->lhs.getConstant() > 1));
}

/// Whether `whole` is the result of broadcasting `part`.
static bool hasAbsorbed(const Extent &whole, const Extent &part) {
  const Extent::Atom *joint = whole.getAtom();
  return whole == part ||
         (joint && joint->kind == Kind::Stretch &&
          (hasAbsorbed(joint->lhs, part) || hasAbsorbed(joint->rhs, part)));
}

Extents exg::broadcastExtents(ArrayRef<Extent> a, ArrayRef<Extent> b) {
  Extents joint(a.size() < b.size() ? b : a);
  for (auto [result, first, second] :
       llvm::zip(llvm::reverse(joint), llvm::reverse(a), llvm::reverse(b))) {
    if (isCutFrom(second, first) || hasAbsorbed(first, second))
      result = first;
    else if (isCutFrom(first, second) || hasAbsorbed(second, first) ||
             (second.getConstant() && second != 1))
      result = second;
    else
      result = Extent::stretch(first, second);
  }
  return joint;
}

/// Builds `input` in `shape`, repeating the dimensions that turn out to be one.
static Value buildStretched(ImplicitLocOpBuilder &builder, Value input,
                            ArrayRef<Extent> shape) {
  Location loc = builder.getLoc();
  TensorSpec source = TensorSpec::of(input);
  auto read = [&](OpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> at;
    for (auto [dim, own, wanted] : llvm::enumerate(source.shape, shape)) {
      at.push_back(linalg::IndexOp::create(body, loc, dim));
      if (own != wanted)
        at.back() = arith::MinUIOp::create(body, loc, at.back(),
                                           buildExtent(body, loc, own - 1));
    }
    return tensor::ExtractOp::create(body, loc, input, at);
  };
  return buildElementwise(builder, loc, source.with(shape), {}, read);
}

IndexedTensor exg::readBroadcast(ImplicitLocOpBuilder &builder, Value input,
                                 ArrayRef<Extent> target,
                                 ArrayRef<AffineExpr> indices) {
  Extents own = findShape(input), stretched = own;
  IndexedTensor read{input, {}};
  for (auto [extent, wanted, index] :
       llvm::zip_equal(stretched, target.take_back(own.size()),
                       indices.take_back(own.size()))) {
    read.indices.push_back(extent == 1 && wanted != 1 ? index * 0 : index);
    // Any other extent must equal that of its loop, which is checked later.
    if (extent.getConstant() || extent == wanted || wanted == 1 ||
        isCutFrom(extent, wanted))
      continue;
    Admission(builder, builder.getLoc()).broadcasts(extent, wanted);
    extent = wanted;
  }
  if (stretched != own)
    read.tensor = buildStretched(builder, input, stretched);
  return read;
}

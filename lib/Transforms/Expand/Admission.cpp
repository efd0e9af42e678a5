//===- Admission.cpp - Conditions on extents ------------------------------===//

#include "Transforms/Expand/Admission.h"

#include "Analysis/Capacities.h"
#include "Transforms/ExtentBuilders.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::exg;

std::string Admission::name(const Extent &extent) {
  constexpr size_t kMaxReadableAtoms = 8;
  if (extent.countAtoms() > kMaxReadableAtoms)
    return "a computed size";
  return AdmitOp::escape(extent.str());
}

void Admission::admit(Value condition, const Twine &problem, const Extent &a,
                      StringRef relation, const Extent &b) {
  SmallVector<Value> numbers;
  auto describe = [&](const Extent &extent) {
    if (extent.getConstant())
      return extent.str();
    numbers.push_back(buildExtent(builder, loc, extent));
    return name(extent) + " = " + AdmitOp::kPlaceholder.str();
  };
  std::string message =
      (problem + ": " + describe(a) + " must be " + relation).str();
  message += describe(b);
  for (const Extent &count : trips)
    condition = arith::OrIOp::create(builder, loc, condition,
                                     buildTest(/*isEqual=*/false, count, 0));
  AdmitOp::create(builder, loc, condition, message, numbers);
}

Value Admission::buildTest(bool isEqual, const Extent &a, const Extent &b) {
  Value first = buildExtent(builder, loc, a);
  return arith::CmpIOp::create(builder, loc,
                               isEqual ? arith::CmpIPredicate::eq
                                       : arith::CmpIPredicate::sle,
                               first, buildExtent(builder, loc, b));
}

void Admission::equal(const Extent &a, const Extent &b, const Twine &problem) {
  if (isProvedEqual(a, b))
    return;
  bool isSwapped = a.getConstant().has_value();
  admit(buildTest(/*isEqual=*/true, a, b), problem, isSwapped ? b : a, "",
        isSwapped ? a : b);
}

void Admission::atMost(const Extent &a, const Extent &b, const Twine &problem) {
  if (isProvedAtMost(a, b) || llvm::any_of(trips, [&](const Extent &count) {
        return isProvedAtMost(a + count - 1, b);
      }))
    return;
  Value condition = buildTest(/*isEqual=*/false, a, b);
  if (a.getConstant())
    admit(condition, problem, b, "at least ", a);
  else
    admit(condition, problem, a, "at most ", b);
}

void Admission::broadcasts(const Extent &own, const Extent &target) {
  Value isOne = buildTest(/*isEqual=*/true, own, 1);
  admit(arith::OrIOp::create(builder, loc, isOne,
                             buildTest(/*isEqual=*/true, own, target)),
        "the shapes do not broadcast", own, "1 or ", target);
}

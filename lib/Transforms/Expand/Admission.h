//===- Admission.h - Conditions on extents ----------------------*- C++ -*-===//

#ifndef EXG_TRANSFORMS_EXPAND_ADMISSION_H
#define EXG_TRANSFORMS_EXPAND_ADMISSION_H

#include "Analysis/Extent.h"
#include "mlir/IR/Builders.h"

namespace mlir::exg {

/// Builds an `exg.admit` for each condition that cannot be proved. Its message
/// starts with `problem`, and goes on with the extents and their values.
class Admission {
public:
  /// No condition need hold unless all of `trips` are positive.
  Admission(OpBuilder &builder, Location loc, ArrayRef<Extent> trips = {})
      : builder(builder), loc(loc), trips(trips) {}

  void equal(const Extent &a, const Extent &b, const Twine &problem);
  void atMost(const Extent &a, const Extent &b, const Twine &problem);
  /// `own` must be one, or else `target`.
  void broadcasts(const Extent &own, const Extent &target);

  /// Returns the name of `extent`, as a part of a message.
  static std::string name(const Extent &extent);

private:
  void admit(Value condition, const Twine &problem, const Extent &a,
             StringRef relation, const Extent &b);
  Value buildTest(bool isEqual, const Extent &a, const Extent &b);

  OpBuilder &builder;
  Location loc;
  Extents trips;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_EXPAND_ADMISSION_H

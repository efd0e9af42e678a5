//===- DotInstructions.h - The target's dot products of bytes ---*- C++ -*-===//

#ifndef EXG_CODEGEN_CPU_DOTINSTRUCTIONS_H
#define EXG_CODEGEN_CPU_DOTINSTRUCTIONS_H

#include "CodeGen/Elements/Index.h"
#include "Target/Target.h"

namespace mlir::exg {

/// A vector with a quad of bytes for each lane.
struct Quads {
  Value bytes;
  bool isUnsigned;
};

/// Adds the products of the quads `a` and `b` to the vector `sums`, exactly.
/// The target must take their signs. If `pairsFit`, no two neighbouring
/// products have a sum beyond 16 bits.
Value buildDot(LaneBuilder &builder, const TargetDescription &target,
               Value sums, Quads a, Quads b, bool pairsFit);

} // namespace mlir::exg

#endif // EXG_CODEGEN_CPU_DOTINSTRUCTIONS_H

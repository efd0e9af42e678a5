//===- Marks.h - What one phase tells a later one ---------------*- C++ -*-===//

#ifndef EXG_IR_MARKS_H
#define EXG_IR_MARKS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::exg {

/// Marks a product of bytes whose signed factor is a constant in which no two
/// neighbours can make a sum overflow 16 bits.
constexpr StringLiteral kPairsFitAttrName = "exg.pairs_fit";

} // namespace mlir::exg

#endif // EXG_IR_MARKS_H

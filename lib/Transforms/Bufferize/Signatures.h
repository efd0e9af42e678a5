//===- Signatures.h - Function boundaries on buffers ------------*- C++ -*-===//
//
// A subgraph's signature follows from what its body came to. A result in a new
// static buffer becomes an output argument. One that lies in an argument or a
// global is dropped, and each caller makes that view itself:
//
//   @f(%a: tensor) -> (tensor, tensor)    updates %a, and computes another
//   @f(%a: memref, %out: memref)
//
// The signature of a public or recursive function is *fixed*: its callers are
// unknown or not yet drafted, so it may rely only on what it declares.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_SIGNATURES_H
#define EXG_TRANSFORMS_BUFFERIZE_SIGNATURES_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Whether argument `position` of `function` is marked as free to overwrite.
bool isDonated(FunctionOpInterface function, unsigned position);

/// Gives `function` a type on buffers, and returns a summary, from nothing but
/// what it declares. That serves where its body is absent or not yet known.
Summary declareSummary(FunctionOpInterface function);

/// Returns what the function of `model` does to its arguments and variables.
/// `finishSignature` adds the rest.
Summary inferSummary(Model &model, const DraftNotes &notes,
                     const Globals &globals);

/// Once `function` is materialized, turns the buffers that it returns into
/// outputs, and leaves to its callers the views that it returns.
void finishSignature(FunctionOpInterface function, const DraftNotes &notes,
                     bool isFixed, Summary &summary);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_SIGNATURES_H

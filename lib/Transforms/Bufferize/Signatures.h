//===- Signatures.h - Function boundaries on buffers ------------*- C++ -*-===//
//
// A subgraph's signature follows from what its body came to. A result in a new
// static buffer becomes an output argument. One that lies in an argument or a
// global is dropped, and each caller makes that view itself:
//
//   @f(%a: tensor) -> (tensor, tensor)    updates %a, and computes another
//   @f(%a: memref, %out: memref)
//
// A fixed signature is as its boundary declares.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_SIGNATURES_H
#define EXG_TRANSFORMS_BUFFERIZE_SIGNATURES_H

#include "Transforms/Bufferize/Model.h"

namespace mlir::exg {

/// Returns a summary from nothing but what `function` declares. That serves
/// where its body is absent or not yet known.
Summary declareSummary(FunctionOpInterface function, const Boundary &boundary);

/// Gives `function`, which has no body, its signature on buffers.
void convertDeclaration(FunctionOpInterface function, const Boundary &boundary);

/// Returns what the function of `model` does to its arguments and variables.
/// `finishSignature` adds the rest.
Summary inferSummary(Model &model, const Globals &globals);

/// Once `function` is materialized, turns the buffers that it returns into
/// outputs, and leaves to its callers the views that it returns.
void finishSignature(FunctionOpInterface function, const Boundary &boundary,
                     Summary &summary);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_SIGNATURES_H

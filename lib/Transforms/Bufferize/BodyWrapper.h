//===- BodyWrapper.h - A function of several blocks as one ------*- C++ -*-===//
//
// The model gives each buffer one block that it lasts for, and finds the
// results at one terminator. So while a function of several blocks is
// bufferized, all but the ops of its entry lie in an `scf.execute_region`, the
// *wrapper*.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_BODYWRAPPER_H
#define EXG_TRANSFORMS_BUFFERIZE_BODYWRAPPER_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::exg {

/// Leaves `function` with one block, and each `scf.execute_region` in it in the
/// normal form of Blocks.h.
void wrapBody(FunctionOpInterface function);

/// Undoes `wrapBody`, except that the function keeps a single return.
void unwrapBody(FunctionOpInterface function);

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_BODYWRAPPER_H

//===- Boundary.h - How a function meets its callers ------------*- C++ -*-===//
//
// The *boundary* of a function is all that the options and its attributes say
// of its signature on buffers, before its body is looked at.
//
// The signature of a public, external or recursive function is *fixed*: its
// callers are unknown or not yet drafted, so it may rely only on what it
// declares. Signatures.h infers the rest of the others.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_TRANSFORMS_BUFFERIZE_BOUNDARY_H
#define EXG_TRANSFORMS_BUFFERIZE_BOUNDARY_H

#include "exg/Transforms/Passes.h"

namespace mlir::exg {

/// On a result: it lies in the argument of this number, and is no new buffer.
constexpr StringLiteral kResultInArgumentAttrName = "bufferize.aliases";

/// Returns the dense buffer type that `options` give a tensor of `type`.
BaseMemRefType getDefaultBufferType(Type type,
                                    const BufferizePassOptions &options);

/// Returns the same in `layout`.
BaseMemRefType getDefaultBufferType(Type type,
                                    const BufferizePassOptions &options,
                                    bufferization::LayoutMapOption layout);

struct Boundary {
  struct Argument {
    enum class Role {
      /// It was no tensor, or stays one.
      Other,
      ReadOnly,
      Donated,
      /// The body decides whether callers have to donate it.
      Inferred,
      /// It is added, for a result to be written to.
      Output,
    };
    bool isInput() const { return role != Role::Other && role != Role::Output; }

    Role role = Role::Other;
    Type type;
  };

  struct Result {
    /// Null if it is no tensor, or stays one.
    BaseMemRefType type = nullptr;
    /// The argument that is declared to hold it.
    std::optional<unsigned> holder = std::nullopt;
  };

  /// Fails, with a diagnostic, on an attribute that asks for the impossible.
  static FailureOr<Boundary> choose(FunctionOpInterface function,
                                    bool isRecursive,
                                    const BufferizePassOptions &options);

  /// Gives `function` the arguments that are outputs.
  void addOutputs(FunctionOpInterface function) const;
  /// Adds a last argument of `type`, with the attributes of result `position`.
  void addOutput(FunctionOpInterface function, unsigned position, Type type,
                 Location loc) const;

  SmallVector<Argument> arguments;
  SmallVector<Result> results;
  bool isFixed = true;
  /// Whether the tensors of the signature stay tensors.
  bool keepsTensors = false;
  /// Whether a fixed result may lie in a donated argument.
  bool returnsInPlace = false;
  /// Whether a result has the memory space, and the layout, that it comes in.
  bool infersSpaces = false, infersLayouts = false;
  bool marksOutputs = false;
};

} // namespace mlir::exg

#endif // EXG_TRANSFORMS_BUFFERIZE_BOUNDARY_H

//===- Executable.h - The part of a program that never changes --*- C++ -*-===//
//
// Compiling and loading a saved program both end in an executable. Any number
// of programs run from one, each with an arena and variables of its own.
//
//===----------------------------------------------------------------------===//

#ifndef EXG_EXECUTION_JIT_EXECUTABLE_H
#define EXG_EXECUTION_JIT_EXECUTABLE_H

#include "Execution/JIT/LinkedCode.h"
#include "Execution/Program/Compilation.h"

namespace mlir::exg {

class MappedFile;

struct Executable {
  /// Takes the addresses of a function's arguments, then that of its result.
  using PackedFunction = void (*)(void **);

  /// Makes machine code of `lowered`, and takes its constants.
  static llvm::Expected<std::shared_ptr<const Executable>>
  generate(ModuleOp lowered, Compilation compilation);

  /// Makes `object` ready to call.
  llvm::Error link();
  /// Fails once `storage` no longer holds what was loaded.
  llvm::Error checkStorage() const;

  Compilation compilation;
  ArrayRef<char> object, constants;
  VariableValues initialValues;
  /// What the storage of the variables ends with, unless they are spoiled.
  uint64_t seal = 0;
  /// Owns `object` and `constants`.
  std::shared_ptr<const void> storage;
  /// `storage`, if that is a file.
  const MappedFile *file = nullptr;

  LinkedCode code;
  /// By the name of the entry.
  llvm::StringMap<PackedFunction> functions, sizesFunctions;
};

} // namespace mlir::exg

#endif // EXG_EXECUTION_JIT_EXECUTABLE_H

//===- Symbols.h - The symbols of a lowered module --------------*- C++ -*-===//

#ifndef EXG_CODEGEN_LOWERING_SYMBOLS_H
#define EXG_CODEGEN_LOWERING_SYMBOLS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::exg {

/// These are followed by the name of a graph.
constexpr llvm::StringLiteral kEntryPrefix = "exg_entry_";
constexpr llvm::StringLiteral kSizesPrefix = "exg_sizes_";
constexpr llvm::StringLiteral kSubgraphPrefix = "exg_graph_";
constexpr llvm::StringLiteral kArenaBytesPrefix = "exg_arena_bytes_";

constexpr llvm::StringLiteral kConstantsName = "exg_constants";
constexpr llvm::StringLiteral kConstantsBytesName = "exg_constants_bytes";
constexpr llvm::StringLiteral kInitialVariablesName = "exg_initial_variables";
constexpr llvm::StringLiteral kVariablesBytesName = "exg_variables_bytes";

/// Followed by a number.
constexpr llvm::StringLiteral kKernelPrefix = "exg_kernel_";
/// The `gpu.module`, until it becomes the image.
constexpr llvm::StringLiteral kDeviceModuleName = "exg_kernels";
/// A module for a GPU has an `ExgDeviceCode`, which points to the image.
constexpr llvm::StringLiteral kDeviceCodeName = "exg_device_code";
constexpr llvm::StringLiteral kDeviceImageName = "exg_device_image";

/// The members of `ExgContext`, in order. Those ahead of `Needed` are pointers.
enum class ContextField : uint8_t {
  ParallelFor,
  Pool,
  Failure,
  Device,
  IsCancelled,
  CancelData,
  Outgrown,
  Needed,
  Message
};

/// Starts the functions through which this process calls the others.
constexpr llvm::StringLiteral kPackedPrefix = "packed_";

} // namespace mlir::exg

#endif // EXG_CODEGEN_LOWERING_SYMBOLS_H

//===- Entry.h - What an entry point takes and gives ------------*- C++ -*-===//

#ifndef EXG_EXECUTION_PROGRAM_ENTRY_H
#define EXG_EXECUTION_PROGRAM_ENTRY_H

#include "Execution/Program/Array.h"
#include "IR/Rings.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::exg {

/// What one call takes and gives.
struct CallSizes {
  /// For each open dimension.
  SmallVector<int64_t, 4> extents;
  int64_t arenaBytes = 0;
  /// For each input, and then each output.
  SmallVector<SmallVector<int64_t, 4>> shapes;
  SmallVector<int64_t> bytes;
};

struct OpenDim {
  std::string name;
  std::optional<int64_t> bound;
  /// Whether it is the extent of no input, but a capacity for the caller to
  /// choose.
  bool isCapacity;
};

/// What users get from a call.
struct Result {
  RankedTensorType type;
  /// The position of the output that holds it.
  size_t output;
  /// Whether its shape depends on data. The next output then has that.
  bool isPacked;
};

struct Entry {
  /// Says how `inputs` differ from the arguments, if they do. There must be as
  /// many. Open dimensions are left to `readExtents`.
  llvm::Error checkInputs(ArrayRef<Array> inputs) const;
  /// Returns the extent of each open dimension, and zero for a capacity, or
  /// says where the shapes of the inputs disagree on one.
  llvm::Expected<SmallVector<int64_t, 4>>
  readExtents(ArrayRef<ArrayRef<int64_t>> shapes) const;
  /// `outputExtents` has the extents of each output in turn.
  CallSizes getSizes(ArrayRef<int64_t> extents, int64_t arena,
                     ArrayRef<int64_t> outputExtents) const;
  llvm::Expected<std::vector<Array>>
  createOutputs(const CallSizes &sizes) const;
  /// Returns the results that `outputs` hold.
  std::vector<Array> unpack(std::vector<Array> outputs) const;
  /// Whether a caller cannot know ahead what a call needs, or gives.
  bool dependsOnData() const;

  std::string name;
  /// Unlike an array, these may have integers of any width, or indices.
  SmallVector<RankedTensorType> inputTypes, outputTypes;
  SmallVector<Result> results;
  /// The name that is the location of each input, or else nothing.
  SmallVector<std::string, 0> inputNames;
  /// Those of `exg.name`, or else nothing.
  SmallVector<std::string, 0> outputNames;
  SmallVector<OpenDim, 0> openDims;
  /// For each dimension of each input and output, the open dimension that it
  /// is.
  SmallVector<SmallVector<std::optional<unsigned>>, 0> dims;
  /// For each output, if it has a bound.
  SmallVector<std::optional<int64_t>> mostOutputBytes;
  /// From the inputs to the results.
  FunctionType type;
  /// For each input, whether a call may overwrite it.
  SmallVector<bool> isDonated;
  /// These are known once there is a plan. An open arena has no one size.
  std::optional<int64_t> arenaBytes = 0;

  SmallVector<std::string, 0> writtenVariables;
};

struct Variable {
  std::string name;
  RankedTensorType type;
  /// In the variables of compiled code.
  int64_t offset = 0;
  /// If it holds the lengths of variables that grow: for each element, the name
  /// of that variable and the dimension.
  SmallVector<std::pair<std::string, int64_t>, 0> lengthsOf;
  /// Set if compiled code keeps it as a ring.
  struct Ring {
    RingLayout layout;
    ShapedType store;
    int64_t slotOffset;
  };
  std::optional<Ring> ring = std::nullopt;

  /// Visits the offset in the storage, that in the value, and the bytes of each
  /// run that they share. `slot` is what the slot of a ring holds.
  void forEachRun(int64_t slot,
                  function_ref<void(int64_t, int64_t, int64_t)> visit) const;
};

/// The bytes of each variable of a program. One that is all zeros has none.
using VariableValues = std::vector<std::vector<char>>;

/// Returns the type that callers see, which is unsigned or complex if
/// `attributes` say so.
RankedTensorType getDeclaredType(Type type, DictionaryAttr attributes);

/// Returns the type that compiled code sees, in which the two parts of a
/// complex number are a last dimension.
RankedTensorType getStoredType(RankedTensorType declared);
/// Returns its rank. Calls need that, and must make no type.
int64_t getStoredRank(RankedTensorType declared);

/// Returns the public functions and graphs that have a body.
SmallVector<std::string> findAllEntries(ModuleOp module);

/// Sets `selected` to `options` with the default entry named.
LogicalResult selectEntries(ModuleOp module, const PipelineOptions &options,
                            PipelineOptions &selected);

/// Returns the entries that `selected` names. `module` must be imported, and
/// may be bufferized.
std::vector<Entry> readEntries(ModuleOp module,
                               const PipelineOptions &selected);

/// The same goes for `module` here. The slots of rings are left out.
std::vector<Variable> readVariables(ModuleOp module);

/// Fails if `module` calls a graph that has no body.
LogicalResult checkSelfContained(ModuleOp module);

} // namespace mlir::exg

#endif // EXG_EXECUTION_PROGRAM_ENTRY_H

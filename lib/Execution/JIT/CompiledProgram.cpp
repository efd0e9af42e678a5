//===- CompiledProgram.cpp - A program as machine code --------------------===//

#include "Execution/JIT/CompiledProgram.h"

#include "CodeGen/Lowering/Seals.h"
#include "IR/Sizes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

llvm::Error CompiledProgram::attach(std::shared_ptr<const Executable> shared) {
  executable = std::move(shared);
  entries = executable->compilation.entries;
  variables = executable->compilation.variables;
  report = executable->compilation.report;
  if (llvm::Error error = prepare(report.isOpen ? 0 : report.arenaBytes))
    return error;
  return resetVariables() ? llvm::createStringError(getFailure())
                          : llvm::Error::success();
}

llvm::Expected<std::unique_ptr<CompiledProgram>>
CompiledProgram::start(std::shared_ptr<const Executable> executable) {
  std::unique_ptr<CompiledProgram> program =
      executable->compilation.target == Target::Cpu ? createCpuProgram()
                                                    : createGpuProgram();
  if (llvm::Error error = program->attach(std::move(executable)))
    return error;
  return program;
}

llvm::Error CompiledProgram::checkShareable() const {
  if (profile)
    return llvm::createStringError("a profiled program cannot be copied or "
                                   "saved; compile it without 'profile'");
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<CompiledProgram>>
CompiledProgram::startSibling() const {
  if (llvm::Error error = checkShareable())
    return error;
  std::unique_ptr<CompiledProgram> sibling = createSibling();
  sibling->isPoisoning = isPoisoning;
  if (llvm::Error error = sibling->attach(executable))
    return error;
  return sibling;
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// Calls `function` with `context` and the elements of each of `lists`.
template <typename... Lists>
static ExgStatus callPacked(Executable::PackedFunction function,
                            ExgContext *context, Lists... lists) {
  int32_t status = ExgStatusError;
  SmallVector<const void *, 16> addresses = {static_cast<void *>(&context)};
  (llvm::append_range(addresses, llvm::make_pointer_range(lists)), ...);
  addresses.push_back(&status);
  function(const_cast<void **>(addresses.data()));
  return static_cast<ExgStatus>(status);
}

ExgStatus CompiledProgram::invoke(const Entry &entry, ArrayRef<int64_t> extents,
                                  ArrayRef<const void *> buffers) {
  constexpr size_t kNumStorages = 3;
  return callPacked(executable->functions.at(entry.name), &context,
                    buffers.take_front(kNumStorages), extents,
                    buffers.drop_front(kNumStorages));
}

ExgStatus CompiledProgram::computeSizes(const Entry &entry,
                                        ArrayRef<int64_t> extents,
                                        MutableArrayRef<int64_t> results) {
  int64_t *address = results.data();
  return callPacked(executable->sizesFunctions.at(entry.name), &context,
                    extents, ArrayRef(address));
}

ExgStatus CompiledProgram::execute(const Entry &entry, const CallSizes &sizes,
                                   ArrayRef<void *> inputs,
                                   ArrayRef<void *> outputs) {
  return guardCall(entry, sizes,
                   [&] { return call(entry, sizes, inputs, outputs); });
}

ExgStatus CompiledProgram::guardCall(const Entry &entry, const CallSizes &sizes,
                                     function_ref<ExgStatus()> run) {
  if (ExgStatus status = checkConstants())
    return status;
  if (ExgStatus status = checkVariables())
    return status;
  if (!entry.arenaBytes) {
    report.arenaBytes = sizes.arenaBytes;
    report.inputBytes =
        llvm::sum_of(ArrayRef(sizes.bytes).take_front(entry.inputTypes.size()));
    report.outputBytes =
        llvm::sum_of(ArrayRef(sizes.bytes).take_back(entry.outputTypes.size()));
  }
  unfinished = &entry;
  ExgStatus status = run();
  if (status == ExgStatusValid)
    unfinished = nullptr;
  // Constants that changed under the call void its results, and its failure.
  if (ExgStatus changed = checkConstants()) {
    spoiled.insert_range(entry.writtenVariables);
    return changed;
  }
  return status;
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

ExgStatus CompiledProgram::copyRuns(
    const Variable &variable,
    function_ref<ExgStatus(int64_t, int64_t, int64_t)> copy) {
  int64_t slot = 0;
  ExgStatus status =
      variable.ring ? readState(variable.ring->slotOffset, &slot, sizeof(slot))
                    : ExgStatusValid;
  variable.forEachRun(
      slot, [&](int64_t inState, int64_t inValue, int64_t bytes) {
        status = status ? status : copy(inState, inValue, bytes);
      });
  return status;
}

std::optional<int64_t> CompiledProgram::getSealOffset() const {
  int64_t bytes = executable->compilation.getVariableBytes();
  return bytes == 0 ? std::nullopt : std::optional(bytes - kSealBytes);
}

ExgStatus CompiledProgram::seal() {
  std::optional<int64_t> offset = getSealOffset();
  return offset && spoiled.empty()
             ? writeState(*offset, &executable->seal, kSealBytes)
             : ExgStatusValid;
}

void CompiledProgram::noteUnfinishedCall() {
  const Entry *entry = std::exchange(unfinished, nullptr);
  uint64_t found = 0;
  std::optional<int64_t> offset = getSealOffset();
  if (entry && offset &&
      (readState(*offset, &found, kSealBytes) || found != executable->seal))
    spoiled.insert_range(entry->writtenVariables);
}

ExgStatus CompiledProgram::checkVariables() {
  noteUnfinishedCall();
  if (spoiled.empty())
    return ExgStatusValid;
  constexpr size_t kMaxNamed = 8;
  return fail(
      ExgStatusError,
      "a call that did not finish has left variables half updated: '" +
          llvm::join(spoiled.getArrayRef().take_front(kMaxNamed), "', '") +
          (spoiled.size() > kMaxNamed ? "' and more" : "'") +
          "; set, restore or reset them");
}

ExgStatus CompiledProgram::copyOut(const Variable &variable, void *data) {
  return copyRuns(
      variable, [&](int64_t inState, int64_t inValue, int64_t bytes) {
        return readState(inState, static_cast<char *>(data) + inValue, bytes);
      });
}

ExgStatus CompiledProgram::copyIn(const Variable &variable, const void *data) {
  return copyRuns(
      variable, [&](int64_t inState, int64_t inValue, int64_t bytes) {
        return writeState(inState, static_cast<const char *>(data) + inValue,
                          bytes);
      });
}

ExgStatus CompiledProgram::write(const Variable &variable, const void *data) {
  noteUnfinishedCall();
  // This copy may not finish either.
  spoiled.insert(variable.name);
  if (ExgStatus status = copyIn(variable, data))
    return status;
  spoiled.remove(variable.name);
  return seal();
}

/// Rows that were cut off may hold what a user meant to be rid of.
static void eraseBeyond(int64_t length, int64_t axis, RankedTensorType type,
                        MutableArrayRef<char> value) {
  int64_t rowBytes = llvm::product_of(type.getShape().drop_front(axis + 1),
                                      getElementBytes(type.getElementType()));
  int64_t blockBytes = rowBytes * type.getDimSize(axis);
  for (; !value.empty(); value = value.drop_front(blockBytes))
    llvm::fill(value.take_front(blockBytes).drop_front(length * rowBytes), 0);
}

ExgStatus CompiledProgram::readAll(VariableValues &values) {
  if (ExgStatus status = checkVariables())
    return status;
  // By the name of a variable that grows, its length and its axis.
  llvm::StringMap<std::pair<int64_t, int64_t>> growths;
  for (const Variable &variable : variables) {
    if (variable.lengthsOf.empty())
      continue;
    SmallVector<int64_t> lengths(variable.lengthsOf.size());
    if (ExgStatus status = read(variable, lengths.data()))
      return status;
    for (auto [grown, length] : llvm::zip_equal(variable.lengthsOf, lengths))
      growths[grown.first] = {length, grown.second};
  }
  values.assign(variables.size(), {});
  for (auto [variable, kept] : llvm::zip_equal(variables, values)) {
    std::vector<char> value(getByteSize(variable.type));
    if (ExgStatus status = read(variable, value.data()))
      return status;
    if (auto growth = growths.find(variable.name); growth != growths.end())
      eraseBeyond(growth->second.first, growth->second.second, variable.type,
                  value);
    if (llvm::any_of(value, llvm::identity()))
      kept = std::move(value);
  }
  return ExgStatusValid;
}

ExgStatus CompiledProgram::writeAll(const VariableValues &values) {
  unfinished = nullptr;
  for (const Variable &variable : variables)
    spoiled.insert(variable.name);
  if (ExgStatus status = clearState(executable->compilation.getVariableBytes()))
    return status;
  for (auto [variable, value] : llvm::zip_equal(variables, values))
    if (ExgStatus status =
            value.empty() ? ExgStatusValid : copyIn(variable, value.data()))
      return status;
  spoiled.clear();
  return seal();
}

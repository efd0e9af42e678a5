//===- CompiledProgram.cpp - A program as machine code --------------------===//

#include "Execution/JIT/CompiledProgram.h"

#include "CodeGen/Lowering/Seals.h"
#include "CodeGen/Lowering/StoredGlobals.h"
#include "CodeGen/Lowering/Symbols.h"
#include "Execution/Program/MachineCode.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

llvm::Error CompiledProgram::load(ModuleOp lowered,
                                  const Compilation &compilation) {
  entries = compilation.entries;
  variables = compilation.variables;
  report = compilation.report;
  constantsBlob = takeBlob(lowered, kConstantsName);
  AsmResourceBlob initialVariables = takeBlob(lowered, kInitialVariablesName);
  CodeGenerationGate gate(lowered.getContext());
  StackMeter stack;
  if (llvm::Error error =
          createJit(lowered, compilation.machine, gate, stack).moveInto(engine))
    return error;
  defineSymbols(*engine);
  for (const Entry &entry : entries) {
    if (llvm::Error error =
            engine->lookupPacked((kEntryPrefix + entry.name).str())
                .moveInto(functions[entry.name]))
      return error;
    if (entry.openDims.empty())
      continue;
    if (llvm::Error error =
            engine->lookupPacked((kSizesPrefix + entry.name).str())
                .moveInto(sizesFunctions[entry.name]))
      return error;
  }
  if (llvm::Error error = gate.check())
    return error;
  report.stackBytes = stack.getBytes();
  ArrayRef<char> state =
      initialVariables.getData().take_front(compilation.getVariableBytes());
  if (llvm::Error error = prepare(
          compilation,
          constantsBlob.getData().take_front(compilation.getConstantBytes()),
          state))
    return error;
  keepInitialState(state);
  return llvm::Error::success();
}

/// Calls `function` with `context` and the elements of each of `lists`.
template <typename... Lists>
static ExgStatus callPacked(void (*function)(void **), ExgContext *context,
                            Lists... lists) {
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
  return callPacked(functions.at(entry.name), &context,
                    buffers.take_front(kNumStorages), extents,
                    buffers.drop_front(kNumStorages));
}

ExgStatus CompiledProgram::computeSizes(const Entry &entry,
                                        ArrayRef<int64_t> extents,
                                        MutableArrayRef<int64_t> results) {
  int64_t *address = results.data();
  return callPacked(sizesFunctions.at(entry.name), &context, extents,
                    ArrayRef(address));
}

ExgStatus CompiledProgram::execute(const Entry &entry, const CallSizes &sizes,
                                   ArrayRef<void *> inputs,
                                   ArrayRef<void *> outputs) {
  return guardCall(entry, sizes,
                   [&] { return call(entry, sizes, inputs, outputs); });
}

ExgStatus CompiledProgram::guardCall(const Entry &entry, const CallSizes &sizes,
                                     function_ref<ExgStatus()> run) {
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
  if (ExgStatus status = run())
    return status;
  unfinished = nullptr;
  return ExgStatusValid;
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

ExgStatus CompiledProgram::copyRuns(
    const Variable &variable,
    function_ref<ExgStatus(int64_t, int64_t, int64_t)> copy) {
  if (!variable.ring)
    return copy(variable.offset, 0, getByteSize(variable.type));
  int64_t slot = 0;
  ExgStatus status = readState(variable.ring->slotOffset, &slot, sizeof(slot));
  variable.ring->layout.forEachRun(
      variable.ring->store, slot,
      [&](int64_t inStore, int64_t inValue, int64_t bytes) {
        status =
            status ? status : copy(variable.offset + inStore, inValue, bytes);
      });
  return status;
}

void CompiledProgram::keepInitialState(ArrayRef<char> state) {
  for (const Variable &variable : variables) {
    int64_t stored =
        getByteSize(variable.ring ? variable.ring->store : variable.type);
    std::vector<char> &value = initialValues.emplace_back();
    if (llvm::none_of(state.slice(variable.offset, stored), llvm::identity()))
      continue;
    value.resize(getByteSize(variable.type));
    std::ignore = copyRuns(
        variable, [&](int64_t inState, int64_t inValue, int64_t bytes) {
          llvm::copy(state.slice(inState, bytes), value.begin() + inValue);
          return ExgStatusValid;
        });
  }
  if (state.empty())
    return;
  sealOffset = state.size() - kSealBytes;
  std::memcpy(&seal, &state[*sealOffset], kSealBytes);
}

void CompiledProgram::noteUnfinishedCall() {
  const Entry *entry = std::exchange(unfinished, nullptr);
  uint64_t found = 0;
  if (entry && sealOffset &&
      (readState(*sealOffset, &found, kSealBytes) || found != seal))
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

ExgStatus CompiledProgram::write(const Variable &variable, const void *data) {
  noteUnfinishedCall();
  // This copy may not finish either.
  spoiled.insert(variable.name);
  if (ExgStatus status = copyRuns(
          variable, [&](int64_t inState, int64_t inValue, int64_t bytes) {
            return writeState(inState,
                              static_cast<const char *>(data) + inValue, bytes);
          }))
    return status;
  spoiled.remove(variable.name);
  return spoiled.empty() && sealOffset
             ? writeState(*sealOffset, &seal, kSealBytes)
             : ExgStatusValid;
}

ExgStatus CompiledProgram::resetVariables() {
  for (auto [variable, value] : llvm::zip_equal(variables, initialValues)) {
    std::vector<char> zeros(value.empty() ? getByteSize(variable.type) : 0);
    if (ExgStatus status =
            write(variable, (value.empty() ? zeros : value).data()))
      return status;
  }
  return ExgStatusValid;
}

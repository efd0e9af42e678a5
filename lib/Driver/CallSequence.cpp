//===- CallSequence.cpp - Calling each entry point in turn ----------------===//

#include "Driver/CallSequence.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::exg;

using llvm::createStringError;
using llvm::Error;

static Error checkInputCount(ArrayRef<Entry> entries, size_t count) {
  size_t expected = 0;
  for (const Entry &entry : entries)
    expected += entry.inputTypes.size();
  if (count == expected)
    return Error::success();
  return createStringError(
      "'" +
      llvm::join(llvm::map_range(entries, std::mem_fn(&Entry::name)), ",") +
      "' takes " + Twine(expected) + (expected == 1 ? " input" : " inputs") +
      ", but got " + Twine(count) + "; give one for each argument, in order");
}

llvm::Expected<CallSequence> CallSequence::create(Program &program,
                                                  ArrayRef<Entry> entries,
                                                  ArrayRef<Array> inputs) {
  if (Error error = checkInputCount(entries, inputs.size()))
    return error;
  CallSequence sequence(program);
  for (const Entry &entry : entries) {
    Call &call = sequence.calls.emplace_back(
        Call{&entry, inputs.take_front(entry.inputTypes.size())});
    inputs = inputs.drop_front(call.inputs.size());
    if (Error error = entry.checkInputs(call.inputs))
      return error;
    if (program.measure(entry,
                        llvm::map_to_vector(call.inputs,
                                            [](const Array &input) {
                                              return ArrayRef(input.shape);
                                            }),
                        call.sizes))
      return createStringError(program.getFailure());
    if (!entry.dependsOnData())
      if (Error error = entry.createOutputs(call.sizes).moveInto(call.outputs))
        return error;
    for (auto [input, isDonated] :
         llvm::zip_equal(call.inputs, entry.isDonated)) {
      Memory &original = call.originals.emplace_back();
      if (!isDonated)
        continue;
      if (Error error =
              allocate(input.data->getBufferSize(), "a copy of an input")
                  .moveInto(original))
        return error;
      llvm::copy(input.data->getBuffer(), original->getBufferStart());
    }
  }
  return sequence;
}

void CallSequence::prepare() {
  for (Call &call : calls)
    for (auto [input, original] : llvm::zip_equal(call.inputs, call.originals))
      if (original)
        llvm::copy(original->getBuffer(), input.data->getBufferStart());
}

ExgStatus CallSequence::run() {
  for (Call &call : calls) {
    SmallVector<void *> inputs = getAddresses(call.inputs);
    if (ExgStatus status =
            call.entry->dependsOnData()
                ? program->runUntilItFits(*call.entry, call.sizes, inputs,
                                          call.outputs)
                : program->run(*call.entry, call.sizes, inputs,
                               getAddresses(call.outputs)))
      return status;
  }
  return ExgStatusValid;
}

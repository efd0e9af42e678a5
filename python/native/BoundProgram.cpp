//===- BoundProgram.cpp - A program that Python holds ---------------------===//

#include "BoundProgram.h"

#include "Execution/JIT/CompiledProgram.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

BoundProgram::BoundProgram(std::shared_ptr<Session> session,
                           std::unique_ptr<Program> first)
    : session(std::move(session)) {
  adopt(std::move(first));
}

BoundProgram::BoundProgram(Module &module, const std::string &target,
                           const std::vector<std::string> &entries,
                           const std::vector<std::string> &shapes,
                           const std::vector<std::string> &bounds,
                           const std::vector<std::string> &state,
                           unsigned threads, const Settings &settings,
                           bool consume)
    : session(module.session) {
  // Members go in reverse, so the program dies before its context.
  struct Work {
    Module module;
    std::unique_ptr<Program> program;
  };
  // Python's objects must not be touched aside.
  llvm::StringMap<std::string> texts;
  for (const auto &[name, value] : settings)
    texts[name].assign(value.c_str(), value.size());
  auto work = std::make_shared<Work>(Work{module, nullptr});
  diagnostics = session->performAside([=] {
    Options options;
    options.pipeline.entries = ArrayRef(entries);
    options.pipeline.shapes = ArrayRef(shapes);
    options.pipeline.bounds = ArrayRef(bounds);
    options.pipeline.state = ArrayRef(state);
    options.pipeline.threads = threads;
    for (llvm::cl::Option *option : options.list())
      if (auto given = texts.find(option->ArgStr);
          given != texts.end() &&
          option->addOccurrence(0, option->ArgStr, given->second))
        return failure();
    work->program = Program::create(
        work->module.op()->clone(), target, options.pipeline, options.watch,
        consume ? ContextUse::Exclusive : ContextUse::Shared);
    return success(work->program != nullptr);
  });
  adopt(std::move(work->program));
}

void BoundProgram::adopt(std::unique_ptr<Program> first) {
  latest = program = first.get();
  callers.emplace_back().program = std::move(first);
}

BoundProgram::Caller &BoundProgram::chooseCaller() {
  CompiledProgram *compiled = program->getCompiled();
  // Each call has the whole of a GPU anyway.
  if (!compiled || !program->getVariables().empty() || program->getProfile() ||
      program->getDeviceCalls())
    return callers.front();
  for (Caller &caller : callers)
    if (!caller.isTaken)
      return caller;
  std::unique_ptr<Program> sibling = unwrap(compiled->startSibling());
  callers.emplace_back().program = std::move(sibling);
  return callers.back();
}

void BoundProgram::perform(Action action) { performOn(chooseCaller(), action); }

void BoundProgram::call(Action action) {
  Caller &caller = chooseCaller();
  ++numCalls;
  llvm::scope_exit note([&] { latest = caller.program.get(); });
  performOn(caller, action);
}

void BoundProgram::performOn(Caller &caller, Action action) {
  caller.isTaken = true;
  llvm::scope_exit release([&] { caller.isTaken = false; });
  Program &own = *caller.program;
  // The interpreter works on the IR, and so on the context.
  Turns &turns = own.getCompiled() ? caller.turns : session->turns;
  ExgStatus status = ExgStatusValid;
  std::string failure;
  turns.take([&](Signals &signals) {
    own.setCancellation(
        [](void *data) -> int32_t {
          return static_cast<Signals *>(data)->poll();
        },
        &signals);
    status = action(own);
    if (status != ExgStatusValid)
      failure = own.getFailure();
  });
  if (status == ExgStatusUnpredictable)
    throw UnpredictableError(failure);
  if (status != ExgStatusValid)
    throw python::Error(failure);
}

CallSizes BoundProgram::measure(const Entry &entry,
                                ArrayRef<ArrayRef<int64_t>> shapes) {
  CallSizes sizes;
  std::optional<std::string> refusal;
  perform([&](Program &own) {
    if (own.measure(entry, shapes, sizes))
      refusal = own.getFailure();
    return ExgStatusValid;
  });
  if (!refusal)
    return sizes;
  PyErr_SetObject(PyExc_ValueError, toText(*refusal).ptr());
  throw nb::python_error();
}

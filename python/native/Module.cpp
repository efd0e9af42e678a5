//===- Module.cpp - Parsing, printing and passes for Python ---------------===//

#include "Analysis/Constants.h"
#include "Bindings.h"
#include "Execution/Program/Entry.h"
#include "Execution/Program/Model.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

#include <nanobind/stl/string.h>

using namespace mlir;
using namespace mlir::exg;
using namespace mlir::exg::python;

static void parse(Module *place, const nb::bytes &source,
                  const std::string &name) {
  Module module(std::make_shared<Session>());
  auto text = std::make_shared<std::unique_ptr<llvm::MemoryBuffer>>(
      llvm::MemoryBuffer::getMemBufferCopy({source.c_str(), source.size()},
                                           name));
  module.session->performAside([module, text] {
    module.op() = parseModel(std::move(*text), module.session->sources,
                             module.session->context.get());
    return success(module.op().get() != nullptr);
  });
  new (place) Module(std::move(module));
}

static void setResource(Module &module, const std::string &name,
                        nb::handle data) {
  Buffer buffer;
  buffer.require(data, std::nullopt, /*isWritten=*/false);
  module.session->perform([&]() -> LogicalResult {
    DialectResourceBlobManager::BlobEntry *entry =
        DenseResourceElementsHandle::getManagerInterface(
            module.op()->getContext())
            .getBlobManager()
            .lookup(name);
    if (!entry)
      return emitError(module.op()->getLoc())
             << "there is no dense_resource<" << name << ">";
    AsmResourceBlob blob = allocateZeros(buffer.view.len);
    std::copy_n(static_cast<const char *>(buffer.view.buf), buffer.view.len,
                blob.getMutableData().begin());
    entry->setBlob(std::move(blob));
    return success();
  });
}

static Module cloneModule(Module &module) {
  Module copy(module.session);
  module.session->perform([&] {
    copy.op() = module.op()->clone();
    return success();
  });
  return copy;
}

/// Returns what `write` writes.
static std::string collect(Module &module,
                           function_ref<LogicalResult(raw_ostream &)> write) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.session->perform([&] { return write(os); });
  return text;
}

static nb::str printText(Module &module, bool locations) {
  return toText(collect(module, [&](raw_ostream &os) {
    module.op()->print(os, OpPrintingFlags().enableDebugInfo(locations));
    return success();
  }));
}

static nb::bytes writeBytecode(Module &module) {
  std::string bytes = collect(module, [&](raw_ostream &os) {
    return writeBytecodeToFile(*module.op(), os);
  });
  return nb::bytes(bytes.data(), bytes.size());
}

/// Holds no further copy of the weights.
static void saveBytecode(Module &module, int descriptor) {
  writeToFile(descriptor, [&](raw_ostream &os) {
    module.session->perform(
        [&] { return writeBytecodeToFile(*module.op(), os); });
  });
}

static LogicalResult addPasses(StringRef pipeline, PassManager &manager) {
  // Both forms that mlir-opt knows are taken.
  pipeline = pipeline.trim();
  if (pipeline.starts_with("builtin.module(") && pipeline.ends_with(")"))
    pipeline = pipeline.split('(').second.drop_back();
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(parsePassPipeline(pipeline, manager, os)))
    return emitError(UnknownLoc::get(manager.getContext()))
           << "the pipeline is not valid: " << problem;
  return success();
}

static nb::str runPasses(Module &module, const std::string &pipeline) {
  return toText(module.session->performAside([module, pipeline] {
    PassManager manager(module.op()->getContext(), ModuleOp::getOperationName(),
                        PassManager::Nesting::Implicit);
    OwningOpRef<ModuleOp> changed = module.op()->clone();
    if (failed(addPasses(pipeline, manager)) || failed(manager.run(*changed)))
      return failure();
    module.op() = std::move(changed);
    return success();
  }));
}

static nb::list listEntries(Module &module) {
  SmallVector<std::string> names;
  module.session->perform([&] {
    names = findAllEntries(*module.op());
    return success();
  });
  nb::list list;
  for (const std::string &name : names)
    list.append(toText(name));
  return list;
}

void python::bindModule(nb::module_ &native) {
  using namespace nb::literals;
  nb::class_<Module> type(native, "Module");
  bindLinking(type);
  type.def("__init__", parse, "source"_a, "name"_a)
      .def("set_resource", setResource, "name"_a, "data"_a)
      .def("clone", cloneModule)
      .def("text", printText, "locations"_a)
      .def("bytecode", writeBytecode)
      .def("save_bytecode", saveBytecode, "descriptor"_a)
      .def("verify",
           [](Module &module) {
             module.session->perform(
                 [&] { return mlir::verify(*module.op()); });
           })
      .def("run", runPasses, "pipeline"_a)
      .def("entries", listEntries);
}

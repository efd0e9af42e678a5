//===- Plugin.cpp - The dialect and the passes, for stock mlir-opt --------===//

#include "exg/Pipelines/Pipelines.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "exg", EXG_VERSION,
          [](DialectRegistry *registry) { exg::registerDialect(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "exg", EXG_VERSION, exg::registerPasses};
}

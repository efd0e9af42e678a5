//===- exg-opt.cpp - Runs passes of exg and of upstream MLIR --------------===//

#include "exg/Pipelines/Pipelines.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::registerAllPasses();
  mlir::exg::registerPasses();
  mlir::DialectRegistry registry;
  mlir::exg::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "exg optimizer driver\n", registry));
}

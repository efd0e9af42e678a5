//===- exg-opt.cpp - Runs passes of exg and of upstream MLIR --------------===//

#include "exg/Pipelines/Pipelines.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::exg::registerAllPasses();
  mlir::DialectRegistry registry;
  mlir::exg::registerAllDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "exg optimizer driver\n", registry));
}

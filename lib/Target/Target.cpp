//===- Target.cpp - The vector registers of a target ----------------------===//

#include "Target/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::exg;

static bool hasFeature(TargetAttr target, StringRef feature) {
  return llvm::is_contained(llvm::split(target.getFeatures(), ','), feature);
}

int64_t exg::getVectorBytes(TargetAttr target) {
  if (hasFeature(target, "+avx512f"))
    return 64;
  return hasFeature(target, "+avx") || hasFeature(target, "+avx2") ? 32 : 16;
}

int64_t exg::getNumVectorRegisters(TargetAttr target) {
  bool many = hasFeature(target, "+avx512f") ||
              llvm::Triple(target.getTriple()).isAArch64();
  return many ? 32 : 16;
}

//===- Dialect.cpp - The C API of the dialect and its passes --------------===//

#include "exg-c/Dialect.h"

#include "exg/IR/Dialect.h"
#include "exg/Pipelines/Pipelines.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is upstream's choice.
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Exg, exg, mlir::exg::ExgDialect)

void exgRegisterAllDialects(MlirDialectRegistry registry) {
  exg::registerAllDialects(*unwrap(registry));
}

void exgRegisterAllPasses() { exg::registerAllPasses(); }

bool exgTypeIsAArena(MlirType type) {
  return isa<exg::ArenaType>(unwrap(type));
}

MlirType exgArenaTypeGet(MlirContext context, int64_t bytes) {
  return wrap(exg::ArenaType::get(unwrap(context), bytes));
}

int64_t exgArenaTypeGetSize(MlirType type) {
  return cast<exg::ArenaType>(unwrap(type)).getSize();
}

bool exgTypeIsAToken(MlirType type) {
  return isa<exg::TokenType>(unwrap(type));
}

MlirType exgTokenTypeGet(MlirContext context) {
  return wrap(exg::TokenType::get(unwrap(context)));
}

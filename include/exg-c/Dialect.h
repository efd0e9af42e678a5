/*===- Dialect.h - The dialect and its passes ---------------------*- C -*-===*\
|*                                                                            *|
|* Ops are built, and pipelines parsed and run, through MLIR's own C API.     *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_C_DIALECT_H
#define EXG_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Enough to parse, print and verify the ops of exg.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Exg, exg);

/// Adds what the passes need: exg and all upstream dialects, with their
/// interfaces.
MLIR_CAPI_EXPORTED void exgRegisterAllDialects(MlirDialectRegistry registry);

/// Registers the passes and pipelines of exg and of upstream by name. Further
/// calls do nothing.
MLIR_CAPI_EXPORTED void exgRegisterAllPasses(void);

/// The dialect must be loaded in `context`.
MLIR_CAPI_EXPORTED MlirType exgArenaTypeGet(MlirContext context, int64_t bytes);
MLIR_CAPI_EXPORTED bool exgTypeIsAArena(MlirType type);
MLIR_CAPI_EXPORTED int64_t exgArenaTypeGetSize(MlirType type);

MLIR_CAPI_EXPORTED MlirType exgTokenTypeGet(MlirContext context);
MLIR_CAPI_EXPORTED bool exgTypeIsAToken(MlirType type);

#ifdef __cplusplus
}
#endif

#endif // EXG_C_DIALECT_H

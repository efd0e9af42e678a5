/*===- Program.h - Compiling and running a module -----------------*- C -*-===*\
|*                                                                            *|
|* A program owns its code, arena, variables and threads, and serves one      *|
|* caller at a time. Entries and variables are known by their positions.      *|
|* Arrays are in host memory, laid out as docs/reference/abi.md says.         *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef EXG_C_PROGRAM_H
#define EXG_C_PROGRAM_H

#include "exg-c/ABI.h"
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ExgProgram {
  void *ptr;
} ExgProgram;

/// Compiles a copy of `module` for "cpu", "cuda", "gpu-sim" or "interp".
/// `options` are those of `exg-to-llvm` other than `report`, as in
/// "threads=2 entry=a,b". Errors are diagnostics, and give a null program. The
/// context must have the dialects of `exgRegisterAllDialects`, and must outlive
/// the program.
MLIR_CAPI_EXPORTED ExgProgram exgProgramCreate(MlirModule module,
                                               MlirStringRef target,
                                               MlirStringRef options);
static inline bool exgProgramIsNull(ExgProgram program) { return !program.ptr; }
MLIR_CAPI_EXPORTED void exgProgramDestroy(ExgProgram program);

MLIR_CAPI_EXPORTED intptr_t exgProgramGetNumEntries(ExgProgram program);
MLIR_CAPI_EXPORTED MlirStringRef exgProgramGetEntryName(ExgProgram program,
                                                        intptr_t entry);
/// Returns a function type from tensors to tensors.
MLIR_CAPI_EXPORTED MlirType exgProgramGetEntryType(ExgProgram program,
                                                   intptr_t entry);

/// Only donated inputs are written. If a call fails after it has written a
/// variable, calls are refused until those that it may write are set or reset.
MLIR_CAPI_EXPORTED ExgStatus exgProgramCall(ExgProgram program, intptr_t entry,
                                            void *const *inputs,
                                            void *const *outputs);
/// Calls an entry that has open dimensions. `inputShapes[i]` lists every
/// dimension of input `i`. Sizes that the entry refuses fail before any work.
MLIR_CAPI_EXPORTED ExgStatus exgProgramCallWithShapes(
    ExgProgram program, intptr_t entry, const int64_t *const *inputShapes,
    void *const *inputs, void *const *outputs);
/// Stores in `outputShapes[i]` every dimension of output `i` of such a call.
MLIR_CAPI_EXPORTED ExgStatus exgProgramGetOutputShapes(
    ExgProgram program, intptr_t entry, const int64_t *const *inputShapes,
    int64_t *const *outputShapes);
/// Calls an entry whose sizes depend on data, which the functions above refuse,
/// or any other. It finds capacities that are large enough. `inputShapes` may
/// be null if they are static. The program holds the results until the next
/// such call.
MLIR_CAPI_EXPORTED ExgStatus
exgProgramCallAndHold(ExgProgram program, intptr_t entry,
                      const int64_t *const *inputShapes, void *const *inputs);
/// Returns a tensor type with a static shape.
MLIR_CAPI_EXPORTED MlirType exgProgramGetHeldType(ExgProgram program,
                                                  intptr_t result);
MLIR_CAPI_EXPORTED const void *exgProgramGetHeldData(ExgProgram program,
                                                     intptr_t result);
/// Later calls ask `isCancelled` whether to stop, as in an `ExgContext`. It
/// must keep to a yes until the call has ended.
MLIR_CAPI_EXPORTED void
exgProgramSetCancellation(ExgProgram program,
                          int32_t (*isCancelled)(void *cancelData),
                          void *cancelData);
/// Returns the place and cause of the last failure.
MLIR_CAPI_EXPORTED MlirStringRef exgProgramGetFailure(ExgProgram program);

MLIR_CAPI_EXPORTED intptr_t exgProgramGetNumVariables(ExgProgram program);
MLIR_CAPI_EXPORTED MlirStringRef exgProgramGetVariableName(ExgProgram program,
                                                           intptr_t variable);
MLIR_CAPI_EXPORTED MlirType exgProgramGetVariableType(ExgProgram program,
                                                      intptr_t variable);
MLIR_CAPI_EXPORTED ExgStatus exgProgramReadVariable(ExgProgram program,
                                                    intptr_t variable,
                                                    void *data);
MLIR_CAPI_EXPORTED ExgStatus exgProgramWriteVariable(ExgProgram program,
                                                     intptr_t variable,
                                                     const void *data);
/// Gives all variables their initial values.
MLIR_CAPI_EXPORTED ExgStatus exgProgramResetVariables(ExgProgram program);

/// Prints the JSON of docs/reference/report.md, or nothing for the interpreter.
MLIR_CAPI_EXPORTED void exgProgramPrintReport(ExgProgram program,
                                              MlirStringCallback callback,
                                              void *userData);

#ifdef __cplusplus
}
#endif

#endif // EXG_C_PROGRAM_H

/*===- UseCApi.c - Calls each function of the C API -----------------------===*/

#include "exg-c/Dialect.h"
#include "exg-c/Program.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

static const char kModel[] =
    "ml_program.global private mutable @total(dense<0> : tensor<2xi32>)"
    "    : tensor<2xi32>\n"
    "func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {\n"
    "  %scale = arith.constant dense<60> : tensor<2xi32>\n"
    "  %old = ml_program.global_load @total : tensor<2xi32>\n"
    "  %share = arith.divsi %scale, %x : tensor<2xi32>\n"
    "  %new = arith.addi %old, %share : tensor<2xi32>\n"
    "  ml_program.global_store @total = %new : tensor<2xi32>\n"
    "  return %new : tensor<2xi32>\n"
    "}";

static const char kOpenModel[] =
    "func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {\n"
    "  %y = tensor.concat dim(0) %x, %x\n"
    "      : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>\n"
    "  return %y : tensor<?xi32>\n"
    "}";

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef string, void *unused) {
  (void)unused;
  printf("%.*s", (int)string.length, string.data);
}

static void describe(const char *role, intptr_t count, MlirStringRef name,
                     MlirType type) {
  printf("%d %s %.*s ", (int)count, role, (int)name.length, name.data);
  mlirTypePrint(type, print, NULL);
  puts("");
}

static void useTypes(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__exg__(), context);
  MlirType arena = exgArenaTypeGet(context, 256);
  mlirTypePrint(arena, print, NULL);
  printf(" holds %d, is a token: %d %d\n",
         exgTypeIsAArena(arena) ? (int)exgArenaTypeGetSize(arena) : 0,
         exgTypeIsAToken(arena), exgTypeIsAToken(exgTokenTypeGet(context)));
  mlirContextDestroy(context);
}

static void usePasses(MlirModule module) {
  MlirPassManager manager = mlirPassManagerCreate(mlirModuleGetContext(module));
  mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(manager),
                               text("exg-import,canonicalize"), print, NULL);
  mlirPassManagerRunOnOp(manager, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, NULL);
  mlirPassManagerDestroy(manager);
}

static int32_t never(void *data) { return data != NULL; }

static void useProgram(MlirModule module, const char *target) {
  printf("on %s\n", target);
  ExgProgram program =
      exgProgramCreate(module, text(target), text("threads=2"));
  describe("entry", exgProgramGetNumEntries(program),
           exgProgramGetEntryName(program, 0),
           exgProgramGetEntryType(program, 0));
  describe("variable", exgProgramGetNumVariables(program),
           exgProgramGetVariableName(program, 0),
           exgProgramGetVariableType(program, 0));

  int32_t total[] = {100, 200}, x[] = {1, 2}, y[] = {0, 0};
  void *inputs[] = {x}, *outputs[] = {y};
  exgProgramWriteVariable(program, 0, total);
  exgProgramCall(program, 0, inputs, outputs);
  exgProgramReadVariable(program, 0, total);
  printf("results %d %d, total %d %d\n", y[0], y[1], total[0], total[1]);

  x[0] = 0;
  printf("status %d: ", exgProgramCall(program, 0, inputs, outputs));
  print(exgProgramGetFailure(program), NULL);
  puts("");
  exgProgramResetVariables(program);
  exgProgramSetCancellation(program, never, NULL);
  x[0] = 1;
  exgProgramCall(program, 0, inputs, outputs);
  printf("after a reset %d %d\n", y[0], y[1]);
  exgProgramPrintReport(program, print, NULL);
  exgProgramDestroy(program);
}

static void useOpenProgram(MlirContext context) {
  MlirModule module = mlirModuleCreateParse(context, text(kOpenModel));
  ExgProgram program =
      exgProgramCreate(module, text("cpu"), text("bounds=0:2"));
  int32_t x[] = {1, 2}, y[] = {0, 0, 0, 0};
  int64_t length = 2, doubled = 0, *outputShapes[] = {&doubled};
  const int64_t *inputShapes[] = {&length};
  void *inputs[] = {x}, *outputs[] = {y};
  exgProgramGetOutputShapes(program, 0, inputShapes, outputShapes);
  exgProgramCallWithShapes(program, 0, inputShapes, inputs, outputs);
  printf("%d open results, the last %d\n", (int)doubled, y[3]);

  length = 3;
  printf("status %d: ",
         exgProgramCallWithShapes(program, 0, inputShapes, inputs, outputs));
  print(exgProgramGetFailure(program), NULL);
  printf("\nwithout shapes, status %d\n",
         exgProgramCall(program, 0, inputs, outputs));
  exgProgramDestroy(program);
  mlirModuleDestroy(module);
}

static void useMask(MlirContext context) {
  MlirModule module = mlirModuleCreateParse(
      context, text("func.func @main(%x: tensor<3xi32>, %mask: tensor<3xi1>) "
                    "-> tensor<?xi32> {"
                    "  %y, %at = exg.compress %x by %mask axis 0 : "
                    "tensor<3xi32>, tensor<3xi1>"
                    "      -> tensor<?xi32>, tensor<?xi64>"
                    "  return %y : tensor<?xi32>"
                    "}"));
  ExgProgram program = exgProgramCreate(module, text("cpu"), text(""));
  int32_t x[] = {7, 8, 9};
  uint8_t mask[] = {1, 0, 1};
  void *inputs[] = {x, mask}, *outputs[] = {x};
  printf("status %d: ", exgProgramCall(program, 0, inputs, outputs));
  print(exgProgramGetFailure(program), NULL);
  printf("\nstatus %d: ", exgProgramCallAndHold(program, 0, NULL, inputs));
  mlirTypePrint(exgProgramGetHeldType(program, 0), print, NULL);
  printf(" ends in %d\n",
         ((const int32_t *)exgProgramGetHeldData(program, 0))[1]);
  exgProgramDestroy(program);
  mlirModuleDestroy(module);
}

int main(void) {
  // So that diagnostics appear in their places.
  (void)setvbuf(stdout, NULL, _IONBF, 0);
  useTypes();

  exgRegisterAllPasses();
  exgRegisterAllPasses();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  exgRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  MlirModule module = mlirModuleCreateParse(context, text(kModel));
  usePasses(module);

  if (!exgProgramIsNull(exgProgramCreate(module, text("tpu"), text(""))) ||
      !exgProgramIsNull(
          exgProgramCreate(module, text("cpu"), text("thread=2"))))
    puts("compiled after all");
  useProgram(module, "cpu");
  useProgram(module, "gpu-sim");
  useProgram(module, "interp");
  useOpenProgram(context);
  useMask(context);

  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}

list(JOIN EXG_SANITIZER_LINK_OPTIONS " " link_options)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_program(EXG_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_custom_target(check-exg
  COMMAND ${EXG_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS exg-products
  USES_TERMINAL)

# The tests compile these themselves. The target only tells clang-tidy how.
add_library(ExgTestInputs OBJECT EXCLUDE_FROM_ALL
  Inputs/CallModel.c Inputs/CountAllocations.c Inputs/MockCudaDriver.c Inputs/UseCApi.c
    ${PROJECT_SOURCE_DIR}/docs/examples/collect.c ${PROJECT_SOURCE_DIR}/docs/examples/embed.c
  ${PROJECT_SOURCE_DIR}/docs/examples/generate.c ${PROJECT_SOURCE_DIR}/tools/bench/on_board/probe.c
  ${PROJECT_SOURCE_DIR}/tools/bench/small_loops/adaptive_ode.c
  ${PROJECT_SOURCE_DIR}/tools/bench/small_loops/kalman.c
  ${PROJECT_SOURCE_DIR}/tools/bench/small_loops/reservoirs.c
  ${PROJECT_SOURCE_DIR}/docs/examples/bare-metal/main.c ${PROJECT_SOURCE_DIR}/docs/examples/bare-metal/semihosting.c)
target_include_directories(ExgTestInputs PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/docs/examples/bare-metal)
target_include_directories(ExgTestInputs SYSTEM PRIVATE Inputs)

# The same goes for the example project.
set(example ${PROJECT_SOURCE_DIR}/docs/examples/downstream)
set(LLVM_TARGET_DEFINITIONS ${example}/Acme.td)
mlir_tablegen(AcmeDialect.h.inc -gen-dialect-decls -dialect=acme)
mlir_tablegen(AcmeDialect.cpp.inc -gen-dialect-defs -dialect=acme)
mlir_tablegen(AcmeOps.h.inc -gen-op-decls)
mlir_tablegen(AcmeOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(ExgExampleIncGen)
add_library(ExgExample OBJECT EXCLUDE_FROM_ALL ${example}/acme-opt.cpp)
target_include_directories(ExgExample SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

find_package(GTest)
if(GTest_FOUND)
  add_subdirectory(unit)
endif()

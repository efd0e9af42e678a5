cmake_minimum_required(VERSION 3.22)
project(acme LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Exg REQUIRED CONFIG)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${EXG_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})

set(LLVM_TARGET_DEFINITIONS Acme.td)
mlir_tablegen(AcmeDialect.h.inc -gen-dialect-decls -dialect=acme)
mlir_tablegen(AcmeDialect.cpp.inc -gen-dialect-defs -dialect=acme)
mlir_tablegen(AcmeOps.h.inc -gen-op-decls)
mlir_tablegen(AcmeOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(AcmeIncGen)

add_executable(acme-opt acme-opt.cpp)
add_dependencies(acme-opt AcmeIncGen)
target_link_libraries(acme-opt PRIVATE Exg::ExgPipelines)

enable_testing()
add_test(NAME cdf COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh $<TARGET_FILE:acme-opt> ${LLVM_TOOLS_BINARY_DIR})

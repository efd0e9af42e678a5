cmake_minimum_required(VERSION 3.22)
include(tools/cmake/ExgDefaults.cmake)
project(exg VERSION 0.2.0 LANGUAGES C CXX)

option(EXG_ENABLE_PYTHON "Build the Python extension, which needs nanobind" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Threads REQUIRED)
find_package(MLIR CONFIG HINTS ${exg_llvm_prefix})
if(NOT MLIR_FOUND)
  message(FATAL_ERROR
    "exg needs MLIR 22. On Debian 12, install libmlir-22-dev, mlir-22-tools, llvm-22-dev and clang-22. "
    "Elsewhere, set MLIR_DIR to <prefix>/lib/cmake/mlir.")
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "exg needs MLIR 22, but ${MLIR_DIR} holds ${LLVM_PACKAGE_VERSION}. "
    "Set MLIR_DIR to <prefix>/lib/cmake/mlir of an MLIR 22 installation.")
endif()

list(APPEND CMAKE_MODULE_PATH
  ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/tools/cmake)
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(ExgToolchain)
include(ExgSanitizers)
include(AddExg)

include_directories(SYSTEM
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)

add_subdirectory(include/exg)
add_subdirectory(lib)
add_subdirectory(tools)
if(EXG_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  add_subdirectory(test)
endif()
include(ExgInstall)

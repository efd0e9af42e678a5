# Finds MLIR 22 and its clang, for a build that names neither. Included before `project`.

find_program(EXG_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(EXG_LLVM_CONFIG)
  execute_process(COMMAND ${EXG_LLVM_CONFIG} --prefix OUTPUT_VARIABLE exg_llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS ${exg_llvm_prefix}/bin/clang++ AND NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE
      AND "$ENV{CXX}" STREQUAL "")
    set(CMAKE_C_COMPILER ${exg_llvm_prefix}/bin/clang)
    set(CMAKE_CXX_COMPILER ${exg_llvm_prefix}/bin/clang++)
  endif()
endif()

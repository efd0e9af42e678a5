configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_program(EXG_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_custom_target(check-exg
  COMMAND ${EXG_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS exg-compile exg-opt exg-run ExgSimulatedCuda
  USES_TERMINAL)

# The tests compile these themselves. The target only tells clang-tidy how.
add_library(ExgTestInputs OBJECT EXCLUDE_FROM_ALL Inputs/MockCudaDriver.c)
target_include_directories(ExgTestInputs PRIVATE ${PROJECT_SOURCE_DIR}/lib)

find_package(GTest)
if(GTest_FOUND)
  add_subdirectory(unit)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_program(EXG_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
add_custom_target(check-exg
  COMMAND ${EXG_LIT} --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS exg-opt exg-run
  USES_TERMINAL)

find_package(GTest)
if(GTest_FOUND)
  add_subdirectory(unit)
endif()

add_exg_tool(exg-opt exg-opt/exg-opt.cpp LINK ExgPipelines)
add_exg_tool(exg-run exg-run/exg-run.cpp LINK ExgDriver)
add_exg_tool(exg-compile exg-compile/exg-compile.cpp LINK ExgDriver)
add_exg_tool(exg-lsp-server exg-lsp-server/exg-lsp-server.cpp LINK ExgPipelines)
add_dependencies(exg-compile ExgLauncher ExgThreadPool)

add_library(ExgPlugin MODULE plugin/Plugin.cpp)
set_target_properties(ExgPlugin PROPERTIES PREFIX "")
target_compile_definitions(ExgPlugin PRIVATE EXG_VERSION="${PROJECT_VERSION}")
target_link_libraries(ExgPlugin PRIVATE ExgPipelines)

add_library(ExgSimulatedCuda MODULE simulated-cuda/SimulatedCuda.cpp)
target_include_directories(ExgSimulatedCuda PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgSimulatedCuda PRIVATE ExgExecution)
target_link_options(ExgSimulatedCuda PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)

add_subdirectory(fuzz/parsers)

# It needs no MLIR, and so starts much faster without it.
add_executable(exg-pack exg-pack/exg-pack.cpp)
target_link_libraries(exg-pack PRIVATE ExgPlanning)

# All that is installed.
add_custom_target(exg-products
  DEPENDS exg-compile exg-lsp-server exg-opt exg-pack exg-run ExgCAPI ExgPlugin ExgSimulatedCuda)

add_exg_tool(exg-opt exg-opt/exg-opt.cpp LINK ExgPipelines)
add_exg_tool(exg-run exg-run/exg-run.cpp LINK ExgExecution)

# It needs no MLIR, and so starts much faster without it.
add_executable(exg-pack exg-pack/exg-pack.cpp)
target_link_libraries(exg-pack PRIVATE ExgPlanning)

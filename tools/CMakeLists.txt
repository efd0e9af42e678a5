add_exg_tool(exg-opt exg-opt/exg-opt.cpp LINK ExgPipelines)
add_exg_tool(exg-run exg-run/exg-run.cpp LINK ExgExecution)

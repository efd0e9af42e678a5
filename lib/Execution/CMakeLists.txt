add_exg_library(ExgExecution
  Array.cpp
  Jit.cpp
  Npy.cpp
  OutputFiles.cpp
  Program.cpp

  LINK ExgPipelines ExgRuntime MLIRExecutionEngineShared
)

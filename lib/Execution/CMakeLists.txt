add_exg_library(ExgExecution
  Array.cpp
  CallSequence.cpp
  CompiledProgram.cpp
  InterpretedProgram.cpp
  Interpreter/Evaluator.cpp
  Interpreter/Scalars.cpp
  Interpreter/Tensors.cpp
  Jit.cpp
  Npy.cpp
  OutputFiles.cpp
  Program.cpp

  LINK ExgPipelines ExgRuntime MLIRExecutionEngineShared
)

add_exg_library(ExgExecution
  Array.cpp
  CallSequence.cpp
  CommandLine.cpp
  Compilation.cpp
  CompiledProgram.cpp
  CpuProgram.cpp
  Entry.cpp
  GpuProgram.cpp
  InterpretedProgram.cpp
  Interpreter/Evaluator.cpp
  Interpreter/Scalars.cpp
  Interpreter/Tensors.cpp
  MachineCode.cpp
  Npy.cpp
  OutputFiles.cpp
  Program.cpp
  Simulator/Driver.cpp
  Simulator/Kernels.cpp
  Simulator/Launch.cpp
  Simulator/Memory.cpp
  Simulator/Retarget.cpp
  Simulator/Thread.cpp
  Simulator/ThreadInstructions.cpp
  Simulator/WarpInstructions.cpp

  LINK ExgPipelines ExgLauncher ExgRuntime MLIRExecutionEngineShared
)

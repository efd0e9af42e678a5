find_package(ZLIB REQUIRED)

add_exg_library(ExgExecution
  Array.cpp
  CallSequence.cpp
  CommandLine.cpp
  Compilation.cpp
  CompiledProgram.cpp
  CpuProgram.cpp
  Entry.cpp
  GpuProgram.cpp
  Inputs.cpp
  InterpretedProgram.cpp
  Interpreter/Evaluator.cpp
  Interpreter/Scalars.cpp
  Interpreter/Tensors.cpp
  Library/Header.cpp
  Library/Init.cpp
  Library/Library.cpp
  Library/Linker.cpp
  Library/Names.cpp
  Library/ObjectBlobs.cpp
  Library/Processor.cpp
  MachineCode.cpp
  Model.cpp
  Npy.cpp
  Profile.cpp
  Program.cpp
  Progress.cpp
  Resources.cpp
  Simulator/Driver.cpp
  Simulator/Kernels.cpp
  Simulator/Launch.cpp
  Simulator/Memory.cpp
  Simulator/Retarget.cpp
  Simulator/Thread.cpp
  Simulator/ThreadInstructions.cpp
  Simulator/WarpInstructions.cpp
  Subprocess.cpp
  Zip.cpp

  LINK ExgPipelines ExgLauncher ExgThreadPool MLIRExecutionEngineShared ZLIB::ZLIB
)

foreach(header ABI.h Device.h ThreadPool.h)
  exg_embed_text(ExgExecution ${PROJECT_SOURCE_DIR}/include/exg-c/${header})
endforeach()

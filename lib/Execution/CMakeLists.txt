add_exg_library(ExgExecution
  GpuSimulator/Calls.cpp
  GpuSimulator/Counts.cpp
  GpuSimulator/Driver.cpp
  GpuSimulator/Graphs.cpp
  GpuSimulator/Kernels.cpp
  GpuSimulator/Launch.cpp
  GpuSimulator/Memory.cpp
  GpuSimulator/Retarget.cpp
  GpuSimulator/Streams.cpp
  GpuSimulator/Thread.cpp
  GpuSimulator/ThreadInstructions.cpp
  GpuSimulator/WarpInstructions.cpp
  Interpreter/Evaluator.cpp
  Interpreter/InterpretedProgram.cpp
  Interpreter/Scalars.cpp
  Interpreter/Tensors.cpp
  JIT/CompiledProgram.cpp
  JIT/CpuProgram.cpp
  JIT/DeviceMemory.cpp
  JIT/Executable.cpp
  JIT/GpuProgram.cpp
  JIT/LinkedCode.cpp
  JIT/SharedThreads.cpp
  Library/Header.cpp
  Library/Init.cpp
  Library/Library.cpp
  Library/Linker.cpp
  Library/Names.cpp
  Library/ObjectBlobs.cpp
  Program/Array.cpp
  Program/Compilation.cpp
  Program/CountProfile.cpp
  Program/Entry.cpp
  Program/MachineCode.cpp
  Program/Model.cpp
  Program/NarrowIndices.cpp
  Program/Profile.cpp
  Program/Program.cpp
  Program/Retries.cpp
  Program/StackMeter.cpp
  Program/TimeProfile.cpp
  Saved/Archive.cpp
  Saved/SavedProgram.cpp

  LINK ExgPipelines ExgLauncher ExgThreadPool
)

foreach(header ABI.h Device.h ThreadPool.h)
  exg_embed_text(ExgExecution ${PROJECT_SOURCE_DIR}/include/exg-c/${header})
endforeach()

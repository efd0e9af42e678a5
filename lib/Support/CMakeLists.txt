# Files and processes. It knows LLVM's support library, but no MLIR.
add_library(ExgSupport STATIC
  CpuCount.cpp
  InputFiles.cpp
  MappedFile.cpp
  OutputFiles.cpp
  PageRelease.cpp
  Subprocess.cpp
  Tool.cpp
  TruncationGuard.cpp
)
target_include_directories(ExgSupport PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
target_link_libraries(ExgSupport PUBLIC LLVM Threads::Threads)

find_package(ZLIB REQUIRED)

add_exg_library(ExgDriver
  CallSequence.cpp
  CommandLine.cpp
  Diagnostics.cpp
  FrontEnds.cpp
  Inputs.cpp
  Npy.cpp
  Progress.cpp
  Zip.cpp

  LINK ExgExecution ZLIB::ZLIB
)

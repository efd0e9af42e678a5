add_exg_library(ExgAnalysis
  BufferAliases.cpp
  Calls.cpp
  Constants.cpp
  Contraction.cpp
  Indexing.cpp
  KernelSpace.cpp
  Liveness.cpp
  TensorAliases.cpp

  LINK ExgIR
)

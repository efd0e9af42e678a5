add_exg_library(ExgAnalysis
  BufferAliases.cpp
  Calls.cpp
  Constants.cpp
  Contraction.cpp
  Dependences.cpp
  Fingerprint.cpp
  Indexing.cpp
  KernelSpace.cpp
  Liveness.cpp
  TensorAliases.cpp

  LINK ExgIR
)

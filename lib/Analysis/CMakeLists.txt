add_exg_library(ExgAnalysis
  Allocations.cpp
  BoundedSum.cpp
  Bounds.cpp
  BufferAliases.cpp
  BufferPart.cpp
  Calls.cpp
  Constants.cpp
  Contraction.cpp
  Convolution.cpp
  Copies.cpp
  Dependences.cpp
  Fingerprint.cpp
  Indexing.cpp
  KernelSpace.cpp
  Liveness.cpp
  Plan/Arenas.cpp
  Plan/Checker.cpp
  Plan/SlotUses.cpp
  Plan/Storage.cpp
  StridedRegion.cpp
  Structure.cpp
  Sums.cpp
  TensorAliases.cpp
  VariableWrites.cpp

  LINK ExgTarget
)

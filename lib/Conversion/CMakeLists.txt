add_exg_library(ExgConversion
  CPU/ElementEmitter.cpp
  CPU/FlatBuffer.cpp
  CPU/Generate.cpp
  CPU/Index.cpp
  CPU/LoopEmitter.cpp
  CPU/Lower.cpp
  CPU/LowerControlFlow.cpp
  CPU/LowerKernel.cpp
  CPU/LowerMath.cpp
  CPU/PaddedRead.cpp
  CPU/Pointers.cpp
  CPU/Tiling.cpp
  Import/Checks.cpp
  Import/Entries.cpp
  Import/Functions.cpp
  Import/Import.cpp
  Import/IndexingMaps.cpp
  Import/NegativePads.cpp
  Import/ScfControlFlow.cpp
  Import/Shapes.cpp
  Import/Signedness.cpp
  Import/TosaControlFlow.cpp
  Import/TosaOperators.cpp
  Import/Variables.cpp

  LINK ExgTransforms
)

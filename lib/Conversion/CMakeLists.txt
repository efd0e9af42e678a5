add_exg_library(ExgConversion
  Export/ControlFlow.cpp
  Export/Export.cpp
  Export/Graphs.cpp
  Import/CallShapes.cpp
  Import/Checks.cpp
  Import/Depth.cpp
  Import/Entries.cpp
  Import/Functions.cpp
  Import/Import.cpp
  Import/IndexingMaps.cpp
  Import/NegativePads.cpp
  Import/ScfControlFlow.cpp
  Import/Shapes.cpp
  Import/Signedness.cpp
  Import/TosaControlFlow.cpp
  Import/TosaCorrections.cpp
  Import/TosaFft.cpp
  Import/TosaOperators.cpp
  Import/TosaPhases.cpp
  Import/TosaRescale.cpp
  Import/TosaZeroPoints.cpp
  Import/Variables.cpp

  LINK ExgCodeGen
)

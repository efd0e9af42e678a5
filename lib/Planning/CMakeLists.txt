# Problems over plain integers. They know LLVM's containers, but no MLIR.
add_library(ExgPlanning STATIC
  Csv.cpp
  ExactOrdering.cpp
  ExactPacking.cpp
  FirstFit.cpp
  GreedyPacking.cpp
  Ordering.cpp
  Packing.cpp
  PackingChecker.cpp
  PackingCsv.cpp
  Placement.cpp
  PlacementChecker.cpp
  PlacementSearch.cpp
  Skyline.cpp
  Stacking.cpp
)
target_link_libraries(ExgPlanning PUBLIC ExgSupport)

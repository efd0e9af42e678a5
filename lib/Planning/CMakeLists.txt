# Problems over plain integers. They know LLVM's containers, but no MLIR.
add_library(ExgPlanning STATIC Ordering.cpp Packing.cpp)
target_include_directories(ExgPlanning PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgPlanning PUBLIC LLVM)

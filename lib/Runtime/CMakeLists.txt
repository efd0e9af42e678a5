# Compiled programs link this, so it uses neither LLVM nor MLIR.
add_library(ExgRuntime STATIC ThreadPool.cpp)
target_include_directories(ExgRuntime PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgRuntime PUBLIC Threads::Threads)

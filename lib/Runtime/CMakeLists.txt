# Compiled programs link these, so they use neither LLVM nor MLIR.
add_library(ExgRuntime STATIC ThreadPool.cpp)
target_include_directories(ExgRuntime PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgRuntime PUBLIC Threads::Threads)

# In C, so that a compiled library needs no C++ runtime.
add_library(ExgLauncher STATIC Batches.c Device.c Launcher.c)
target_include_directories(ExgLauncher PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgLauncher PUBLIC ${CMAKE_DL_LIBS})
set_target_properties(ExgLauncher PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

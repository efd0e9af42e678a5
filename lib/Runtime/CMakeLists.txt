# Compiled programs link these, so they are plain C. exg-compile looks for them in ../lib.
add_library(ExgThreadPool STATIC ThreadPool.c)
target_link_libraries(ExgThreadPool PUBLIC Threads::Threads)

add_library(ExgLauncher STATIC Batches.c Device.c Graphs.c Launcher.c Queue.c Regions.c Streams.c)
target_include_directories(ExgLauncher PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgLauncher PUBLIC ${CMAKE_DL_LIBS})

set_target_properties(ExgLauncher ExgThreadPool PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

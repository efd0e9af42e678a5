# Owns the precompiled header that the libraries below share.
file(GENERATE OUTPUT Precompiled.cpp CONTENT "")
add_library(ExgPrecompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(ExgPrecompiled PRIVATE Precompiled.h)

# A library depends only on those before it.
add_subdirectory(Runtime)
add_subdirectory(Support)
add_subdirectory(Planning)
add_subdirectory(IR)
add_subdirectory(Analysis)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
add_subdirectory(Pipelines)
add_subdirectory(Execution)
add_subdirectory(CAPI)

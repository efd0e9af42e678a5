add_library(ExgCAPI SHARED Dialect.cpp Program.cpp)
exg_use_mlir(ExgCAPI PRIVATE)
# Upstream's C API comes only as an archive, whose CMake target would bring a second, static MLIR.
target_link_libraries(ExgCAPI PRIVATE
  ExgExecution -Wl,--whole-archive $<TARGET_FILE:MLIRCAPIIR> -Wl,--no-whole-archive)
target_link_options(ExgCAPI PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)

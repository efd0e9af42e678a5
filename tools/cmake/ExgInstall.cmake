# What `cmake --install` installs. The component Tools is what the Python wheel carries.

include(CMakePackageConfigHelpers)

install(TARGETS exg-compile exg-lsp-server exg-opt exg-pack exg-run ExgLauncher ExgSimulatedCuda ExgThreadPool
  EXPORT ExgTargets COMPONENT Tools DESTINATION lib RUNTIME DESTINATION bin COMPONENT Tools
  INCLUDES DESTINATION include)
install(TARGETS
  ExgAnalysis ExgCAPI ExgCodeGen ExgConversion ExgIR ExgPipelines ExgPlanning ExgPlugin ExgReport ExgSupport ExgTarget
  ExgTransforms
  EXPORT ExgTargets DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include DESTINATION .
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)

install(EXPORT ExgTargets NAMESPACE Exg:: DESTINATION lib/cmake/Exg)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/ExgConfig.cmake.in ExgConfig.cmake
  INSTALL_DESTINATION lib/cmake/Exg)
write_basic_package_version_file(ExgConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ExgConfig.cmake ${PROJECT_BINARY_DIR}/ExgConfigVersion.cmake
  DESTINATION lib/cmake/Exg)

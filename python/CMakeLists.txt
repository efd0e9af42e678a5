find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind keeps to the stable ABI in a wheel for Python 3.12 or later.
nanobind_add_module(ExgPython STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE
  native/Bindings.cpp native/BoundProgram.cpp native/Call.cpp native/DeviceCalls.cpp native/Linking.cpp
  native/Module.cpp native/Program.cpp native/Saving.cpp native/Turns.cpp)
target_include_directories(ExgPython PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ExgPython PRIVATE ExgExecution)
target_compile_definitions(ExgPython PRIVATE EXG_VERSION="${PROJECT_VERSION}")
# Other packages bring their own MLIR, and must not meet our symbols.
target_link_options(ExgPython PRIVATE LINKER:--exclude-libs,ALL)

# Beside the sources, so that PYTHONPATH=python finds the whole package.
set_target_properties(ExgPython PROPERTIES OUTPUT_NAME _native)
if(EXG_ENABLE_SANITIZERS)
  # This one loads only under the sanitizers' runtime, so it gets a package of its own.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/exg)
  set_target_properties(ExgPython PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/exg exg/*)
  list(FILTER sources EXCLUDE REGEX "\\.so$|__pycache__")
  file(MAKE_DIRECTORY ${package})
  foreach(name ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/exg/${name} ${package}/${name} SYMBOLIC)
  endforeach()
elseif(NOT SKBUILD)
  set_target_properties(ExgPython PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/exg)
endif()
install(TARGETS ExgPython LIBRARY DESTINATION . COMPONENT Python EXCLUDE_FROM_ALL)

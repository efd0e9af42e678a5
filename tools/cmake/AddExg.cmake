# Functions that declare the project's generated headers, libraries and tools.

add_custom_target(exg-headers)

# Makes the pending mlir_tablegen outputs part of `exg-headers`.
macro(exg_finish_tablegen name)
  add_public_tablegen_target(${name})
  add_dependencies(exg-headers ${name})
endmacro()

# Gives `target` MLIR, the internal headers and the precompiled header.
function(exg_use_mlir target visibility)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${target} ${visibility} MLIR LLVM)
  add_dependencies(${target} exg-headers)
  get_target_property(type ${target} TYPE)
  # Other kinds are compiled with other flags.
  if(type STREQUAL "STATIC_LIBRARY")
    target_precompile_headers(${target} REUSE_FROM ExgPrecompiled)
  endif()
endfunction()

# add_exg_library(<name> <sources>... LINK <libraries>...)
function(add_exg_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  exg_use_mlir(${name} PUBLIC)
endfunction()

# add_exg_tool(<name> <sources>... LINK <libraries>...)
function(add_exg_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  exg_use_mlir(${name} PUBLIC)
endfunction()

# Lets the sources of `target` include `file`, as <name>.inc, as a string literal.
function(exg_embed_text target file)
  file(READ ${file} text)
  get_filename_component(name ${file} NAME)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(WRITE ${generated}.new "R\"text(${text})text\"\n")
  configure_file(${generated}.new ${generated}.inc COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

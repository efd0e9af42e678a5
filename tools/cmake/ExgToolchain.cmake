# Compiler flags, and the tools that shorten a build where they are installed.

option(EXG_ENABLE_ASSERTIONS "Keep assertions in optimized builds" ON)
if(EXG_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()

string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -Wno-unused-parameter)
# Clang 22 warns about what std::stable_sort calls inside libstdc++ 12.
add_compile_options(-Wno-deprecated-declarations)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options(-fno-rtti)
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Without a time stamp, ccache can reuse the precompiled header.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  find_program(EXG_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
  if(EXG_LLD)
    add_link_options(--ld-path=${EXG_LLD})
  endif()
endif()

find_program(EXG_CCACHE ccache)
if(EXG_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${EXG_CCACHE})
endif()

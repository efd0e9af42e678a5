# The build with AddressSanitizer and UndefinedBehaviorSanitizer, which also has the fuzzers of the parsers.

option(EXG_ENABLE_SANITIZERS "Build with ASan and UBSan, and build the fuzzers; needs clang" OFF)

if(EXG_ENABLE_SANITIZERS)
  # A shared runtime lets programs without one load the plugin and the Python extension.
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS ${runtime})
    message(FATAL_ERROR "EXG_ENABLE_SANITIZERS needs clang and its runtimes. On Debian 12, install libclang-rt-22-dev.")
  endif()
  set(EXG_SANITIZER_RUNTIME ${runtime} CACHE INTERNAL "What the tests preload")
  get_filename_component(runtime_folder ${runtime} DIRECTORY)

  # Compiled programs link the C libraries, so those stay plain. Upstream and the JIT give no types to check calls by.
  set(checks -fsanitize=address,undefined -fno-sanitize=function,vptr)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${checks};-fno-sanitize-recover=all;-O1>")
  set(EXG_SANITIZER_LINK_OPTIONS ${checks} -shared-libasan -Wl,-rpath,${runtime_folder})
  add_link_options(${EXG_SANITIZER_LINK_OPTIONS})
endif()

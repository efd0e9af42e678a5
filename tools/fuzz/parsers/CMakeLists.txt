# Without sanitizers these are never built, and only tell clang-tidy how to compile them.
function(add_exg_fuzzer name source library)
  if(EXG_ENABLE_SANITIZERS)
    add_exg_tool(${name} ${source} LINK ${library})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
    exg_use_mlir(${name} PRIVATE)
  endif()
endfunction()

add_exg_fuzzer(exg-fuzz-csv CsvFuzzer.cpp ExgPlanning)
add_exg_fuzzer(exg-fuzz-npy NpyFuzzer.cpp ExgDriver)
add_exg_fuzzer(exg-fuzz-ops OpsFuzzer.cpp ExgPipelines)
add_exg_fuzzer(exg-fuzz-zip ZipFuzzer.cpp ExgDriver)

if(EXG_ENABLE_SANITIZERS)
  # Only the parsers guide the search. It would slow the rest down.
  set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  set(lib ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(ExgIR PRIVATE ${coverage})
  set_source_files_properties(
    ${lib}/Driver/Npy.cpp ${lib}/Driver/Zip.cpp ${lib}/Pipelines/Source.cpp ${lib}/Planning/Csv.cpp
    ${lib}/Planning/PackingCsv.cpp ${lib}/Support/InputFiles.cpp
    TARGET_DIRECTORY ExgDriver ExgExecution ExgPipelines ExgPlanning ExgSupport PROPERTIES COMPILE_OPTIONS ${coverage})
endif()

add_exg_library(ExgIR
  AffineValues.cpp
  ArithmeticOps.cpp
  Bytecode.cpp
  Carries.cpp
  CollectiveOps.cpp
  CompositeOps.cpp
  ContractionOps.cpp
  ControlFlowOps.cpp
  ControlFlowPatterns.cpp
  Dialect.cpp
  GraphOps.cpp
  IndexingOps.cpp
  Inference.cpp
  KernelOps.cpp
  LayerOps.cpp
  Lengths.cpp
  Locations.cpp
  MatrixOps.cpp
  MemoryOps.cpp
  OpenDims.cpp
  OrderOps.cpp
  QuantizationOps.cpp
  RecurrentOps.cpp
  Remedies.cpp
  Rings.cpp
  SelectionOps.cpp
  ShapeOps.cpp
  SignalOps.cpp
  Signatures.cpp
  SizeOps.cpp
  Sizes.cpp
  SliceOps.cpp
  SortingOps.cpp
  StateOps.cpp
  StatusOps.cpp
  WindowOps.cpp
)

# TraitNames.cpp says why the compiler that built MLIR matters.
execute_process(COMMAND grep --quiet --fixed-strings "()::Empty>" ${LLVM_LIBRARY_DIR}/libMLIR.so RESULT_VARIABLE status)
if(status EQUAL 0 AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "This MLIR was built by GCC, and code from Clang cannot see its traits. Set CC=gcc and CXX=g++.")
endif()
set(register_name _ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9StringRefE)
add_library(ExgTraitNames OBJECT EXCLUDE_FROM_ALL TraitNames.cpp)
target_compile_definitions(ExgTraitNames PRIVATE EXG_REGISTER_NAME="${register_name}")
if(status EQUAL 1 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_sources(ExgIR PRIVATE $<TARGET_OBJECTS:ExgTraitNames>)
  target_link_options(ExgIR INTERFACE LINKER:--wrap=${register_name})
endif()

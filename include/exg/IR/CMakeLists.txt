set(LLVM_TARGET_DEFINITIONS Dialect.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls -dialect=exg)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs -dialect=exg)
mlir_tablegen(Types.h.inc -gen-typedef-decls -typedefs-dialect=exg)
mlir_tablegen(Types.cpp.inc -gen-typedef-defs -typedefs-dialect=exg)
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=exg)
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=exg)

set(LLVM_TARGET_DEFINITIONS Enums.td)
mlir_tablegen(Enums.h.inc -gen-enum-decls)
mlir_tablegen(Enums.cpp.inc -gen-enum-defs)

set(LLVM_TARGET_DEFINITIONS SequenceOpInterface.td)
mlir_tablegen(SequenceOpInterface.h.inc -gen-op-interface-decls)
mlir_tablegen(SequenceOpInterface.cpp.inc -gen-op-interface-defs)

foreach(family Graph ControlFlow State Order Status Size Arithmetic Shape
    Contraction Indexing Layer Recurrent Sorting Selection Signal Composite
    Quantization Slice Window Matrix Collective Kernel Memory)
  set(LLVM_TARGET_DEFINITIONS ${family}Ops.td)
  mlir_tablegen(${family}Ops.h.inc -gen-op-decls)
  mlir_tablegen(${family}Ops.cpp.inc -gen-op-defs)
endforeach()

exg_finish_tablegen(ExgIRIncGen)

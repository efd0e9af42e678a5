set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name ExgConversion)
exg_finish_tablegen(ExgConversionIncGen)

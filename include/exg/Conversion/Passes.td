//===- Passes.td - Conversions into and out of exg ---------*- tablegen -*-===//

#ifndef EXG_CONVERSION_PASSES_TD
#define EXG_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportPass : Pass<"exg-import", "::mlir::ModuleOp"> {
  let summary = "Converts TOSA, func, scf and ml_program to exg";
  let description = [{
    Functions, branches, loops, variables, assertions, gathers and scatters
    become exg ops. Other TOSA ops become linalg, tensor and arith.

    Whatever later phases cannot compile is reported here: an unsupported op or
    type, a dynamic shape, recursion.
  }];
  let options = [
    ListOption<"entries", "entry", "std::string",
               "Keep only these entry points, and what they call">,
    ListOption<"shapes", "shapes", "std::string",
               "Shapes of the first entry's arguments, each as INDEX:2x3x4">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::exg::ExgDialect", "::mlir::index::IndexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def GenerateCpuPass : Pass<"exg-generate-cpu", "::mlir::exg::GraphOp"> {
  let summary = "Turns bufferized kernels into tiled, vectorized loops";
  let description = [{
    Brings each kernel from value form to buffer form. A kernel with enough
    work for several threads has one `scf.forall` around its loops.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"];
}

def LowerCpuPass : Pass<"exg-lower-cpu", "::mlir::ModuleOp"> {
  let summary = "Lowers the exg ops of a planned module to LLVM functions";
  let description = [{
    Gives each entry point the ABI of `exg-c/ABI.h`. Constants and the initial
    values of variables become the globals `exg_constants` and
    `exg_initial_variables`, which no code refers to: the caller passes them.
    Ops of other dialects are left to their own conversions.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::scf::SCFDialect"];
}

def LowerMathPass : Pass<"exg-lower-math", "::mlir::ModuleOp"> {
  let summary = "Expands the arithmetic that LLVM lacks or would not vectorize";
  let description = [{
    Up to single precision, exp, tanh and erf become polynomials. Functions
    that LLVM has no accurate intrinsic for become calls of the C library.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect"];
}

#endif // EXG_CONVERSION_PASSES_TD

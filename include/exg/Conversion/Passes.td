//===- Passes.td - Conversions into and out of exg ---------*- tablegen -*-===//

#ifndef EXG_CONVERSION_PASSES_TD
#define EXG_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportPass : Pass<"exg-import", "::mlir::ModuleOp"> {
  let summary = "Converts TOSA, func, scf and ml_program to exg";
  let description = [{
    Functions, branches, loops, variables, assertions, gathers and scatters
    become exg ops. Other TOSA ops become linalg, tensor and arith.

    Each dimension of an input that stays `?` becomes an `index` argument, and
    subgraphs with such dimensions are inlined.

    An input and an output that `state` pairs become a variable. If that grows,
    it has the size of its bound, and another variable holds its length.

    Whatever later phases cannot compile is reported here: an unsupported op or
    type, an unknown rank, recursion.
  }];
  let options = [
    ListOption<"entries", "entry", "std::string",
               "Keep only these entry points, and what they call">,
    ListOption<"shapes", "shapes", "std::string",
               "Fix sizes of the first entry, each as NAME:8 or INPUT:2x3x4">,
    ListOption<"bounds", "bounds", "std::string",
               "The largest sizes of the first entry, written as shapes are">,
    ListOption<"state", "state", "std::string",
               "Make variables of the first entry's pairs INPUT:OUTPUT">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::exg::ExgDialect", "::mlir::index::IndexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def ExportPass : Pass<"exg-export", "::mlir::ModuleOp"> {
  let summary = "Converts exg to func, scf and other upstream dialects";
  let description = [{
    Works after any phase before Lower, and also on exg ops in a `func.func`.
    High-level ops are expanded. Kernels on tensors are inlined, and kernels on
    buffers become the loops of `exg-generate-cpu`. A `require` becomes a
    `cf.assert`, and a variable a `memref.global`. An entry point allocates its
    arena, of which slots become views.

    The orders that `exg.after` asks for are no longer enforced, and the counter
    of a loop must not overflow on its last step.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect", "::mlir::vector::VectorDialect"];
}

def GenerateCpuPass : Pass<"exg-generate-cpu", "::mlir::exg::GraphOp"> {
  let summary = "Turns bufferized kernels into tiled, vectorized loops";
  let description = [{
    Brings each kernel from value form to buffer form. A kernel with enough
    work for several threads has one `scf.forall` around its loops.

    A counted loop of kernels whose buffers exceed `tile-bytes`, such as that of
    a stencil, takes a band of rows through many trips at a time.
  }];
  let options = [
    Option<"tileBytes", "tile-bytes", "uint64_t", "0",
           "What the caches hold; 0 asks the target">];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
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

def GenerateGpuPass : Pass<"exg-generate-gpu", "::mlir::ModuleOp"> {
  let summary = "Turns bufferized kernels and copies into GPU launches";
  let description = [{
    Brings each kernel from value form to buffer form, as one `gpu.launch`. A
    long reduction with few results takes two, so that blocks can share it.
    Kernels that work row by row on the same buffers, such as those of a
    softmax, become one. Small kernels, and all those of a loop that is quicker
    that way, get a lone block, so that `exg-lower-gpu` can merge them.
  }];
  let options = [
    Option<"separateLaunches", "separate-launches", "bool", "false",
           "Give no kernel a lone block, for cross-checking">
  ];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect", "::mlir::gpu::GPUDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect", "::mlir::nvgpu::NVGPUDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::mlir::vector::VectorDialect"];
}

def LowerGpuPass : Pass<"exg-lower-gpu", "::mlir::ModuleOp"> {
  let summary = "Splits a planned module into host functions and GPU kernels";
  let description = [{
    Like `exg-lower-cpu`, but launches go to a `gpu.module`, and the host calls
    the launcher in their place. Neighbouring launches of a lone block become
    one `gpu.func`, with the loads, checks, branches, loops and calls between
    them. A larger loop or branch whose condition is on the device becomes a
    region of the launcher, which the GPU steers without the host.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::NVVM::NVVMDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::gpu::GPUDialect",
    "::mlir::scf::SCFDialect"];
}

def EmbedGpuPass : Pass<"exg-embed-gpu", "::mlir::ModuleOp"> {
  let summary = "Compiles the NVVM kernels, and embeds them in the host code";
  let description = [{
    Replaces the `gpu.module` that `exg-lower-gpu` made by its PTX for sm_80 and
    later. Kernels that call math functions are linked with the libdevice of the
    CUDA toolkit.
  }];
  let options = [
    Option<"simulated", "simulated", "bool", "false",
           "Stop short of PTX, at the LLVM IR that the simulator loads">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LowerMathPass : Pass<"exg-lower-math"> {
  let summary = "Expands the arithmetic that LLVM lacks or would not vectorize";
  let description = [{
    The elementary functions become approximations that run in vectors.
    In a `gpu.module`, they are left to libdevice. An op on `bf16` is computed
    in `f32`, and rounded.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"];
}

#endif // EXG_CONVERSION_PASSES_TD

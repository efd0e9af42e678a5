//===- Base.td - The exg dialect and its op base class -----*- tablegen -*-===//

#ifndef EXG_IR_BASE_TD
#define EXG_IR_BASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Exg_Dialect : Dialect {
  let name = "exg";
  let cppNamespace = "::mlir::exg";
  let summary = "Tensor programs with subgraphs, control flow and state";
  let description = [{
    Values are builtin tensors until bufferization and builtin memrefs after
    it. Ops of linalg, tensor, arith, math and complex are legal inside every
    region.

    The dialect owns these attributes:
    - `exg.donated`, on an argument: the callee may overwrite its buffer.
    - `exg.modifies = [offsets, sizes]`, on an argument of a declaration: the
      callee overwrites nothing of it but this box. Both are `array<i64>`.
    - `exg.aliases = N`, on a result of a declaration: the callee leaves it in
      the buffer of argument N.
    - `exg.output`, on an argument: the buffer receives a result.
    - `exg.shares = array<i64: N, ...>`, on an output of a subgraph: callers may
      pass the same buffer as for one of these arguments.
    - `exg.unsigned`, on an argument, result or variable: unsigned for callers.
    - `exg.complex`, on an argument or result whose last dimension is 2: callers
      see complex numbers, of which that dimension holds the two parts.
    - `exg.dims = ["batch", ""]`, on an argument of an entry point: a name for
      each dimension, or an empty one. Open dimensions of one name are equal.
    - `exg.name = "logits"`, on a result or an output: its name in the C header.
    - `exg.open`, on an `index` argument that Import adds: an open dimension.
    - `exg.packed = tensor<?x4xf32>`, on a result or an output: it is flat, and
      starts with the elements of such a tensor. The next one has the shape.
    - `exg.bounds = {frames = 99}`, on an entry point: Import leaves the bounds
      that name no open dimension to the capacities, which are found later.
    - `exg.lengths = {keys = 2, values = 2}`, on a variable with an `i64` for
      each entry, in the order of their names: how much of that variable is in
      use, along that dimension.
    - `exg.sizes = @graph`, on an entry point with open dimensions: the subgraph
      that checks their extents, and gives those of the results. It runs first.
    - `exg.target`, on the module: the machine that passes decide for.
  }];

  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;

  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kTargetAttrName = "exg.target";
    static constexpr ::llvm::StringLiteral kAliasesAttrName = "exg.aliases";
    static constexpr ::llvm::StringLiteral kBoundsAttrName = "exg.bounds";
    static constexpr ::llvm::StringLiteral kComplexAttrName = "exg.complex";
    static constexpr ::llvm::StringLiteral kLengthsAttrName = "exg.lengths";
    static constexpr ::llvm::StringLiteral kPackedAttrName = "exg.packed";
    static constexpr ::llvm::StringLiteral kDimsAttrName = "exg.dims";
    static constexpr ::llvm::StringLiteral kNameAttrName = "exg.name";
    static constexpr ::llvm::StringLiteral kOpenAttrName = "exg.open";
    static constexpr ::llvm::StringLiteral kSizesAttrName = "exg.sizes";
    static constexpr ::llvm::StringLiteral kDonatedAttrName = "exg.donated";
    static constexpr ::llvm::StringLiteral kModifiesAttrName = "exg.modifies";
    static constexpr ::llvm::StringLiteral kSharesAttrName = "exg.shares";
    static constexpr ::llvm::StringLiteral kOutputAttrName = "exg.output";
    static constexpr ::llvm::StringLiteral kUnsignedAttrName = "exg.unsigned";

  private:
    void registerGraphOps();
    void registerControlFlowOps();
    void registerStateOps();
    void registerStatusOps();
    void registerSizeOps();
    void registerIndexingOps();
    void registerOrderOps();
    void registerArithmeticOps();
    void registerShapeOps();
    void registerContractionOps();
    void registerLayerOps();
    void registerRecurrentOps();
    void registerSortingOps();
    void registerSelectionOps();
    void registerQuantizationOps();
    void registerSignalOps();
    void registerSliceOps();
    void registerWindowOps();
    void registerMatrixOps();
    void registerCompositeOps();
    void registerCollectiveOps();
    void registerKernelOps();
    void registerMemoryOps();

  public:
  }];
}

def Exg_StatusResource : Resource<"::mlir::exg::StatusResource">;

class Exg_Op<string mnemonic, list<Trait> traits = []>
    : Op<Exg_Dialect, mnemonic, traits>;

#endif // EXG_IR_BASE_TD

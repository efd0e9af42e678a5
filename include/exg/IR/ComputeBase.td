//===- ComputeBase.td - What the compute ops share ---------*- tablegen -*-===//

#ifndef EXG_IR_COMPUTEBASE_TD
#define EXG_IR_COMPUTEBASE_TD

include "exg/IR/Base.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

// Integers are signed and wrap; `i1` is a truth value, not a number.
def Exg_FloatTensor : RankedTensorOf<[F16, BF16, F32, F64]>;
def Exg_NumberTensor
    : RankedTensorOf<[I8, I16, I32, I64, F16, BF16, F32, F64]>;
def Exg_Tensor
    : RankedTensorOf<[I1, I8, I16, I32, I64, F16, BF16, F32, F64]>;

def Exg_IndexTensor : RankedTensorOf<[AnySignlessInteger, Index]>;

// A list of integers that may be left out.
defvar Exg_IntList = DefaultValuedAttr<DenseI64ArrayAttr, "{}">;

// An op whose constraints are checked while its result type is inferred. It is
// not speculatable, since its sequence may check an index or a divisor.
class Exg_ComputeOp<string mnemonic, list<Trait> traits = []>
    : Exg_Op<mnemonic, !listconcat([InferTypeOpAdaptor, NoMemoryEffect],
                                   traits)> {
  let results = (outs AnyRankedTensor:$result);
}

// A compute op with regions of scalar ops, which may use outer values.
class Exg_CombiningOp<string mnemonic, list<Trait> traits = []>
    : Exg_Op<mnemonic, !listconcat([InferTypeOpAdaptor, RecursiveMemoryEffects,
                                    SingleBlock], traits)> {
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let hasRegionVerifier = 1;
}

#endif // EXG_IR_COMPUTEBASE_TD

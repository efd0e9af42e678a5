//===- KernelOps.td - The unit of execution ----------------*- tablegen -*-===//

#ifndef EXG_IR_KERNELOPS_TD
#define EXG_IR_KERNELOPS_TD

include "exg/IR/Base.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"

def Exg_KernelOp : Exg_Op<"kernel", [
    AttrSizedOperandSegments, AutomaticAllocationScope,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DestinationStyleOpInterface, IsolatedFromAbove, SingleBlock]> {
  let summary = "One fused computation with explicit operands";
  let description = [{
    A kernel reads its inputs and overwrites all of its outputs, whose old
    contents it never reads. To work on a part of a tensor, it takes a view.

    The body has one of two forms. In *value form* it takes the inputs, as
    tensors, and yields a tensor for each output. It keeps that form when the
    operands become buffers. In *buffer form*, which code generation leaves, it
    takes the inputs and the outputs as they are and yields nothing.

    `in_place` lists the inputs of which only the element being computed is
    read. An output may share its buffer with one of them.

    A kernel that only moves data carries the reason in `copy`, and is reported
    among the program's copies.

    With `exg.band = array<i64: LOOP, TRIPS>`, a kernel runs only so many trips
    of one loop, from its last input on. The loops are the dimensions of the
    results, and then those of the reduction. The outputs hold just that band.
    An input may then be a *ring*: it is shorter than its argument in one
    dimension, and holds each row at its number modulo that length.

    Constraints:
    - (C1) There is an output, and the body ends in `exg.yield`.
    - (C2) The body's arguments are those of its form.
    - (C3) A body in value form yields the outputs' types, as tensors.
    - (C4) Each entry of `in_place` is the position of an input that has the
      shape and element type of an output.
    - (C5) A band has at least one trip, and a last input that is an `index`.
      In (C2) and (C3), its operands may be shorter in one dimension.

    Example:

        %y = exg.kernel ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>)
            in_place [0] {
        ^bb0(%a: tensor<4xf32>):
          %e = math.exp %a : tensor<4xf32>
          exg.yield %e : tensor<4xf32>
        } -> tensor<4xf32>
  }];
  let arguments = (ins
    Variadic<AnyType>:$inputs,
    Variadic<AnyTypeOf<[AnyRankedTensor, AnyMemRef]>>:$outputs,
    DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$in_place,
    OptionalAttr<StrAttr>:$copy_reason);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$bodyRegion);

  let assemblyFormat = [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)`
    oilist(`in_place` $in_place | `copy` $copy_reason)
    attr-dict-with-keyword $bodyRegion (`->` type($results)^)?
  }];
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    ::mlir::MutableOperandRange getDpsInitsMutable() {
      return getOutputsMutable();
    }
    struct Band {
      unsigned loop;
      int64_t trips;
    };
    static constexpr ::llvm::StringLiteral kBandAttrName = "exg.band";
    std::optional<Band> getBand();
    void setBand(Band band);
    bool hasValueForm() {
      return getBody()->getTerminator()->getNumOperands() != 0;
    }
  }];
}

#endif // EXG_IR_KERNELOPS_TD

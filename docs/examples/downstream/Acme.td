//===- Acme.td - A dialect that exg has never heard of -----*- tablegen -*-===//

include "exg/IR/SequenceOpInterface.td"
include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Acme_Dialect : Dialect {
  let name = "acme";
  let cppNamespace = "::acme";
  let dependentDialects = ["::mlir::exg::ExgDialect"];
}

def Acme_CdfOp : Op<Acme_Dialect, "cdf", [
    DeclareOpInterfaceMethods<Exg_SequenceOpInterface>, Pure,
    SameOperandsAndResultType]> {
  let summary = "Turns logits into a cumulative distribution";
  let arguments = (ins 1DTensorOf<[F32]>:$logits);
  let results = (outs 1DTensorOf<[F32]>:$result);
  let assemblyFormat = "$logits attr-dict `:` type($result)";
}

def Acme_RunningSumOp : Op<Acme_Dialect, "running_sum", [
    DeclareOpInterfaceMethods<BufferizableOpInterface, ["bufferize"]>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DestinationStyleOpInterface]> {
  let summary = "Adds to each element those before it";
  let arguments = (ins ShapedContainerType<[F32], HasAnyRankOfPred<[1]>,
                                           "row">:$row);
  let results = (outs Optional<1DTensorOf<[F32]>>:$result);
  let assemblyFormat = "$row attr-dict `:` type($row) (`->` type($result)^)?";
  let extraClassDeclaration = [{
    using Operand = ::mlir::OpOperand;
    using State = ::mlir::bufferization::AnalysisState;

    ::mlir::MutableOperandRange getDpsInitsMutable() { return getRowMutable(); }
    bool bufferizesToMemoryRead(Operand &, const State &) { return true; }
    bool bufferizesToMemoryWrite(Operand &, const State &) { return true; }
    ::mlir::bufferization::AliasingValueList
    getAliasingValues(Operand &, const State &) {
      return {{getResult(), ::mlir::bufferization::BufferRelation::Equivalent}};
    }
  }];
}

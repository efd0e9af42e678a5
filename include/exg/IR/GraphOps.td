//===- GraphOps.td - Graphs and calls ----------------------*- tablegen -*-===//

#ifndef EXG_IR_GRAPHOPS_TD
#define EXG_IR_GRAPHOPS_TD

include "exg/IR/Base.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"

def Exg_GraphOp : Exg_Op<"graph", [
    FunctionOpInterface, IsolatedFromAbove, SingleBlock]> {
  let summary = "An entry point or a subgraph";
  let description = [{
    A public graph is an entry point; a private one is a subgraph. The body is
    one block that ends in `exg.return`. The attribute `no_inline` keeps its calls
    from being inlined.

    A subgraph without a body is defined elsewhere. It uses no variable and no
    arena, and modifies only the arguments that it
    [declares](bufferization.md#external-subgraphs).

    Constraints:
    - (C1) The name is not empty.

    Example:

        exg.graph @main(%x: tensor<4xf32>) -> tensor<4xf32> {
          exg.return %x : tensor<4xf32>
        }
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    TypeAttrOf<FunctionType>:$function_type,
    OptionalAttr<StrAttr>:$sym_visibility,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs,
    UnitAttr:$no_inline);
  let regions = (region MaxSizedRegion<1>:$bodyRegion);

  let builders = [
    OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::FunctionType":$type), [{
      build($_builder, $_state, name, type, nullptr, nullptr, nullptr);
    }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    bool isDeclaration() { return isExternal(); }
    ::mlir::Region *getCallableRegion() {
      return isExternal() ? nullptr : &getBodyRegion();
    }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() {
      return getFunctionType().getResults();
    }

    /// Sets the function type to that of the body's arguments and terminator.
    void updateTypeFromBody();
  }];
}

def Exg_ReturnOp : Exg_Op<"return", [
    HasParent<"GraphOp">, Pure, ReturnLike, Terminator]> {
  let summary = "Gives the results of a graph";
  let description = [{
    Constraints:
    - (C1) The values have the graph's result types.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Exg_CallOp : Exg_Op<"call", [
    AttrSizedOperandSegments, CallOpInterface,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a graph";
  let description = [{
    Once memory is planned, `frame` holds the callee's `exg.arena` for the
    duration of the call.

    Constraints:
    - (C1) `callee` names an `exg.graph`.
    - (C2) The arguments have the callee's argument types.
    - (C3) The results have the callee's result types.

    Example:

        %y = exg.call @layer(%x) : (tensor<4xf32>) -> tensor<4xf32>
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$callee,
    Variadic<AnyType>:$arguments,
    Optional<StaticShapeMemRefOf<[I8]>>:$frame,
    OptionalAttr<DictArrayAttr>:$arg_attrs,
    OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Variadic<AnyType>:$results);

  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$results, "::llvm::StringRef":$callee,
                   "::mlir::ValueRange":$arguments), [{
      build($_builder, $_state, results, callee, arguments, nullptr, nullptr,
            nullptr);
    }]>
  ];
  let assemblyFormat = [{
    $callee `(` $arguments `)` (`frame` `(` $frame^ `:` type($frame) `)`)?
    attr-dict `:` functional-type($arguments, $results)
  }];

  let extraClassDeclaration = [{
    ::mlir::CallInterfaceCallable getCallableForCallee() {
      return getCalleeAttr();
    }
    void setCalleeFromCallable(::mlir::CallInterfaceCallable callee) {
      setCalleeAttr(::llvm::cast<::mlir::FlatSymbolRefAttr>(
          ::llvm::cast<::mlir::SymbolRefAttr>(callee)));
    }
    operand_range getArgOperands() { return getArguments(); }
    ::mlir::MutableOperandRange getArgOperandsMutable() {
      return getArgumentsMutable();
    }
  }];
}

#endif // EXG_IR_GRAPHOPS_TD

//===- StateOps.td - Variables -----------------------------*- tablegen -*-===//

#ifndef EXG_IR_STATEOPS_TD
#define EXG_IR_STATEOPS_TD

include "exg/IR/Dialect.td"
include "mlir/IR/SymbolInterfaces.td"

def Exg_VariableResource : Resource<"::mlir::exg::VariableResource">;

def Exg_VariableOp : Exg_Op<"variable", [
    HasParent<"::mlir::ModuleOp">, Symbol]> {
  let summary = "A tensor that persists from call to call";
  let description = [{
    All entry points of the module share the variable. Its type is that of its
    initial value.

    Constraints:
    - (C1) The initial value is a tensor.
    - (C2) The name is not empty.

    Example:

        exg.variable @total = dense<0.0> : tensor<4xf32>
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, ElementsAttr:$initial_value);
  let assemblyFormat = "$sym_name `=` $initial_value attr-dict";
  let hasVerifier = 1;

  let extraClassDeclaration = [{
    ::mlir::ShapedType getType() { return getInitialValue().getShapedType(); }
  }];
}

def Exg_ReadOp : Exg_Op<"read", [
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Gives the current value of a variable";
  let description = [{
    The result is a value: a later write does not change it.

    Constraints:
    - (C1) `variable` names an `exg.variable` of the result's type.

    Example:

        %old = exg.read @total : tensor<4xf32>
  }];
  let arguments = (ins
    Arg<FlatSymbolRefAttr, "", [MemRead<Exg_VariableResource>]>:$variable);
  let results = (outs AnyStaticShapeTensor:$result);
  let assemblyFormat = "$variable attr-dict `:` type($result)";
}

def Exg_WriteOp : Exg_Op<"write", [
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Sets a variable";
  let description = [{
    Reads and writes keep their order by themselves. To order other ops behind
    a write, ask for its token and give that to `exg.after`.

    Constraints:
    - (C1) `variable` names an `exg.variable` of the value's type.

    Example:

        exg.write @total, %new : tensor<4xf32>
  }];
  let arguments = (ins
    Arg<FlatSymbolRefAttr, "", [MemWrite<Exg_VariableResource>]>:$variable,
    AnyStaticShapeTensor:$value);
  let results = (outs Optional<Exg_TokenType>:$token);
  let assemblyFormat = [{
    $variable `,` $value attr-dict `:` type($value)
    (`->` qualified(type($token))^)?
  }];
}

#endif // EXG_IR_STATEOPS_TD

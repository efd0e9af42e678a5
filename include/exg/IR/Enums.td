//===- Enums.td - The kinds of compute ops -----------------*- tablegen -*-===//

#ifndef EXG_IR_ENUMS_TD
#define EXG_IR_ENUMS_TD

include "mlir/IR/EnumAttr.td"

// `cases` lists the C++ symbol and the keyword of each case. Their positions
// are stored in bytecode, so new cases go at the end.
class Exg_Enum<string name, string summary, list<list<string>> cases>
    : I32EnumAttr<name, summary, !foreach(i, !range(cases),
        I32EnumAttrCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::mlir::exg";
}

def Exg_ElementwiseKind : Exg_Enum<"ElementwiseKind", "elementwise function", [
  ["Add", "add"], ["Sub", "sub"], ["Mul", "mul"], ["Div", "div"],
  ["Rem", "rem"], ["Min", "min"], ["Max", "max"], ["Neg", "neg"],
  ["Abs", "abs"], ["Relu", "relu"], ["Pow", "pow"], ["Exp", "exp"],
  ["Log", "log"], ["Sqrt", "sqrt"], ["Rsqrt", "rsqrt"],
  ["Reciprocal", "reciprocal"], ["Tanh", "tanh"], ["Erf", "erf"],
  ["Sigmoid", "sigmoid"], ["Sin", "sin"], ["Cos", "cos"], ["Floor", "floor"],
  ["Ceil", "ceil"], ["Round", "round"], ["And", "and"], ["Or", "or"],
  ["Xor", "xor"], ["Not", "not"], ["Eq", "eq"], ["Ne", "ne"], ["Lt", "lt"],
  ["Le", "le"], ["Gt", "gt"], ["Ge", "ge"], ["Select", "select"]]>;

def Exg_ReduceKind : Exg_Enum<"ReduceKind", "reduction", [
  ["Sum", "sum"], ["Product", "product"], ["Min", "min"], ["Max", "max"],
  ["Mean", "mean"], ["SumSquares", "sum_squares"], ["All", "all"],
  ["Any", "any"]]>;

def Exg_PoolKind : Exg_Enum<"PoolKind", "pooling", [
  ["Max", "max"], ["Average", "average"]]>;

def Exg_ResizeKind : Exg_Enum<"ResizeKind", "interpolation", [
  ["Nearest", "nearest"], ["Linear", "linear"], ["Cubic", "cubic"]]>;

#endif // EXG_IR_ENUMS_TD

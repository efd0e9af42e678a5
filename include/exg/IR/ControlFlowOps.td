//===- ControlFlowOps.td - Branches and loops --------------*- tablegen -*-===//

#ifndef EXG_IR_CONTROLFLOWOPS_TD
#define EXG_IR_CONTROLFLOWOPS_TD

include "exg/IR/Base.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"

def Exg_IfOp : Exg_Op<"if", [
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
                              ["getEntrySuccessorOperands",
                               "getEntrySuccessorRegions"]>,
    RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Runs one of two regions";
  let description = [{
    The regions may use outer values directly, and receive `inputs` as their
    arguments.

    Constraints:
    - (C1) Each region ends in an `exg.yield` of the result types.
    - (C2) The condition is an `i1`, or a tensor of one.
    - (C3) Each region's arguments have the inputs' types.

    Example:

        %r = exg.if %flag -> tensor<4xf32> {
          exg.yield %x : tensor<4xf32>
        } else {
          exg.yield %y : tensor<4xf32>
        }
  }];
  let arguments = (ins AnyType:$condition, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$results, "::mlir::Value":$condition), [{
      build($_builder, $_state, results, condition, ::mlir::ValueRange());
    }]>
  ];
  let assemblyFormat = [{
    $condition `` custom<ConditionType>(type($condition))
    (`ins` `(` $inputs^ `:` type($inputs) `)`)? (`->` type($results)^)?
    $thenRegion `else` $elseRegion attr-dict
  }];
  let hasCanonicalizer = 1;
  let hasVerifier = 1;
}

// A loop has one list of carries. It gives the types of the inits, of the last
// arguments of each region, of what the terminators forward and of the results.
class Exg_LoopOp<string mnemonic, list<string> loopMethods = []>
    : Exg_Op<mnemonic, [
        DeclareOpInterfaceMethods<LoopLikeOpInterface, !listconcat(
            ["getInitsMutable", "getLoopResults", "getRegionIterArgs",
             "getYieldedValuesMutable"], loopMethods)>,
        DeclareOpInterfaceMethods<RegionBranchOpInterface,
                                  ["getEntrySuccessorOperands"]>,
        RecursiveMemoryEffects, SingleBlock]> {
  let results = (outs Variadic<AnyType>:$results);
  let hasCanonicalizer = 1;
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def Exg_WhileOp : Exg_LoopOp<"while"> {
  let summary = "Repeats a region while a condition holds";
  let description = [{
    The first region runs before every trip. Its `exg.condition` forwards the
    carries to the body or, once the condition is false, to the results.

    Constraints:
    - (C1) The results and both regions' arguments have the inits' types.
    - (C2) The first region ends in an `exg.condition` of those types.
    - (C3) The body ends in an `exg.yield` of those types.

    Example:

        %r = exg.while (%a = %start) : i32 {
          %more = arith.cmpi slt, %a, %limit : i32
          exg.condition(%more) %a : i32
        } do (%a) {
          %twice = arith.addi %a, %a : i32
          exg.yield %twice : i32
        }
  }];
  let arguments = (ins Variadic<AnyType>:$initValues);
  let regions = (region SizedRegion<1>:$conditionRegion,
                        SizedRegion<1>:$bodyRegion);
}

def Exg_ForOp : Exg_LoopOp<"for", [
    "getLoopInductionVars", "getLoopLowerBounds", "getLoopSteps",
    "getLoopUpperBounds"]> {
  let summary = "Repeats a region a counted number of times";
  let description = [{
    The counter runs from `lowerBound` up to, but not including, `upperBound`
    in steps of `step`, which must be positive. A body that ends in
    `exg.condition` leaves the loop early when the condition is false.

    Constraints:
    - (C1) The results have the inits' types, and the body takes an `index`
      followed by those types.
    - (C2) The body ends in an `exg.yield` or `exg.condition` of those types.

    Example:

        %r = exg.for %i = %c0 to %n step %c1 carry (%sum = %c0) : index {
          %next = arith.addi %sum, %i : index
          exg.yield %next : index
        }
  }];
  let arguments = (ins Index:$lowerBound, Index:$upperBound, Index:$step,
                       Variadic<AnyType>:$initValues);
  let regions = (region SizedRegion<1>:$bodyRegion);

  let extraClassDeclaration = [{
    ::mlir::BlockArgument getCounter() { return getBody()->getArgument(0); }
  }];
}

def Exg_YieldOp : Exg_Op<"yield", [
    ParentOneOf<["ForOp", "IfOp", "KernelOp", "ReduceWindowsOp", "ScanOp",
                 "ScanRunsOp", "ScatterSlicesOp", "ScatterWindowsOp",
                 "SequenceOp", "SortByOp", "WhileOp"]>,
    Pure, ReturnLike, Terminator]> {
  let summary = "Gives the values of a region to the op around it";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Exg_ConditionOp : Exg_Op<"condition", [
    DeclareOpInterfaceMethods<RegionBranchTerminatorOpInterface>,
    ParentOneOf<["ForOp", "WhileOp"]>, Pure, Terminator]> {
  let summary = "Continues a loop if a condition holds, or leaves it";
  let description = [{
    Constraints:
    - (C1) The condition is an `i1`, or a tensor of one.
  }];
  let arguments = (ins AnyType:$condition, Variadic<AnyType>:$values);
  let assemblyFormat = [{
    `(` $condition `` custom<ConditionType>(type($condition)) `)` attr-dict
    ($values^ `:` type($values))?
  }];
  let hasVerifier = 1;
}

#endif // EXG_IR_CONTROLFLOWOPS_TD

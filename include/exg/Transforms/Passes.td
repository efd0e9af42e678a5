//===- Passes.td - The phases between import and lowering --*- tablegen -*-===//

#ifndef EXG_TRANSFORMS_PASSES_TD
#define EXG_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SetTargetPass : Pass<"exg-set-target", "::mlir::ModuleOp"> {
  let summary = "Records the machine that later passes decide for";
  let description = [{
    Sets the module's `exg.target`. What no option gives stays as it was; a
    module without a target is compiled for a generic CPU and one thread.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", "",
           "'host', 'generic', a CPU of this architecture, or 'sm_80' for NVIDIA GPUs">,
    Option<"threads", "threads", "unsigned", "0",
           "The most threads that one call uses">,
    Option<"optimize", "optimize", "std::string", "", "'size' or 'speed'">
  ];
  let dependentDialects = ["::mlir::exg::ExgDialect"];
}

def LimitIterationsPass : Pass<"exg-limit-iterations", "::mlir::ModuleOp"> {
  let summary = "Makes a loop that runs too long unpredictable";
  let description = [{
    Gives every loop a trip counter, and an `exg.require` that fails when one
    run of the loop starts more than `limit` trips.
  }];
  let options = [
    Option<"limit", "limit", "int64_t", "1000000", "The most trips of a loop">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExpandSequencesPass : Pass<"exg-expand-sequences", "::mlir::ModuleOp"> {
  let summary = "Replaces high-level ops by sequences of a few basic ones";
  let description = [{
    An op with `SequenceOpInterface` is folded or else replaced by its sequence,
    whose ops are expanded in turn. Their locations are the op's, under its
    name. An expansion that builds nothing, or that does not end, is an error.

    Upstream's tensor ops are expanded too. Afterwards all arithmetic on tensors
    is in `linalg.generic`; the only other ops on tensors are constants,
    `tensor.empty`, reshapes, slices, single elements and uniform pads.
    Conditions are scalars, and a branch has no inputs.

    Where `exg.target` names a GPU, running sums, sorts, scatters and selections
    are built from `exg.scan_runs`, `exg.sort_runs` and `exg.put`, not from
    loops.

    The options name ops, as in `exg.softmax`, or the label of an
    `exg.sequence`.
  }];
  let options = [
    ListOption<"keep", "keep", "std::string", "Leave these ops whole">,
    ListOption<"only", "only", "std::string", "Expand no ops but these">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::complex::ComplexDialect", "::mlir::exg::ExgDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::tensor::TensorDialect"];
}

def SplitComplexPass : Pass<"exg-split-complex", "::mlir::ModuleOp"> {
  let summary = "Replaces each complex value by its two parts";
  let description = [{
    Runs on what `exg-expand-sequences` leaves. A complex tensor becomes one of
    real parts and one of imaginary parts, and arithmetic on complex numbers
    becomes that on reals. An entry point takes and gives the parts in turn, in a
    last dimension of two, and marks such a tensor `exg.complex`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::tensor::TensorDialect"];
}

def CheckExtentsPass : Pass<"exg-check-extents", "::mlir::ModuleOp"> {
  let summary = "Proves that extents agree, or has them checked";
  let description = [{
    Runs on expanded IR. Each extent of an entry point is rewritten in terms of
    its open dimensions, and of the results of `exg.extent`. What cannot be proved
    of them becomes an `exg.admit`. Those that can be tested on entry go into a
    subgraph that runs before any work, which `exg.sizes` names.

    Each `exg.extent` gets a bound that is known on entry, if need be as a new
    argument. A result whose shape depends on data becomes two, as `exg.packed`
    describes.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::tensor::TensorDialect"];
}

def GuardOperandsPass : Pass<"exg-guard-operands", "::mlir::ModuleOp"> {
  let summary = "Clamps and checks run-time indices and divisors";
  let description = [{
    An index that may be out of bounds, or a division that may trap, gets both
    an `exg.require`, which reports it, and a clamp, which keeps the op safe
    wherever it is moved. A requirement in the body of a `linalg.generic`
    becomes a reduction ahead of it, so that kernels stay pure. The step of a
    loop is likewise kept positive. Shapes may be dynamic; outside graphs, a
    slice then has only the requirement.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def AppendInPlacePass : Pass<"exg-append-in-place", "::mlir::ModuleOp"> {
  let summary = "Lets a tensor that grows write only its new part";
  let description = [{
    Import keeps a carry or result whose sizes change at the start of a tensor of
    its capacity. Where the next value only adds to the one before, updates it or
    cuts its end off, it stays in that tensor. Run `exg-guard-operands` first.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"];
}

def InlinePass : Pass<"exg-inline", "::mlir::ModuleOp"> {
  let summary = "Inlines the graphs that are small, or called once";
  let description = [{
    All calls of a graph are inlined if the module then has at most `max-growth`
    more ops, not counting constants and the scalar bodies of ops. Callees go
    first, so a graph is measured with what was inlined into it. A graph marked
    `no_inline` stays.
  }];
  let options = [
    Option<"maxGrowth", "max-growth", "uint64_t", "128",
           "The ops that inlining one graph may add">
  ];
}

def OutlinePass : Pass<"exg-outline", "::mlir::ModuleOp"> {
  let summary = "Makes repeated runs of ops one subgraph";
  let description = [{
    Finds runs of consecutive ops on tensors that differ only in the values that
    they take from outside, constants included, and replaces each by a call. The
    runs that save the most ops are taken first. A constant that is the same in
    all runs moves into the subgraph.
  }];
  let options = [
    Option<"minOps", "min-ops", "unsigned", "4",
           "The length of the shortest run to outline">
  ];
}

def LiftCapturesPass : Pass<"exg-lift-captures", "::mlir::ModuleOp"> {
  let summary = "Turns the outer values that a region uses into operands";
  let description = [{
    Afterwards no region of an `exg.if`, `exg.for`, `exg.while` or `exg.scan`
    refers to a value outside it, as formats with closed subgraphs need. A branch
    takes the values as inputs, and a loop carries them unchanged.
    Canonicalization undoes this.
  }];
}

def PrintDependencesPass : Pass<"exg-print-dependences", "::mlir::ModuleOp"> {
  let summary = "Prints how some values of a graph depend on others";
  let description = [{
    For the first values of `from` and `to`, prints whether there is a
    dependence, the shortest chain, and the first `chains` of all chains. Also
    prints the values between `from` and `to`, the graph's inputs that `to` needs
    and the outputs that `from` affects.

    A value is named as `exg-opt` prints it, as in `%3`, or by the name of its
    location, as in `hidden` or, for the second result there, `hidden#1`.
  }];
  let options = [
    Option<"graphName", "graph", "std::string", "\"main\"", "The graph">,
    ListOption<"from", "from", "std::string", "The earlier values">,
    ListOption<"to", "to", "std::string", "The later values">,
    Option<"maxChains", "chains", "unsigned", "3", "The most chains to print">
  ];
}

def ExtractGraphPass : Pass<"exg-extract-graph", "::mlir::ModuleOp"> {
  let summary = "Cuts out the part of a graph between some values";
  let description = [{
    Adds an entry point that takes the values `from` and returns the values `to`,
    which must lie in one block. It holds the ops of that block that `to` needs;
    any other value that they use becomes a further argument. Writes and
    requirements that no result depends on are left out. Values are named as for
    `exg-print-dependences`.
  }];
  let options = [
    Option<"graphName", "graph", "std::string", "\"main\"",
           "The graph to cut from">,
    ListOption<"from", "from", "std::string", "The arguments of the new graph">,
    ListOption<"to", "to", "std::string", "Its results">,
    Option<"newName", "name", "std::string", "\"extracted\"", "Its name">
  ];
}

def SimplifyPass : Pass<"exg-simplify", "::mlir::ModuleOp"> {
  let summary = "Canonicalizes, and turns counters into scalars";
  let description = [{
    Besides canonicalization and CSE:
    - One-element integer tensors that a loop carries, or that steer structure,
      become scalars.
    - Transposes and broadcasts fold into the indexing maps of their readers.
    - Work on empty tensors disappears.
    - Subgraphs lose the arguments and results that nothing uses.
    - Loop-invariant scalars and views, which cost no memory, are hoisted.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"];
}

def RotateShiftRegistersPass
    : Pass<"exg-rotate-shift-registers", "::mlir::ModuleOp"> {
  let summary = "Lets a shift register move an index instead of its rows";
  let description = [{
    A carry of an `exg.for`, or on a CPU a variable, whose next value drops some
    rows at one end and gets as many at the other becomes a ring and a position.
    If something reads many rows together, the ring is stored twice in a row, so
    that those are always a slice. A variable gets `exg.ring`, which tells where
    its value lies.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def BatchInLanesPass : Pass<"exg-batch-in-lanes", "::mlir::ModuleOp"> {
  let summary = "Runs a loop over many small systems for a few at a time";
  let description = [{
    Finds a loop whose tensors are small but for one dimension, along which
    nothing is mixed. It moves into an `exg.for` over groups of as many systems
    as a vector has lanes, so that `exg-keep-in-registers` can take it. Does
    nothing for a GPU.
  }];
  let options = [
    Option<"limit", "limit", "uint64_t", "UINT64_MAX",
           "The most scalar steps of an op that is unrolled, for one system">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def KeepInRegistersPass : Pass<"exg-keep-in-registers", "::mlir::ModuleOp"> {
  let summary = "Holds the small tensors of loops as scalars and vectors";
  let description = [{
    Within a loop, each generic with few steps is unrolled into arithmetic on
    scalars and vectors. Slices, reshapes and pads of small tensors only rename
    their elements, small carries become scalars and vectors, and short inner
    loops are unrolled. A tensor is built only for an op that needs one. Does
    nothing for a GPU.
  }];
  let options = [
    Option<"limit", "limit", "uint64_t", "UINT64_MAX",
           "The most scalar steps of an op that is unrolled">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect", "::mlir::tensor::TensorDialect",
    "::mlir::vector::VectorDialect"];
}

def AssignLayoutsPass : Pass<"exg-assign-layouts", "::mlir::ModuleOp"> {
  let summary = "Lays out matrix products and convolutions for the target";
  let description = [{
    Makes a product of two dequantized tensors one of integers, and takes the
    zero points out of its loops.

    For a CPU, it stores weights as panels, each as wide as the target's
    register tile and in the order that the reduction reads it. Constants are
    packed now, also those that reach a subgraph as call operands. The taps of a
    constant filter that only see padding are dropped.

    As far as `scratch-budget` allows, it also:
    - takes the products of a counted loop that depend on no carry ahead of the
      loop, as one product for all trips;
    - stores the images of convolutions with their channels last, and carries
      that order through the ops between them;
    - computes 3x3 convolutions by Winograd's algorithm, where that is
      estimated to be faster, in tiles of 2x2 unless `winograd` allows 4x4;
    - stores the padding of an image with few channels, by marking its pad
      `nofold`;
    - widens narrow data once, ahead of a product of floats, and brings that of
      a product of bytes into the order of the dot-product instructions;
    - packs other weights at run time, outside the loops that do not change
      them, if enough rows or trips reuse them.
  }];
  let options = [
    Option<"scratchBudget", "scratch-budget", "uint64_t", "UINT64_MAX",
           "The bytes that all these rewrites together may add to the arena">,
    Option<"winograd", "winograd", "bool", "false",
           "Allow Winograd tiles of 4x4, whose rounding errors cross windows">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::exg::ExgDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::tensor::TensorDialect"];
}

def FusePass : Pass<"exg-fuse", "::mlir::ModuleOp"> {
  let summary = "Groups all arithmetic on tensors into kernels";
  let description = [{
    A producer joins the kernel of its readers if no element is then computed
    more often. A kernel holds at most one reduction, with the ops that feed it
    and those that follow it. Fills, broadcasts and pads are repeated in every
    kernel that reads them, unless a pad is `nofold`. So is a mask: a few cheap
    steps that make a tensor from indices and much smaller tensors.
  }];
  let options = [
    Option<"copyPads", "copy-pads", "bool", "false",
           "Store a pad with a kernel of its own, which can join a stream">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def TilePass : Pass<"exg-tile", "::mlir::ModuleOp"> {
  let summary = "Puts chains of kernels into loops over tiles";
  let description = [{
    Finds kernels that pass a large tensor on, or read the same one, and whose
    indexing maps let all of them be cut along one dimension. They move into an
    `exg.for` over tiles, in which the tensors between them shrink to one tile.
    A tile that is still large is cut again, along another dimension.

    Kernels with a window between them run in bands of rows that overlap, if
    that repeats at most a tenth of their work.

    Where a mask sets the end of each row to -inf ahead of `exp`, as in causal
    attention, the loop is split into stretches that leave out what is hidden.
  }];
  let options = [
    Option<"tileBytes", "tile-bytes", "uint64_t", "0",
           "The size of a tile, in place of one that suits the caches">,
    Option<"maxTileBytes", "max-tile-bytes", "uint64_t", "UINT64_MAX",
           "About the largest tile that speed may ask for">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::tensor::TensorDialect"];
}

def StreamPass : Pass<"exg-stream", "::mlir::ModuleOp"> {
  let summary = "Passes rows from kernel to kernel, so that tensors never exist whole";
  let description = [{
    Where the live tensors exceed `budget`, kernels that follow each other move
    into one `exg.for`. Each trip lets those kernels compute a band of rows whose
    inputs are ready. A tensor between them shrinks to a ring of the rows that
    are still needed, so nothing is computed twice or moved. The last kernel may
    reduce the rows. As few kernels are taken as the budget allows; if none can
    meet it, those that give the least peak.
  }];
  let options = [
    Option<"budget", "budget", "uint64_t", "0",
           "The bytes that may be live at once">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::exg::ExgDialect",
    "::mlir::tensor::TensorDialect"];
}

def FitMemoryPass : Pass<"exg-fit-memory", "::mlir::ModuleOp"> {
  let summary = "Gives up speed until the arena will fit a limit";
  let description = [{
    Works on tensors, and measures the arena by running `plan` on a copy of the
    module. It takes the first of the pipelines `kernels` after which the arena
    fits. If none does, it recomputes the results of kernels instead of keeping
    them: after the pipeline that came closest, and then after the last. If nothing
    fits it leaves the smallest, for `exg-plan-memory` to report.

    After `exg-fuse`, only `limit` is needed.
  }];
  let options = [
    Option<"limit", "limit", "uint64_t", "UINT64_MAX",
           "The most bytes of arena that an entry point may need">,
    ListOption<"kernels", "kernels", "::mlir::OpPassManager",
               "Ways to make kernels, the fastest first">,
    ListOption<"plan", "plan", "::mlir::OpPassManager",
           "The pipelines from kernels to a plan; by default Bufferize and Plan">
  ];
}

def SchedulePass : Pass<"exg-schedule", "::mlir::ModuleOp"> {
  let summary = "Orders each block for low peak memory";
  let description = [{
    Works on tensors and on buffers, in graphs and functions. Data, effects and
    `exg.after` keep their order, and a read stays ahead of an op that could
    update the tensor in place. The search is exact unless it spends its budget,
    which small blocks do not. A block changes only if its peak falls, or to grant
    a `tied` order at no cost.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect"];
}

def HoistChecksPass : Pass<"exg-hoist-checks", "::mlir::ModuleOp"> {
  let summary = "Runs checks ahead of the writes to variables";
  let description = [{
    Works on buffers. In each block, the writes to variables and all that depends
    on them are put off until after the last check that does not. A call that
    fails such a check leaves the variables as they were.
  }];
}

class LayoutOption<string name, string argument, string default, string help>
    : Option<name, argument, "::mlir::bufferization::LayoutMapOption",
             "::mlir::bufferization::LayoutMapOption::" # default, help,
             "::mlir::exg::getLayoutMapValues()">;

def BufferizePass : Pass<"exg-bufferize", "::mlir::ModuleOp"> {
  let summary = "Gives every tensor a buffer, and every copy a reason";
  let description = [{
    Updates tensors in place, reordering ops where that saves a copy. Producers
    write straight to where their result is wanted, and loops and branches pass
    buffers on instead of contents. [Bufferization](bufferization.md) has the
    rules.

    In an `exg.graph`, results become `exg.output` arguments and what is left to
    copy is an `exg.copy`. A `func.func` gets only upstream ops, so the pass can
    stand in for `one-shot-bufferize`. Constants and variables become
    `memref.global`s.

    Ops of other dialects take part through `BufferizableOpInterface`. In a
    `func.func`, those without it stay on tensors.
  }];
  let options = [
    Option<"alwaysCopy", "always-copy", "bool", "false",
           "Share no buffer, for cross-checking">,
    Option<"explainCopies", "explain-copies", "bool", "false",
           "Give a remark for each copy">,
    Option<"maxCopyBytes", "max-copy-bytes", "uint64_t", "UINT64_MAX",
           "Make a larger copy an error">,
    Option<"maxLoopCopyBytes", "max-loop-copy-bytes", "uint64_t", "UINT64_MAX",
           "Make a larger copy in a loop an error; 0 forbids all there">,
    Option<"bufferizeFunctionBoundaries", "bufferize-function-boundaries",
           "bool", "true", "Turn the tensors of signatures into buffers too">,
    LayoutOption<"functionBoundaryTypeConversion",
                 "function-boundary-type-conversion", "IdentityLayoutMap",
                 "The layout of arguments and results">,
    Option<"writableArguments", "writable-arguments", "bool", "false",
           "Take an argument without `bufferization.writable` as writable">,
    Option<"returnInPlace", "return-in-place", "bool", "false",
           "Let a public function return a writable argument">,
    Option<"bufferResultsToOutParams", "buffer-results-to-out-params", "bool",
           "false", "Make the results of public and external functions last arguments">,
    Option<"addResultAttr", "add-result-attr", "bool", "false",
           "Mark each argument that was a result with `bufferize.result`">,
    Option<"allowUnknownOps", "allow-unknown-ops", "bool", "true",
           "Outside graphs, leave ops without the interface on tensors">,
    LayoutOption<"unknownTypeConversion", "unknown-type-conversion",
                 "FullyDynamicLayoutMap", "The layout of what such ops give">,
    Option<"allowReturnAllocsFromLoops", "allow-return-allocs-from-loops",
           "bool", "true", "Allow carries whose sizes may change">,
    Option<"useEncodingForMemorySpace", "use-encoding-for-memory-space", "bool",
           "false", "Take the encoding of a tensor as its memory space">,
    Option<"bufferAlignment", "buffer-alignment", "uint64_t", "0",
           "The alignment of new buffers and constants; 0 asks for none">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::bufferization::BufferizationDialect", "::mlir::exg::ExgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def PrintAliasesPass : Pass<"exg-print-aliases", "::mlir::ModuleOp"> {
  let summary = "Prints where bufferization would put each tensor";
  let description = [{
    For each tensor, prints its buffer and its region of that. For each op that
    takes several parts of one buffer, prints whether they must overlap, may
    overlap or are disjoint. For each graph, function, branch and loop, prints a
    summary: what its results alias, and which parts it modifies. The module stays
    as it is.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::bufferization::BufferizationDialect", "::mlir::exg::ExgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def PrintLivenessPass : Pass<"exg-print-liveness", "::mlir::ModuleOp"> {
  let summary = "Prints the scratch memory that is live at each op";
  let description = [{
    For each op that matters to memory, prints the tensors, allocations or slots
    that are new, live and freed there, and their bytes. At a call those include
    the callee's peak. Once memory is planned it also prints the footprint, which
    is the highest address in use, and the ratio of the two.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect"];
}

def PrintGraphvizPass : Pass<"exg-print-graphviz", "::mlir::ModuleOp"> {
  let summary = "Prints the graphs of a module for Graphviz";
  let description = [{
    Each graph and region is a box. A value has the colour of its first storage.
    An edge is dashed if it forms an alias, red if it writes to a buffer, and
    dotted if it leaves a region.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect"];
}

def PlanMemoryPass : Pass<"exg-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Places every allocation in an arena";
  let description = [{
    Replaces the `memref.alloc`s of each graph and function by places in an arena,
    one for each memory space, and removes their deallocations. Each call gets a
    place as the frame of its callee. What cannot be planned stays on the heap,
    with a remark. [Planning](planning.md) has the rules.

    A graph gets `exg.arena` and `exg.slot`. A `func.func` gets only upstream ops:
    a private one takes its arena as a last argument, and a public one allocates it
    on entry.

    If some sizes have no bound but can be computed on entry, so is the size of
    the arena, and each buffer gets an `exg.shelf` of it.

    The checks of `exg-verify-plan` always run on the result.
  }];
  let options = [
    Option<"arenaArgument", "arena-argument", "bool", "false",
           "Make public functions take their arenas as last arguments">,
    Option<"forbidHeap", "forbid-heap", "bool", "false",
           "Make an allocation that stays on the heap an error">,
    Option<"explainHeap", "explain-heap", "bool", "true",
           "Give a remark for each allocation that stays on the heap">,
    ListOption<"tierTexts", "tiers", "std::string",
               "Memory spaces to choose from, each as SPACE:BYTES:COST">,
    Option<"memoryLimit", "memory-limit", "uint64_t", "UINT64_MAX",
           "Fail if an entry point needs a larger arena">,
    Option<"reportPath", "report", "std::string", "",
           "Write the report to this file, as HTML if its name ends so, else as JSON">,
    Option<"reclaimInputs", "reclaim-inputs", "bool", "false",
           "Let buffers lie in an entry's donated inputs, once those have been read">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect", "::mlir::exg::ExgDialect",
    "::mlir::memref::MemRefDialect"];
}

def DeallocatePass : Pass<"exg-deallocate", "::mlir::ModuleOp"> {
  let summary = "Frees what stays on the heap";
  let description = [{
    In each `func.func`, frees the allocations and the results of calls that
    nothing frees yet. Where only the run tells which buffer a branch or loop has
    passed on, a flag goes along with it. A result that may be a new buffer always
    is one, and its caller frees it. [Planning](planning.md#deallocation) has the
    rules.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def VerifyPlanPass : Pass<"exg-verify-plan", "::mlir::ModuleOp"> {
  let summary = "Checks that slots which are live together do not overlap";
  let description = [{
    Derives lifetimes from the planned IR, without the planner's analyses. Also
    checks that each frame is aligned and holds its callee's arena, and that of
    two shelves in use together, one lies above the other.
  }];
}

#endif // EXG_TRANSFORMS_PASSES_TD

//===- Dialect.td - Types and attributes of exg ------------*- tablegen -*-===//

#ifndef EXG_IR_DIALECT_TD
#define EXG_IR_DIALECT_TD

include "exg/IR/Base.td"
include "mlir/IR/AttrTypeBase.td"

def Exg_ArenaType : TypeDef<Exg_Dialect, "Arena"> {
  let mnemonic = "arena";
  let summary = "A block of scratch memory";
  let description = [{
    The size is in bytes, or `?` if it is known only on entry.

    Constraints:
    - (C1) The size is not negative.
  }];
  let parameters = (ins "int64_t":$size);
  let assemblyFormat = "`<` custom<ArenaSize>($size) `>`";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    bool isOpen() const { return ::mlir::ShapedType::isDynamic(getSize()); }
  }];
}

def Exg_TokenType : TypeDef<Exg_Dialect, "Token"> {
  let mnemonic = "token";
  let summary = "Stands for the completion of an op that has no other result";
  let description = [{
    It holds no data. It is what `exg.after` waits for, and may pass through
    calls, branches and loops on the way there.
  }];
}

def Exg_OpenDimAttr : AttrDef<Exg_Dialect, "OpenDim"> {
  let mnemonic = "open";
  let summary = "A dimension whose extent is known only on entry";
  let description = [{
    Passes tune the code for the `typical` extent, and it is right for all. A
    call with an extent above `bound` is refused. A `capacity` is the extent of no
    input: it bounds sizes that depend on data, and the caller chooses it.

    Constraints:
    - (C1) `typical` and `bound` lie in [0, 2^40].

    Example:

        #exg.open<name = "length", typical = 128, bound = 512>
  }];
  let parameters = (ins
    StringRefParameter<>:$name,
    "int64_t":$typical,
    OptionalParameter<"std::optional<int64_t>">:$bound,
    DefaultValuedParameter<"bool", "false">:$capacity);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Exg_TargetAttr : AttrDef<Exg_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "The machine that a module is compiled for";
  let description = [{
    `triple`, `cpu` and `features` are LLVM's. `threads` is the most threads
    that one call uses. `l1_cache` and `l2_cache` are the bytes that a thread
    can count on in each; on a GPU, all threads share `l2_cache`. The defaults
    are what nearly every CPU has, so a plan is the same on all of them.
    `optimize` is "size" or "speed"; by default the first for 32-bit addresses
    without an operating system, and else the second.

    Constraints:
    - (C1) `threads` lies in [1, 1024].
    - (C2) Each cache has from 1 to 2^40 bytes.
    - (C3) `optimize` is one of its two words, or empty.

    Example:

        #exg.target<triple = "x86_64-linux-gnu", cpu = "znver3",
                    features = "+avx2,+fma", threads = 2>
  }];
  let parameters = (ins
    StringRefParameter<"target triple", [{""}]>:$triple,
    StringRefParameter<"processor name", [{""}]>:$cpu,
    StringRefParameter<"feature list", [{""}]>:$features,
    DefaultValuedParameter<"int64_t", "1">:$threads,
    DefaultValuedParameter<"int64_t", "TargetAttr::kFirstLevelCacheBytes">:$l1_cache,
    DefaultValuedParameter<"int64_t", "TargetAttr::kSecondLevelCacheBytes">:$l2_cache,
    StringRefParameter<"what code aims at", [{""}]>:$optimize);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;

  let extraClassDeclaration = [{
    static constexpr int64_t kMaxThreads = 1024;
    static constexpr int64_t kFirstLevelCacheBytes = 32 << 10;
    static constexpr int64_t kSecondLevelCacheBytes = 256 << 10;

    /// Returns the target of the module around `op`, or a generic one.
    static TargetAttr lookup(::mlir::Operation *op);
  }];
}

#endif // EXG_IR_DIALECT_TD

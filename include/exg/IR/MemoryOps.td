//===- MemoryOps.td - Copies, arenas and slots -------------*- tablegen -*-===//

#ifndef EXG_IR_MEMORYOPS_TD
#define EXG_IR_MEMORYOPS_TD

include "exg/IR/Dialect.td"

def Exg_OpenArenaType : Type<
    And<[Exg_ArenaType.predicate,
         CPred<"::llvm::cast<ArenaType>($_self).isOpen()">]>,
    "an arena of size `?`", "::mlir::exg::ArenaType">,
  BuildableType<"$_builder.getType<ArenaType>(::mlir::ShapedType::kDynamic)">;

def Exg_CopyOp : Exg_Op<"copy"> {
  let summary = "Copies one buffer to another, for a stated reason";
  let description = [{
    The buffers must not overlap.

    Constraints:
    - (C1) They have the same shape and element type.

    Example:

        exg.copy %x to %y because "the result is an input"
            : memref<4xf32> to memref<4xf32>
  }];
  let arguments = (ins
    Arg<AnyMemRef, "", [MemRead]>:$source,
    Arg<AnyMemRef, "", [MemWrite]>:$target,
    StrAttr:$reason);
  let assemblyFormat = [{
    $source `to` $target `because` $reason attr-dict `:` type($source) `to`
    type($target)
  }];
  let hasVerifier = 1;
}

def Exg_ArenaOp : Exg_Op<"arena", [HasParent<"GraphOp">, Pure]> {
  let summary = "Gives the scratch memory of a graph";
  let description = [{
    An entry point gets its arena from the caller; a subgraph gets the `frame`
    of the call. It is aligned to 64 bytes and holds nothing on entry.

    Constraints:
    - (C1) A graph has at most one for each memory space.
    - (C2) Only `exg.slot` uses it or, if its size is `?`, only `exg.shelf`.

    Example:

        %arena = exg.arena : !exg.arena<256>
  }];
  let arguments = (ins OptionalAttr<AnyAttr>:$memory_space);
  let results = (outs Exg_ArenaType:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Exg_ShelfOp : Exg_Op<"shelf", [AttrSizedOperandSegments, Pure]> {
  let summary = "A part of an arena whose place is computed on entry";
  let description = [{
    A shelf starts at the first multiple of 64 bytes that lies above all the
    shelves in `below`, and the arena ends with its highest shelf. So two
    shelves are apart at every size if one lies above the other, directly or by
    way of others.

    Constraints:
    - (C1) `arena` is an `exg.arena` of size `?` in the same block, `bytes` is
      computed ahead of it, and `below` are shelves of it.
    - (C2) `bytes` is given if the size of the result is `?`.
    - (C3) Only `exg.slot` and the shelves above use it.

    Example:

        %low = exg.shelf %arena : !exg.arena<256>
        %high = exg.shelf %arena bytes %size above(%low : !exg.arena<256>)
            : !exg.arena<?>
  }];
  let arguments = (ins Exg_OpenArenaType:$arena, Optional<Index>:$bytes,
                       Variadic<Exg_ArenaType>:$below);
  let results = (outs Exg_ArenaType:$result);
  let assemblyFormat = [{
    $arena (`bytes` $bytes^)?
    (`above` `(` $below^ `:` qualified(type($below)) `)`)? attr-dict `:`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Exg_ReclaimOp : Exg_Op<"reclaim", [HasParent<"GraphOp">]> {
  let summary = "Makes an arena of a donated input that has been read";
  let description = [{
    No later op may use `buffer`, which the plan's checker tests. The arena is
    aligned only as the elements of `buffer` are.

    Constraints:
    - (C1) `buffer` is a donated argument with the identity layout, and has the
      size of the result.
    - (C2) Only `exg.slot` uses the result, for elements that are no wider.

    Example:

        %spare = exg.reclaim %x : memref<64xf32> -> !exg.arena<256>
  }];
  let arguments = (ins Arg<AnyStaticShapeMemRef, "", [MemWrite]>:$buffer);
  let results = (outs Exg_ArenaType:$result);
  let assemblyFormat = [{
    $buffer attr-dict `:` type($buffer) `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Exg_SlotOp : Exg_Op<"slot"> {
  let summary = "Allocates a buffer at a fixed place in an arena";
  let description = [{
    The result occupies bytes `[offset, offset + size)` of `arena`, and its
    contents start undefined. The op is an allocation rather than a view, so
    that two slots at one offset remain two buffers with separate lifetimes.

    Constraints:
    - (C1) The result has the identity layout and a size in bytes.
    - (C2) `offset` is a multiple of the element size.
    - (C3) The range lies inside the arena.
    - (C4) Of a shelf of size `?`, the slot is all: a `memref<?xi8>` at 0.

    Example:

        %row = exg.slot %arena[64] : !exg.arena<256> -> memref<16xf32>
  }];
  let arguments = (ins Exg_ArenaType:$arena,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$offset);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    $arena `[` $offset `]` attr-dict `:` qualified(type($arena)) `->`
    type($result)
  }];
  let hasVerifier = 1;
}

#endif // EXG_IR_MEMORYOPS_TD

//===- MemoryOps.td - Copies, arenas and slots -------------*- tablegen -*-===//

#ifndef EXG_IR_MEMORYOPS_TD
#define EXG_IR_MEMORYOPS_TD

include "exg/IR/Dialect.td"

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
    Arg<AnyStaticShapeMemRef, "", [MemRead]>:$source,
    Arg<AnyStaticShapeMemRef, "", [MemWrite]>:$target,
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
    - (C2) Only `exg.slot` uses it.

    Example:

        %arena = exg.arena : !exg.arena<256>
  }];
  let arguments = (ins OptionalAttr<AnyAttr>:$memory_space);
  let results = (outs Exg_ArenaType:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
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

    Example:

        %row = exg.slot %arena[64] : !exg.arena<256> -> memref<16xf32>
  }];
  let arguments = (ins Exg_ArenaType:$arena,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$offset);
  let results = (outs Res<AnyStaticShapeMemRef, "", [MemAlloc]>:$result);
  let assemblyFormat = [{
    $arena `[` $offset `]` attr-dict `:` qualified(type($arena)) `->`
    type($result)
  }];
  let hasVerifier = 1;
}

#endif // EXG_IR_MEMORYOPS_TD

//===- Copies.cpp - Building allocations and copies -----------------------===//

#include "Transforms/Bufferize/Copies.h"

#include "Analysis/BufferAliases.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

MemRefType exg::getDenseBufferType(Type type) {
  auto shaped = cast<ShapedType>(type);
  return MemRefType::get(shaped.getShape(), shaped.getElementType());
}

Value exg::buildAllocation(OpBuilder &builder, Location loc, Type like) {
  return memref::AllocOp::create(builder, loc, getDenseBufferType(like));
}

void exg::buildCopy(OpBuilder &builder, Location loc, Value source,
                    Value target, StringRef reason) {
  if (cast<ShapedType>(source.getType()).getNumElements() != 0 &&
      !isSameView(source, target))
    CopyOp::create(builder, loc, source, target, reason);
}

Value exg::buildClone(OpBuilder &builder, Location loc, Value source,
                      StringRef reason) {
  Value clone = buildAllocation(builder, loc, source.getType());
  buildCopy(builder, loc, source, clone, reason);
  return clone;
}

void exg::buildParallelMove(OpBuilder &builder, Location loc,
                            SmallVector<BufferMove> moves, StringRef reason) {
  llvm::erase_if(moves, [](BufferMove move) {
    return isSameView(move.source, move.target);
  });
  auto findReader = [&](Value target) {
    return llvm::find_if(moves, [&](BufferMove move) {
      return getRootBuffer(move.source) == getRootBuffer(target);
    });
  };
  while (!moves.empty()) {
    BufferMove *ready = llvm::find_if(moves, [&](BufferMove move) {
      return findReader(move.target) == moves.end();
    });
    if (ready != moves.end()) {
      buildCopy(builder, loc, ready->source, ready->target, reason);
      moves.erase(ready);
      continue;
    }
    Value &blocker = findReader(moves.front().target)->source;
    blocker =
        buildClone(builder, loc, blocker, "the carries of a loop trade places");
  }
}

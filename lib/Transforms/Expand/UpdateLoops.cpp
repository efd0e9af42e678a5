//===- UpdateLoops.cpp - Loops that change a tensor part by part ----------===//

#include "Transforms/Expand/UpdateLoops.h"

#include "Transforms/ExtentBuilders.h"
#include "Transforms/TensorBuilders.h"

using namespace mlir;
using namespace mlir::exg;

SmallVector<Value> exg::buildUpdateLoops(OpBuilder &builder, Location loc,
                                         ValueRange dests,
                                         ArrayRef<Extent> extents,
                                         BuildUpdate update,
                                         SmallVector<Value> at) {
  if (at.size() == extents.size())
    return update(dests, at);

  auto constant = [&](const Extent &value) {
    return buildExtent(builder, loc, value);
  };
  auto buildBody = [&](Value counter, ValueRange carries) {
    at.push_back(counter);
    return buildUpdateLoops(builder, loc, carries, extents, update, at);
  };
  const Extent &extent = extents[at.size()];
  Value zero = constant(0);
  if (extent == 1)
    return buildBody(zero, dests);
  Value end = constant(extent), one = constant(1);
  return buildCountedLoop(builder, loc, zero, end, one, dests, buildBody);
}

//===- DependencesTest.cpp - Tests of the dependence analysis -------------===//

#include "exg/Analysis/Dependences.h"

#include "exg/IR/Ops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::exg;
using Values = SmallVector<Value>;

namespace {
class DependencesTest : public testing::Test {
protected:
  DependencesTest() : builder(UnknownLoc::get(&context), &context) {
    context.loadDialect<ExgDialect>();
    Type index = builder.getIndexType();
    graph = GraphOp::create(builder, "main",
                            builder.getFunctionType({index, index}, {}));
    builder.setInsertionPointToStart(graph->addEntryBlock());
    x = graph->getArgument(0);
    y = graph->getArgument(1);
  }

  Value add(Value a, Value b) { return arith::AddIOp::create(builder, a, b); }

  Dependences finish(ValueRange results) {
    ReturnOp::create(builder, results);
    graph->updateTypeFromBody();
    return Dependences(*graph);
  }

  MLIRContext context;
  ImplicitLocOpBuilder builder;
  OwningOpRef<GraphOp> graph;
  Value x, y;
};
} // namespace

TEST_F(DependencesTest, WalksEndAtTheirStops) {
  Value a = add(x, x), b = add(a, y), c = add(b, b);
  Dependences dependences = finish(c);
  EXPECT_EQ(dependences.walkForward(x), Values({x, a, b, c}));
  EXPECT_EQ(dependences.walkForward(x, b), Values({x, a, b}));
  EXPECT_EQ(dependences.walkBackward(c, a), Values({y, a, b, c}));
  EXPECT_EQ(dependences.getInputsOf(a), Values({x}));
  EXPECT_FALSE(dependences.dependsOn(a, y));
}

TEST_F(DependencesTest, ACarryDependsOnTheTripBefore) {
  Value one = arith::ConstantIndexOp::create(builder, 1);
  Type index = one.getType();
  auto loop = ForOp::create(builder, TypeRange{index, index, index}, one, one,
                            one, ValueRange{x, y, one});
  Block *body = builder.createBlock(&loop.getBodyRegion(), {},
                                    SmallVector<Type>(4, index),
                                    SmallVector<Location>(4, builder.getLoc()));
  YieldOp::create(builder,
                  ValueRange{body->getArgument(2), body->getArgument(1),
                             body->getArgument(3)});
  builder.setInsertionPointAfter(loop);
  Dependences dependences = finish(loop.getResults());
  EXPECT_TRUE(dependences.dependsOn(body->getArgument(2), x));
  EXPECT_EQ(dependences.getOutputsOf(x),
            Values({loop.getResult(0), loop.getResult(1)}));
}

TEST_F(DependencesTest, ChainsComeOneAtATime) {
  Value top = x;
  for (int diamond = 0; diamond < 1000; ++diamond) {
    Value left = add(top, top), right = add(top, y);
    top = add(left, right);
  }
  Dependences dependences = finish(top);
  Dependences::Chains chains(dependences, x, top);
  ASSERT_TRUE(chains.advance());
  Values first = chains.get();
  EXPECT_EQ(first.size(), 2001u);
  ASSERT_TRUE(chains.advance());
  EXPECT_NE(chains.get(), first);
}

TEST_F(DependencesTest, AllChainsAreFoundAndTheShortestAmongThem) {
  Value a = add(x, x), b = add(a, x), c = add(b, a);
  Dependences dependences = finish(c);
  SmallVector<Values> found;
  for (Dependences::Chains chains(dependences, x, c); chains.advance();)
    found.push_back(chains.get());
  EXPECT_EQ(found, SmallVector<Values>({{x, a, b, c}, {x, a, c}, {x, b, c}}));
  EXPECT_EQ(dependences.findShortestChain(x, c).size(), 3u);
  EXPECT_TRUE(dependences.findShortestChain(y, c).empty());
}

TEST_F(DependencesTest, ALongChainDoesNotExhaustTheStack) {
  Value last = x;
  for (int op = 0; op < 100000; ++op)
    last = add(last, y);
  Dependences dependences = finish(last);
  EXPECT_EQ(dependences.getValuesBetween(x, last).size(), 100001u);
  EXPECT_EQ(dependences.findShortestChain(x, last).size(), 100001u);
}

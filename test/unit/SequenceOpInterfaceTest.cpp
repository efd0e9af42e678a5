//===- SequenceOpInterfaceTest.cpp - Expansions added from outside --------===//

#include "exg/IR/SequenceOpInterface.h"

#include "Execution/Program/Program.h"
#include "exg/IR/Ops.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Parser/Parser.h"
#include "gtest/gtest.h"

using namespace mlir;
using Values = SmallVector<Value>;

/// Gives `math.cbrt`, standing in for an op of the user's, the sequence
/// `Expand`.
template <Values (*Expand)(RewriterBase &, Location, Value)>
struct Model
    : exg::SequenceOpInterface::ExternalModel<Model<Expand>, math::CbrtOp> {
  FailureOr<Values> expand(Operation *op, RewriterBase &rewriter) const {
    return Expand(rewriter, op->getLoc(), op->getOperand(0));
  }
};

/// Returns the program's printed result, or else the diagnostic.
template <Values (*Expand)(RewriterBase &, Location, Value)>
static std::string runWith() {
  DialectRegistry registry;
  exg::registerAllDialects(registry);
  registry.addExtension(+[](MLIRContext *context, math::MathDialect *) {
    math::CbrtOp::attachInterface<Model<Expand>>(*context);
  });
  MLIRContext context(registry);
  std::string text;
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diag) { text += diag.str(); });

  constexpr StringLiteral kProgram = R"mlir(
    exg.graph @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %y = math.cbrt %x : tensor<2xf32>
      exg.return %y : tensor<2xf32>
    })mlir";
  std::unique_ptr<exg::Program> program =
      exg::Program::create(parseSourceString<ModuleOp>(kProgram, &context),
                           "cpu", exg::PipelineOptions());
  if (!program)
    return text;
  const exg::Entry &entry = program->getEntries().front();
  exg::Array input = llvm::cantFail(exg::Array::create(
      entry.inputTypes[0].getElementType(), entry.inputTypes[0].getShape()));
  const float values[] = {2, -3};
  std::memcpy(input.data->getBufferStart(), values, sizeof(values));
  exg::CallSizes sizes;
  EXPECT_EQ(program->measure(entry, {input.shape}, sizes), ExgStatusValid);
  std::vector<exg::Array> outputs = llvm::cantFail(entry.createOutputs(sizes));
  EXPECT_EQ(program->run(entry, sizes, {input.data->getBufferStart()},
                         {outputs[0].data->getBufferStart()}),
            ExgStatusValid);
  llvm::raw_string_ostream os(text);
  outputs.front().print(os);
  return text;
}

static Values cube(RewriterBase &rewriter, Location loc, Value x) {
  auto multiply = [&](Value a, Value b) -> Value {
    return exg::ElementwiseOp::create(rewriter, loc, exg::ElementwiseKind::Mul,
                                      ValueRange{a, b});
  };
  return {multiply(multiply(x, x), x)};
}

static Values nothing(RewriterBase &, Location, Value x) { return {x}; }

static Values itselfTwice(RewriterBase &rewriter, Location loc, Value x) {
  return {math::CbrtOp::create(rewriter, loc,
                               math::CbrtOp::create(rewriter, loc, x))};
}

static Values total(RewriterBase &rewriter, Location loc, Value x) {
  return {exg::ReduceOp::create(rewriter, loc, exg::ReduceKind::Sum, x,
                                ArrayRef<int64_t>{0})};
}

static bool mentions(StringRef text, StringRef part) {
  return text.contains(part);
}

TEST(SequenceOpInterface, AnExternalModelExpandsThroughComputeOps) {
  EXPECT_EQ(runWith<cube>(), "[8, -27]");
}

TEST(SequenceOpInterface, AnEmptyExpansionIsReported) {
  EXPECT_PRED2(mentions, runWith<nothing>(), "'math.cbrt' op has an empty");
}

TEST(SequenceOpInterface, AnEndlessExpansionIsReported) {
  EXPECT_PRED2(mentions, runWith<itselfTwice>(), "does not end");
}

TEST(SequenceOpInterface, AnExpansionOfAnotherTypeIsReported) {
  EXPECT_PRED2(mentions, runWith<total>(),
               "its expansion gives ('tensor<f32>')");
}

//===- StatusOps.cpp - Run-time conditions --------------------------------===//

#include "exg/IR/Ops.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

template <typename Op>
static LogicalResult eraseIfMet(Op op, PatternRewriter &rewriter) {
  if (!matchPattern(op.getCondition(), m_One()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

LogicalResult RequireOp::canonicalize(RequireOp op, PatternRewriter &rewriter) {
  return eraseIfMet(op, rewriter);
}

LogicalResult AdmitOp::canonicalize(AdmitOp op, PatternRewriter &rewriter) {
  return eraseIfMet(op, rewriter);
}

LogicalResult AdmitOp::verify() {
  size_t places = getMessage().count(kPlaceholder);
  if (places == getNumbers().size()) // (C1)
    return success();
  return emitOpError() << "has " << getNumbers().size()
                       << " numbers, but its message has places for " << places;
}

std::string AdmitOp::format(StringRef message, ArrayRef<std::string> texts) {
  std::string formatted;
  for (const std::string &text : texts) {
    auto [before, after] = message.split(kPlaceholder);
    formatted += before.str() + text;
    message = after;
  }
  return formatted + message.str();
}

std::string AdmitOp::escape(std::string text) {
  llvm::replace(text, kPlaceholder.front(), '(');
  llvm::replace(text, kPlaceholder.back(), ')');
  return text;
}

#define GET_OP_CLASSES
#include "exg/IR/StatusOps.cpp.inc"

void ExgDialect::registerStatusOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/StatusOps.cpp.inc"
      >();
}

//===- ControlFlowOps.cpp - Branches and loops ----------------------------===//

#include "IR/Carries.h"
#include "IR/Signatures.h"
#include "exg/IR/Ops.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::exg;

/// Checks that `region` ends in a `Terminator` that forwards `types`.
template <typename Terminator>
static LogicalResult verifyForwards(Region &region, TypeRange types) {
  Operation *last = region.front().empty() ? nullptr : &region.front().back();
  auto terminator = dyn_cast_if_present<Terminator>(last);
  if (!terminator)
    return region.getParentOp()->emitOpError()
           << "expects region #" << region.getRegionNumber() << " to end in '"
           << Terminator::getOperationName() << "'";
  // The terminator is not verified yet, and may lack its condition.
  unsigned skipped = std::is_same_v<Terminator, ConditionOp> &&
                     terminator->getNumOperands() != 0;
  return verifyTypesAgree(
      terminator, "value",
      TypeRange(terminator->getOperands().drop_front(skipped)), types);
}

//===----------------------------------------------------------------------===//
// Carries: (%a = %x, %b = %y) : T, U
//===----------------------------------------------------------------------===//

static ParseResult
parseCarries(OpAsmParser &parser, OperationState &result,
             SmallVectorImpl<OpAsmParser::Argument> &carries) {
  SmallVector<OpAsmParser::UnresolvedOperand> inits;
  SMLoc location = parser.getCurrentLocation();
  if (parser.parseAssignmentList(carries, inits) ||
      parser.parseOptionalColonTypeList(result.types) ||
      parser.resolveOperands(inits, result.types, location, result.operands))
    return failure();
  for (auto [carry, type] : llvm::zip_equal(carries, result.types))
    carry.type = type;
  return success();
}

static void printCarries(OpAsmPrinter &printer, ValueRange carries,
                         ValueRange inits) {
  printer << " (";
  llvm::interleaveComma(llvm::zip(carries, inits), printer, [&](auto pair) {
    printer << std::get<0>(pair) << " = " << std::get<1>(pair);
  });
  printer << ")";
  if (!inits.empty())
    printer << " : " << inits.getTypes();
}

/// Removes the carries that never change, and those that nothing reads.
template <typename Loop>
static LogicalResult removeIdleCarries(Loop loop, PatternRewriter &rewriter) {
  llvm::BitVector idle(loop->getNumResults());
  for (Carry &carry : getCarries(loop)) {
    if (carry.isInvariant())
      for (Value value : carry.getValues())
        rewriter.replaceAllUsesWith(value, carry.init->get());
    else if (!carry.isUnread())
      continue;
    idle.set(carry.result.getResultNumber());
  }
  if (idle.none())
    return failure();
  eraseCarries(rewriter, loop, idle);
  return success();
}

static void printBody(OpAsmPrinter &printer, Region &region) {
  printer << " ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

//===----------------------------------------------------------------------===//
// IfOp
//===----------------------------------------------------------------------===//

LogicalResult IfOp::verify() {
  for (Region *region : getRegions()) // (C1)
    if (failed(verifyForwards<YieldOp>(*region, getResultTypes())))
      return failure();
  return success();
}

void IfOp::getSuccessorRegions(RegionBranchPoint point,
                               SmallVectorImpl<RegionSuccessor> &regions) {
  if (point.isParent())
    regions.append({&getThenRegion(), &getElseRegion()});
  else
    regions.emplace_back(getOperation(), getResults());
}

void IfOp::getEntrySuccessorRegions(ArrayRef<Attribute> operands,
                                    SmallVectorImpl<RegionSuccessor> &regions) {
  if (auto known = dyn_cast_if_present<BoolAttr>(operands.front()))
    regions.emplace_back(known.getValue() ? &getThenRegion()
                                          : &getElseRegion());
  else
    getSuccessorRegions(RegionBranchPoint::parent(), regions);
}

static LogicalResult inlineTakenRegion(IfOp op, PatternRewriter &rewriter) {
  BoolAttr known;
  if (!matchPattern(op.getCondition(), m_Constant(&known)))
    return failure();
  Block *taken = op.getBody(known.getValue() ? 0 : 1);
  Operation *yield = taken->getTerminator();
  rewriter.inlineBlockBefore(taken, op);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

void IfOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                       MLIRContext *) {
  patterns.add(inlineTakenRegion);
  populateRegionBranchOpInterfaceCanonicalizationPatterns(patterns,
                                                          getOperationName());
}

//===----------------------------------------------------------------------===//
// WhileOp
//===----------------------------------------------------------------------===//

ParseResult WhileOp::parse(OpAsmParser &parser, OperationState &result) {
  SmallVector<OpAsmParser::Argument> tested, carries;
  if (parseCarries(parser, result, tested) ||
      parser.parseRegion(*result.addRegion(), tested) ||
      parser.parseKeyword("do"))
    return failure();

  SMLoc location = parser.getCurrentLocation();
  if (parser.parseArgumentList(carries, OpAsmParser::Delimiter::Paren))
    return failure();
  if (carries.size() != tested.size())
    return parser.emitError(location)
           << "expected a name for each of the " << tested.size()
           << " carries, but got " << carries.size();
  for (auto [carry, type] : llvm::zip_equal(carries, result.types))
    carry.type = type;
  return failure(parser.parseRegion(*result.addRegion(), carries) ||
                 parser.parseOptionalAttrDict(result.attributes));
}

void WhileOp::print(OpAsmPrinter &printer) {
  printCarries(printer, getRegionIterArgs(), getInitValues());
  printBody(printer, getConditionRegion());
  printer << " do (";
  printer.printOperands(getBodyRegion().getArguments());
  printer << ")";
  printBody(printer, getBodyRegion());
  printer.printOptionalAttrDict((*this)->getAttrs());
}

LogicalResult WhileOp::verify() {
  TypeRange types(getInitValues());
  // (C1)
  if (failed(verifyTypesAgree(*this, "result", getResultTypes(), types)))
    return failure();
  for (Region *region : getRegions())
    if (failed(verifyTypesAgree(*this, "region argument",
                                region->getArgumentTypes(), types)))
      return failure();
  if (failed(verifyForwards<ConditionOp>(getConditionRegion(), types))) // (C2)
    return failure();
  return verifyForwards<YieldOp>(getBodyRegion(), types); // (C3)
}

OperandRange WhileOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getInitValues();
}

void WhileOp::getSuccessorRegions(RegionBranchPoint point,
                                  SmallVectorImpl<RegionSuccessor> &regions) {
  if (!isa_and_present<ConditionOp>(point.getTerminatorPredecessorOrNull())) {
    regions.emplace_back(&getConditionRegion(), getRegionIterArgs());
    return;
  }
  regions.emplace_back(&getBodyRegion(), getBodyRegion().getArguments());
  regions.emplace_back(getOperation(), getResults());
}

SmallVector<Region *> WhileOp::getLoopRegions() {
  return {&getConditionRegion(), &getBodyRegion()};
}

MutableArrayRef<OpOperand> WhileOp::getInitsMutable() {
  return getInitValuesMutable();
}

Block::BlockArgListType WhileOp::getRegionIterArgs() {
  return getConditionRegion().getArguments();
}

std::optional<MutableArrayRef<OpOperand>> WhileOp::getYieldedValuesMutable() {
  return getBody(1)->getTerminator()->getOpOperands();
}

std::optional<ResultRange> WhileOp::getLoopResults() { return getResults(); }

void WhileOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                          MLIRContext *) {
  patterns.add(removeIdleCarries<WhileOp>);
}

//===----------------------------------------------------------------------===//
// ForOp
//===----------------------------------------------------------------------===//

ParseResult ForOp::parse(OpAsmParser &parser, OperationState &result) {
  Type index = parser.getBuilder().getIndexType();
  OpAsmParser::Argument counter;
  std::array<OpAsmParser::UnresolvedOperand, 3> range;
  if (parser.parseArgument(counter) || parser.parseEqual() ||
      parser.parseOperand(range[0]) || parser.parseKeyword("to") ||
      parser.parseOperand(range[1]) || parser.parseKeyword("step") ||
      parser.parseOperand(range[2]) ||
      parser.resolveOperands(range, index, result.operands))
    return failure();
  counter.type = index;

  SmallVector<OpAsmParser::Argument> arguments;
  if (succeeded(parser.parseOptionalKeyword("carry")) &&
      parseCarries(parser, result, arguments))
    return failure();
  arguments.insert(arguments.begin(), counter);
  return failure(parser.parseRegion(*result.addRegion(), arguments) ||
                 parser.parseOptionalAttrDict(result.attributes));
}

void ForOp::print(OpAsmPrinter &printer) {
  printer << " " << getCounter() << " = " << getLowerBound() << " to "
          << getUpperBound() << " step " << getStep();
  if (!getInitValues().empty()) {
    printer << " carry";
    printCarries(printer, getRegionIterArgs(), getInitValues());
  }
  printBody(printer, getBodyRegion());
  printer.printOptionalAttrDict((*this)->getAttrs());
}

LogicalResult ForOp::verify() {
  TypeRange types(getInitValues());
  SmallVector<Type> arguments = {IndexType::get(getContext())};
  llvm::append_range(arguments, types);
  // (C1)
  if (failed(verifyTypesAgree(*this, "result", getResultTypes(), types)) ||
      failed(verifyTypesAgree(*this, "region argument",
                              getBody()->getArgumentTypes(), arguments)))
    return failure();
  // (C2)
  if (!getBody()->empty() && isa<ConditionOp>(getBody()->back()))
    return verifyForwards<ConditionOp>(getBodyRegion(), types);
  return verifyForwards<YieldOp>(getBodyRegion(), types);
}

OperandRange ForOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getInitValues();
}

void ForOp::getSuccessorRegions(RegionBranchPoint,
                                SmallVectorImpl<RegionSuccessor> &regions) {
  regions.emplace_back(&getBodyRegion(), getRegionIterArgs());
  regions.emplace_back(getOperation(), getResults());
}

SmallVector<Region *> ForOp::getLoopRegions() { return {&getBodyRegion()}; }

MutableArrayRef<OpOperand> ForOp::getInitsMutable() {
  return getInitValuesMutable();
}

Block::BlockArgListType ForOp::getRegionIterArgs() {
  return getBody()->getArguments().drop_front();
}

std::optional<MutableArrayRef<OpOperand>> ForOp::getYieldedValuesMutable() {
  return getForwardedValues(getBodyRegion());
}

std::optional<ResultRange> ForOp::getLoopResults() { return getResults(); }

std::optional<SmallVector<Value>> ForOp::getLoopInductionVars() {
  return SmallVector<Value>{getCounter()};
}

std::optional<SmallVector<OpFoldResult>> ForOp::getLoopLowerBounds() {
  return SmallVector<OpFoldResult>{getLowerBound()};
}

std::optional<SmallVector<OpFoldResult>> ForOp::getLoopUpperBounds() {
  return SmallVector<OpFoldResult>{getUpperBound()};
}

std::optional<SmallVector<OpFoldResult>> ForOp::getLoopSteps() {
  return SmallVector<OpFoldResult>{getStep()};
}

void ForOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                        MLIRContext *) {
  patterns.add(removeIdleCarries<ForOp>);
}

//===----------------------------------------------------------------------===//
// ConditionOp
//===----------------------------------------------------------------------===//

MutableOperandRange ConditionOp::getMutableSuccessorOperands(RegionSuccessor) {
  return getValuesMutable();
}

#define GET_OP_CLASSES
#include "exg/IR/ControlFlowOps.cpp.inc"

void ExgDialect::registerControlFlowOps() {
  addOperations<
#define GET_OP_LIST
#include "exg/IR/ControlFlowOps.cpp.inc"
      >();
}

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
// Conditions: the type is written only if it is not i1
//===----------------------------------------------------------------------===//

static ParseResult parseConditionType(OpAsmParser &parser, Type &type) {
  type = parser.getBuilder().getI1Type();
  return failure(succeeded(parser.parseOptionalColon()) &&
                 parser.parseType(type));
}

static void printConditionType(OpAsmPrinter &printer, Operation *, Type type) {
  if (!type.isInteger(1))
    printer << " : " << type;
}

static LogicalResult verifyCondition(Operation *op, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  bool hasOneElement =
      tensor && tensor.hasStaticShape() && tensor.getNumElements() == 1;
  if ((hasOneElement ? tensor.getElementType() : type).isSignlessInteger(1))
    return success();
  return op->emitOpError() << "expects the condition to be 'i1' or a tensor of "
                              "one 'i1', but it is "
                           << type;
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

static void printBody(OpAsmPrinter &printer, Region &region) {
  printer << " ";
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

//===----------------------------------------------------------------------===//
// IfOp
//===----------------------------------------------------------------------===//

LogicalResult IfOp::verify() {
  for (Region *region : getRegions())
    if (failed(verifyForwards<YieldOp>(*region, getResultTypes())) || // (C1)
        failed(verifyTypesAgree(*this, "region argument",             // (C3)
                                region->getArgumentTypes(),
                                getInputs().getTypes())))
      return failure();
  return verifyCondition(*this, getCondition().getType()); // (C2)
}

OperandRange IfOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getInputs();
}

void IfOp::getSuccessorRegions(RegionBranchPoint point,
                               SmallVectorImpl<RegionSuccessor> &regions) {
  if (!point.isParent()) {
    regions.emplace_back(getOperation(), getResults());
    return;
  }
  for (Region *region : getRegions())
    regions.emplace_back(region, region->getArguments());
}

void IfOp::getEntrySuccessorRegions(ArrayRef<Attribute> operands,
                                    SmallVectorImpl<RegionSuccessor> &regions) {
  APInt known;
  if (!operands.front() ||
      !matchPattern(operands.front(), m_ConstantInt(&known)))
    return getSuccessorRegions(RegionBranchPoint::parent(), regions);
  Region &taken = known.isOne() ? getThenRegion() : getElseRegion();
  regions.emplace_back(&taken, taken.getArguments());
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

//===----------------------------------------------------------------------===//
// ConditionOp
//===----------------------------------------------------------------------===//

LogicalResult ConditionOp::verify() {
  return verifyCondition(*this, getCondition().getType()); // (C1)
}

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

//===- PrintGraphviz.cpp - Drawing graphs with their regions and aliases --===//
//
// Ops and block arguments are nodes, regions are clusters, and each use of a
// value is an edge. The colours come from the two alias analyses, so the pass
// works on tensors as well as on buffers.
//
//===----------------------------------------------------------------------===//

#include "Analysis/BufferAliases.h"
#include "Analysis/Calls.h"
#include "Analysis/TensorAliases.h"
#include "IR/Locations.h"
#include "Report/ReportPage.h"
#include "exg/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/AsmState.h"

namespace mlir::exg {
#define GEN_PASS_DEF_PRINTGRAPHVIZPASS
#include "exg/Transforms/Passes.h.inc"
} // namespace mlir::exg

using namespace mlir;
using namespace mlir::exg;

/// Returns `text` as a string that Graphviz shows as it is.
static std::string quote(StringRef text) {
  std::string quoted = "\"";
  for (char character : toUtf8(text)) {
    if (character == '\n')
      quoted += "\\n";
    else if (character == '&')
      quoted += "&amp;";
    else if (character == '"' || character == '\\')
      quoted += {'\\', character};
    else
      quoted += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
  }
  return quoted + "\"";
}

namespace {
class Drawer {
public:
  Drawer(FunctionOpInterface function, size_t &numIds)
      : names(function), buffers(function), tensors(function), numIds(numIds) {}

  void drawRegion(Region &region, StringRef title);
  /// Edges come last, since one that names a node would put it in the open
  /// cluster.
  void drawEdges(Operation *function);

private:
  void drawNode(const void *key, std::string label, ValueRange values,
                StringRef shape);
  std::optional<size_t> findColour(Value value);
  void drawEdge(OpOperand &operand);

  AsmState names;
  BufferAliases buffers;
  TensorAliases tensors;
  size_t &numIds;
  /// For ops and block arguments.
  DenseMap<const void *, size_t> ids;
  DenseMap<Value, size_t> colours;
  raw_ostream &os = llvm::outs();
};
} // namespace

/// A value has the colour of the first storage that it may lie in, one of
/// twelve.
std::optional<size_t> Drawer::findColour(Value value) {
  constexpr size_t kNumColours = 12;
  if (ArrayRef<unsigned> roots = buffers.getRootsOf(value); !roots.empty())
    value = buffers.getRoots()[roots.front()].value;
  else if (isa<TensorType>(value.getType()))
    value = tensors.getOrigin(value);
  else
    return std::nullopt;
  return colours.try_emplace(value, colours.size()).first->second %
             kNumColours +
         1;
}

void Drawer::drawNode(const void *key, std::string label, ValueRange values,
                      StringRef shape) {
  llvm::raw_string_ostream text(label);
  std::optional<size_t> colour;
  for (Value value : values) {
    value.printAsOperand(text << (label.empty() ? "" : "\n"), names);
    text << " : " << value.getType();
    colour = colour ? colour : findColour(value);
  }
  os << "n" << (ids[key] = numIds++) << " [shape=" << shape
     << ", label=" << quote(label);
  if (colour)
    os << ", fillcolor=\"/set312/" << *colour << "\"";
  os << "];\n";
}

void Drawer::drawRegion(Region &region, StringRef title) {
  os << "subgraph cluster_" << numIds++ << " {\nlabel=" << quote(title)
     << ";\n";
  for (Block &block : region) {
    for (BlockArgument argument : block.getArguments())
      drawNode(argument.getAsOpaquePointer(), "", argument, "ellipse");
    for (Operation &op : block) {
      // Scalar constants would only clutter the picture.
      if (op.hasTrait<OpTrait::ConstantLike>() &&
          !isa<ShapedType>(op.getResult(0).getType()))
        continue;
      std::string label = op.getName().getStringRef().str();
      if (StringAttr callee = getCalleeName(&op))
        label += " @" + callee.str();
      if (StringRef name = getLocationName(op.getLoc()); !name.empty())
        label += "\n" + name.str();
      drawNode(&op, label, op.getResults(), "box");
      if (isa<RegionBranchOpInterface, ScanOp, SequenceOp>(op))
        for (Region &nested : op.getRegions())
          drawRegion(nested, op.getName().getStringRef().str() + ", region " +
                                 std::to_string(nested.getRegionNumber()));
    }
  }
  os << "}\n";
}

/// A write runs against the operand, and forming an alias is dashed.
void Drawer::drawEdge(OpOperand &operand) {
  Value value = operand.get();
  Operation *user = operand.getOwner();
  const void *source = value.getDefiningOp();
  auto from = ids.find(source ? source : value.getAsOpaquePointer());
  if (from == ids.end())
    return;
  os << "n" << from->second << " -> n" << ids.at(user);
  bool isAlias =
      isa<ShapedType>(value.getType()) &&
      llvm::any_of(user->getResults(), [&](Value result) {
        return tensors.getOrigin(result) == tensors.getOrigin(value) ||
               llvm::any_of(buffers.getRootsOf(value), [&](unsigned root) {
                 return llvm::is_contained(buffers.getRootsOf(result), root);
               });
      });
  if (isAlias)
    os << " [style=dashed]";
  else if (hasEffect<MemoryEffects::Write>(user, value))
    os << " [dir=back, color=red]";
  os << ";\n";
}

void Drawer::drawEdges(Operation *function) {
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!ids.contains(op))
      return;
    for (OpOperand &operand : op->getOpOperands())
      drawEdge(operand);
    if (auto parent = ids.find(op->getParentOp());
        parent != ids.end() && op->hasTrait<OpTrait::IsTerminator>())
      os << "n" << ids.at(op) << " -> n" << parent->second
         << " [style=dotted];\n";
  });
}

namespace {
struct PrintGraphviz : exg::impl::PrintGraphvizPassBase<PrintGraphviz> {
  void runOnOperation() override {
    llvm::outs() << "digraph {\nnode [style=filled, fillcolor=white, "
                    "fontname=Helvetica];\n";
    size_t numIds = 0;
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      Drawer drawer(function, numIds);
      drawer.drawRegion(function.getFunctionBody(),
                        "@" + function.getName().str());
      drawer.drawEdges(function);
    }
    llvm::outs() << "}\n";
    markAllAnalysesPreserved();
  }
};
} // namespace

//===- ReportPage.cpp - The report as a page of HTML ----------------------===//

#include "Report/ReportPage.h"

#include "Analysis/Calls.h"
#include "Analysis/Copies.h"
#include "Analysis/Liveness.h"
#include "Analysis/Plan/Arenas.h"
#include "IR/Locations.h"
#include "Report/SourceLines.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::exg;

namespace json = llvm::json;

/// Report.html, which the build turns into a string literal.
static constexpr StringLiteral kPage =
#include "Report.html.inc"
    ;

std::string exg::toUtf8(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

template <typename Printable>
static std::string print(Printable printable) {
  return printable ? toUtf8(llvm::formatv("{0}", printable).str()) : "";
}

/// A buffer of dynamic size is a view of a slot of bytes.
static Type getHeldType(Value slot) {
  auto view =
      slot.hasOneUse() ? dyn_cast<memref::ViewOp>(*slot.user_begin()) : nullptr;
  return view ? view.getType() : slot.getType();
}

static std::string getFrameOwner(const Allocation &slot,
                                 const SymbolTable &symbols) {
  for (Operation *access : slot.accesses)
    if (StringAttr callee = getCalleeName(access);
        callee &&
        llvm::is_contained(
            getFrames(access, symbols.lookup<FunctionOpInterface>(callee)),
            slot.value))
      return toUtf8(callee);
  return "";
}

static json::Object describeArena(ArenaOp arena, const SymbolTable &symbols,
                                  SourceLines &sources) {
  auto function = cast<FunctionOpInterface>(arena->getParentOp());
  exg::Liveness liveness(function);
  ArenaMap map(arena);
  SmallVector<Allocation, 0> slots = findAllocations(BufferAliases(function));
  llvm::erase_if(slots, [&](const Allocation &allocation) {
    auto slot = allocation.value.getDefiningOp<SlotOp>();
    return !slot || !map.findOffset(slot);
  });

  // The time axis has only the ops at which something is used, born or freed.
  SmallVector<int64_t> shown;
  for (const Allocation &slot : slots) {
    for (Operation *access : slot.accesses)
      shown.push_back(liveness.getSpan(access).begin);
    for (LiveRange range : liveness.getRanges(slot))
      shown.append({range.begin, range.end - 1});
  }
  llvm::sort(shown);
  shown.erase(llvm::unique(shown), shown.end());
  json::Array steps, buffers;
  for (int64_t step : shown) {
    Operation *op = liveness.getSteps()[step];
    steps.push_back(
        json::Object{{"op", toUtf8(op->getName().getStringRef())},
                     {"location", toUtf8(describeLocation(op->getLoc()))}});
  }
  for (const Allocation &slot : slots) {
    json::Array ranges;
    for (LiveRange range : liveness.getRanges(slot))
      ranges.push_back(
          json::Array{llvm::lower_bound(shown, range.begin) - shown.begin(),
                      llvm::lower_bound(shown, range.end) - shown.begin()});
    Location loc = slot.value.getLoc();
    buffers.push_back(json::Object{
        {"offset", *map.findOffset(slot.value.getDefiningOp<SlotOp>())},
        {"bytes", slot.bytes},
        {"type", print(getHeldType(slot.value))},
        {"name", toUtf8(getLocationName(loc))},
        {"location", toUtf8(describeLocation(loc))},
        {"source", toUtf8(sources.get(loc))},
        {"frame_of", getFrameOwner(slot, symbols)},
        {"ranges", std::move(ranges)}});
  }
  return json::Object{{"function", toUtf8(function.getName())},
                      {"memory_space", print(arena.getMemorySpaceAttr())},
                      {"is_entry", function.isPublic()},
                      {"bytes", map.getBytes()},
                      {"steps", std::move(steps)},
                      {"buffers", std::move(buffers)}};
}

json::Object
exg::describeForPage(ModuleOp module,
                     ArrayRef<std::pair<std::string, int64_t>> statedSizes) {
  SymbolTable symbols(module);
  SourceLines sources;
  json::Array arenas, copySources;
  for (bool isEntry : {true, false})
    for (auto function : module.getOps<FunctionOpInterface>())
      if (function.isPublic() == isEntry)
        for (ArenaOp arena : getArenas(function))
          arenas.push_back(describeArena(arena, symbols, sources));
  for (const CopySite &copy : listCopies(module))
    if (weigh(copy.op->getOperands().back()))
      copySources.push_back(toUtf8(sources.get(copy.op->getLoc())));
  auto file = module.getLoc()->findInstanceOf<FileLineColLoc>();
  std::string title =
      file ? toUtf8(llvm::sys::path::filename(file.getFilename())) : "module";

  for (const auto &[name, extent] : statedSizes)
    title += llvm::formatv("{0}{1} = {2}",
                           &name == &statedSizes.front().first ? " at " : ", ",
                           name, extent);
  return json::Object{{"title", title},
                      {"arenas", std::move(arenas)},
                      {"sources", std::move(copySources)}};
}

void exg::writePage(raw_ostream &os, json::Object report,
                    json::Object details) {
  for (auto [copy, source] : llvm::zip_equal(*report.getArray("copies"),
                                             *details.getArray("sources")))
    (*copy.getAsObject())["source"] = source;
  for (StringRef key : {"title", "arenas"})
    report[key] = std::move(details[key]);

  auto [before, after] = kPage.split("EXG_REPORT_DATA");
  os << before;
  // These occur only in strings, where they could end the script element.
  for (char character :
       llvm::formatv("{0}", json::Value(std::move(report))).str()) {
    if (StringRef("<>&").contains(character))
      os << "\\u00" << llvm::format_hex_no_prefix(character, 2);
    else
      os << character;
  }
  os << after;
}

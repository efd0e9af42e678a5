//===- exg-pack.cpp - Packs buffers that a CSV file lists -----------------===//

#include "Planning/PackingChecker.h"
#include "Planning/PackingCsv.h"
#include "Support/InputFiles.h"
#include "Support/OutputFiles.h"
#include "Support/Tool.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

namespace {
enum ExitStatus { kPacked, kError, kImpossible, kBudgetSpent };

struct Flags {
  cl::OptionCategory category{"exg-pack options"};
  cl::opt<std::string> input{"input", cl::Required, cl::value_desc("P.csv"),
                             cl::cat(category),
                             cl::desc("The problem, in MiniMalloc's format")};
  cl::opt<std::string> output{
      "output", cl::init("-"), cl::value_desc("S.csv"), cl::cat(category),
      cl::desc("Where to write it with offsets (default: print it)")};
  cl::opt<uint64_t> capacity{
      "capacity", cl::value_desc("BYTES"), cl::cat(category),
      cl::desc("Any packing this small will do (default: seek the least)")};
  cl::opt<uint64_t> budget{
      "budget", cl::value_desc("N"), cl::cat(category),
      cl::desc("Millions of search steps; a thousand take about a second "
               "(default: 30000 with a capacity, 3000 without)")};
};
} // namespace

static PackingOptions getOptions(const Flags &flags) {
  PackingOptions options;
  if (flags.capacity.getNumOccurrences())
    options.capacity = std::min<uint64_t>(flags.capacity, INT64_MAX / 2);
  uint64_t millions = options.capacity ? 30'000 : 3'000;
  if (flags.budget.getNumOccurrences())
    millions = std::min<uint64_t>(flags.budget, INT32_MAX);
  options.budget = millions * 1'000'000;
  return options;
}

static ExitStatus report(ExitStatus status, const Twine &message) {
  Tool::report(message);
  return status;
}

static std::optional<std::pair<size_t, size_t>>
findFixedOverlap(std::vector<Buffer> buffers) {
  Offsets offsets;
  for (Buffer &buffer : buffers) {
    offsets.push_back(buffer.fixedOffset.value_or(0));
    if (!buffer.fixedOffset)
      buffer.pieces.clear();
  }
  return findOverlap(buffers, offsets);
}

/// The hints are the answer if they make a packing that is at least as small.
static void considerHints(const PackingTable &table, Packing &packing) {
  Offsets hints;
  for (auto [row, buffer] : zip_equal(table.rows, table.buffers))
    hints.push_back(buffer.fixedOffset.value_or(row.hint.value_or(-1)));
  if (isValidPacking(table.buffers, hints) &&
      getPackedSize(table.buffers, hints) <= packing.size)
    packing = {hints, getPackedSize(table.buffers, hints), packing.lowerBound};
}

static ExitStatus packFile(const Flags &flags) {
  auto file = readFile(flags.input);
  if (!file)
    return report(kError, toString(file.takeError()));
  Expected<PackingTable> table = parsePackingTable((*file)->getBuffer());
  if (!table)
    return report(kError, flags.input + ": " + toString(table.takeError()));
  for (StringRef name : table->ignoredColumns)
    WithColor::warning(errs(), "exg-pack")
        << "ignoring the column '" << name << "'\n";
  if (auto pair = findFixedOverlap(table->buffers))
    return report(kImpossible,
                  "proved impossible: the fixed offsets on lines " +
                      Twine(table->rows[pair->first].line) + " and " +
                      Twine(table->rows[pair->second].line) + " overlap");

  PackingOptions options = getOptions(flags);
  Packing packing = pack(table->buffers, options);
  considerHints(*table, packing);
  if (!isValidPacking(table->buffers, packing.offsets))
    return report(kError,
                  "internal error: the packing does not pass its check");
  std::string found = "the smallest packing found takes " +
                      std::to_string(packing.size) + " bytes";
  if (options.capacity && packing.lowerBound > *options.capacity)
    return report(kImpossible, "proved impossible: at least " +
                                   Twine(packing.lowerBound) +
                                   " bytes are needed; " + found);
  if (options.capacity && packing.size > *options.capacity)
    return report(
        kBudgetSpent,
        "budget spent without a packing or a proof that there is none; " +
            found + ". Try a larger --budget");

  if (Error error = writeFile(flags.output, [&](raw_ostream &os) {
        writePackingTable(os, *table, packing.offsets);
      }))
    return report(kError, toString(std::move(error)));
  (flags.output == "-" ? errs() : outs())
      << "packed " << table->buffers.size() << " buffers into " << packing.size
      << " bytes; the lower bound is " << packing.lowerBound << '\n';
  return kPacked;
}

int main(int argc, char **argv) {
  Tool tool("exg-pack", argc, argv);
  cl::ResetCommandLineParser();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Gives buffers offsets at which those that are live together do not "
      "overlap.\n"
      "Exit status: 0 packed, 1 error, 2 proved impossible, 3 budget spent.\n");
  return packFile(flags);
}

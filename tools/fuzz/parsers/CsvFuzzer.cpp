//===- CsvFuzzer.cpp - Fuzzes the tables of exg-pack ----------------------===//

#include "Planning/PackingChecker.h"
#include "Planning/PackingCsv.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace mlir::exg::planning;

/// Fixed offsets may overlap, and then no packing is valid.
static void checkPacking(std::vector<Buffer> buffers) {
  for (Buffer &buffer : buffers)
    buffer.fixedOffset.reset();
  PackingOptions options;
  options.budget = 1000;
  if (!isValidPacking(buffers, pack(buffers, options).offsets))
    report_fatal_error("the packing is not valid");
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Expected<PackingTable> table =
      parsePackingTable(toStringRef(ArrayRef(data, size)));
  if (errorToBool(table.takeError()))
    return 0;
  checkPacking(table->buffers);

  std::string text;
  raw_string_ostream os(text);
  writePackingTable(os, *table, Offsets(table->rows.size(), 0));
  PackingTable again = cantFail(parsePackingTable(text));
  auto isSame = [](const PackingTable::Row &a, const PackingTable::Row &b) {
    return a.id == b.id && a.gaps == b.gaps;
  };
  if (!llvm::equal(table->rows, again.rows, isSame))
    report_fatal_error("the table does not read back");
  return 0;
}

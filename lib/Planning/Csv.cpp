//===- Csv.cpp - Tables as people save them -------------------------------===//

#include "Planning/Csv.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

Error planning::createLineError(size_t line, const Twine &message) {
  return createStringError("line " + Twine(line) + ": " + message);
}

/// Takes a line ending off the front of `text`.
static bool consumeNewline(StringRef &text) {
  return text.consume_front("\r\n") || text.consume_front("\n") ||
         text.consume_front("\r");
}

static Expected<std::string> consumeField(StringRef &text, char separator,
                                          size_t &line) {
  StringRef spaces = separator == '\t' ? " " : " \t";
  std::string ends = {separator, '\r', '\n'};
  text = text.ltrim(spaces);
  std::string field;
  bool isQuoted = text.starts_with("\"");
  while (text.consume_front("\"")) {
    size_t close = text.find('"');
    if (close == StringRef::npos)
      return createLineError(line, "a quotation mark is never closed");
    field += text.take_front(close);
    text = text.drop_front(close + 1);
    if (text.starts_with("\""))
      field += '"';
  }
  StringRef rest = text.take_front(text.find_first_of(ends));
  text = text.drop_front(rest.size());
  if (isQuoted && !rest.trim().empty())
    return createLineError(line,
                           "'" + rest + "' follows a closing quotation mark");
  line += count(field, '\n');
  return field + rest.trim().str();
}

Expected<std::vector<CsvRow>> planning::splitCsv(StringRef text, char separator,
                                                 size_t firstLine) {
  std::vector<CsvRow> rows;
  for (size_t line = firstLine; !text.empty(); ++line) {
    CsvRow row = {line, {}};
    do {
      if (Error error = consumeField(text, separator, line)
                            .moveInto(row.fields.emplace_back()))
        return error;
    } while (text.consume_front(StringRef(&separator, 1)));
    consumeNewline(text);
    if (!all_of(row.fields, std::mem_fn(&std::string::empty)))
      rows.push_back(std::move(row));
  }
  return rows;
}

std::string planning::quoteCsv(StringRef field) {
  if (field.find_first_of(",\"\r\n") == StringRef::npos &&
      field == field.trim())
    return field.str();
  return "\"" + join(split(field, '"'), "\"\"") + "\"";
}

//===- PackingCsv.cpp - Packing problems in MiniMalloc's format -----------===//

#include "Planning/PackingCsv.h"

#include "Planning/Csv.h"
#include "Support/InputFiles.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::exg;
using namespace mlir::exg::planning;

/// Keeps every sum of sizes, and every difference of times, from overflowing.
static constexpr int64_t kMaxMagnitude = int64_t{1} << 61;

namespace {
enum Column {
  kId,
  kLower,
  kUpper,
  kSize,
  kAlignment,
  kGaps,
  kOffset,
  kHint,
  kNumColumns
};
constexpr std::array<StringLiteral, kNumColumns> kNames = {
    "id", "lower", "upper", "size", "alignment", "gaps", "offset", "hint"};

struct Header {
  std::array<std::optional<size_t>, kNumColumns> positions = {};
  size_t width = 0;
  /// A column called `end` holds the last time, not the one after.
  bool hasInclusiveEnds = false;
};

class RowParser {
public:
  RowParser(const Header &header, const CsvRow &row)
      : header(header), row(row) {}

  Error parse(Buffer &buffer, PackingTable::Row &entry) const;

private:
  StringRef get(Column column) const {
    std::optional<size_t> position = header.positions[column];
    return position && *position < row.fields.size()
               ? StringRef(row.fields[*position])
               : "";
  }
  Error fail(const Twine &message) const {
    return createLineError(row.line, message);
  }
  /// Leaves `number` as it is if an optional column is blank.
  Error parseNumber(Column column, int64_t least, int64_t &number) const;
  Expected<Piece> parseGap(StringRef text, Interval lifespan,
                           int64_t size) const;
  Error parseGaps(Buffer &buffer, PackingTable::Row &entry) const;

  const Header &header;
  const CsvRow &row;
};
} // namespace

static std::optional<Column> findColumn(StringRef name) {
  std::string lower = name.lower();
  StringRef known = StringSwitch<StringRef>(lower)
                        .Cases({"buffer", "buffer_id"}, "id")
                        .Cases({"begin", "start"}, "lower")
                        .Case("end", "upper")
                        .Default(lower);
  const auto *found = find(kNames, known);
  return found == kNames.end()
             ? std::nullopt
             : std::optional(static_cast<Column>(found - kNames.begin()));
}

static Expected<Header> parseHeader(const CsvRow &row) {
  Header header;
  header.width = row.fields.size();
  for (auto [position, name] : enumerate(row.fields)) {
    std::optional<Column> column = findColumn(name);
    if (column && std::exchange(header.positions[*column], position))
      return createLineError(row.line,
                             "two columns give the '" + kNames[*column] + "'");
    header.hasInclusiveEnds |= StringRef(name).equals_insensitive("end");
  }
  for (Column column : {kId, kLower, kUpper, kSize})
    if (!header.positions[column])
      return createLineError(row.line,
                             "the column '" + kNames[column] + "' is missing");
  return header;
}

/// Spreadsheets and data frames may write a whole number as `+8` or `8.0`.
static std::optional<int64_t> parseInteger(StringRef text) {
  text.consume_front("+");
  if (auto [whole, fraction] = text.split('.'); fraction.ltrim('0').empty())
    text = whole;
  int64_t number = 0;
  if (text.getAsInteger(10, number) || number < -kMaxMagnitude ||
      number > kMaxMagnitude)
    return std::nullopt;
  return number;
}

Error RowParser::parseNumber(Column column, int64_t least,
                             int64_t &number) const {
  StringRef text = get(column);
  if (text.empty() && column > kSize)
    return Error::success();
  std::optional<int64_t> parsed = parseInteger(text);
  if (!parsed)
    return fail("the " + kNames[column] + " '" + text +
                "' is not a whole number of at most 2^61");
  if (*parsed < least)
    return fail("the " + kNames[column] + " is " + text +
                ", but must be at least " + Twine(least));
  number = *parsed;
  return Error::success();
}

/// Parses `2-5`, or `2-5@0:8` if those bytes stay in use.
Expected<Piece> RowParser::parseGap(StringRef text, Interval lifespan,
                                    int64_t size) const {
  auto parsePair = [](StringRef pair,
                      char separator) -> std::optional<Interval> {
    // The first character may be a sign.
    size_t middle = pair.find(separator, 1);
    std::optional<int64_t> begin = parseInteger(pair.take_front(middle));
    std::optional<int64_t> end = parseInteger(pair.substr(middle).substr(1));
    return begin && end ? std::optional(Interval{*begin, *end}) : std::nullopt;
  };
  auto [timesText, bytesText] = text.split('@');
  std::optional<Interval> times = parsePair(timesText, '-');
  std::optional<Interval> bytes =
      text.contains('@') ? parsePair(bytesText, ':') : Interval();
  if (!times || !bytes)
    return fail("the gap '" + text + "' is neither like 2-5 nor like 2-5@0:8");
  times->end += header.hasInclusiveEnds;
  auto isWithin = [](Interval inner, Interval outer) {
    return outer.begin <= inner.begin && inner.begin <= inner.end &&
           inner.end <= outer.end;
  };
  if (!isWithin(*times, lifespan) || !isWithin(*bytes, {0, size}))
    return fail("the gap '" + text +
                "' does not lie within its buffer's times and bytes");
  return Piece{*times, *bytes};
}

Error RowParser::parseGaps(Buffer &buffer, PackingTable::Row &entry) const {
  SmallVector<StringRef> texts;
  SplitString(get(kGaps), texts);
  SmallVector<Piece> gaps;
  for (StringRef text : texts)
    if (Error error = parseGap(text, entry.lifespan, buffer.size)
                          .moveInto(gaps.emplace_back()))
      return error;
  sort(gaps, [](Piece a, Piece b) {
    return std::pair(a.times.begin, a.times.end) <
           std::pair(b.times.begin, b.times.end);
  });

  auto add = [&](Piece piece) {
    if (!piece.times.isEmpty() && !piece.bytes.isEmpty())
      buffer.pieces.push_back(piece);
  };
  int64_t time = entry.lifespan.begin;
  ListSeparator space(" ");
  for (auto [times, bytes] : gaps) {
    if (times.begin < time)
      return fail("two gaps overlap at time " + Twine(times.begin));
    add({{time, times.begin}, {0, buffer.size}});
    add({times, bytes});
    time = times.end;
    entry.gaps +=
        formatv("{0}{1}-{2}", StringRef(space), times.begin, times.end);
    if (!bytes.isEmpty())
      entry.gaps += formatv("@{0}:{1}", bytes.begin, bytes.end);
  }
  add({{time, entry.lifespan.end}, {0, buffer.size}});
  return Error::success();
}

Error RowParser::parse(Buffer &buffer, PackingTable::Row &entry) const {
  if (row.fields.size() > header.width &&
      !all_of(drop_begin(row.fields, header.width),
              std::mem_fn(&std::string::empty)))
    return fail("the row has more fields than the header's " +
                Twine(header.width));
  entry = {row.line, get(kId).str(), {}, "", std::nullopt};
  Interval &lifespan = entry.lifespan;
  int64_t offset = -1, hint = -1;
  for (auto [column, least, number] :
       {std::tuple(kLower, -kMaxMagnitude, &lifespan.begin),
        std::tuple(kUpper, -kMaxMagnitude, &lifespan.end),
        std::tuple(kSize, int64_t{0}, &buffer.size),
        std::tuple(kAlignment, int64_t{1}, &buffer.alignment),
        std::tuple(kOffset, int64_t{0}, &offset),
        std::tuple(kHint, int64_t{-1}, &hint)})
    if (Error error = parseNumber(column, least, *number))
      return error;
  lifespan.end += header.hasInclusiveEnds;
  if (lifespan.end < lifespan.begin)
    return fail("the buffer ends at " + get(kUpper) + ", before it starts at " +
                get(kLower));
  if (offset >= 0 && offset % buffer.alignment != 0)
    return fail("the offset " + Twine(offset) +
                " is not a multiple of the alignment " +
                Twine(buffer.alignment));
  if (offset >= 0)
    buffer.fixedOffset = offset;
  if (hint >= 0)
    entry.hint = hint;
  return parseGaps(buffer, entry);
}

/// Returns the rows from the header on: the first line, under any separator,
/// that names two columns. What comes before is a title.
static Expected<std::vector<CsvRow>> splitFromHeader(StringRef text) {
  for (size_t line = 1; !text.empty(); ++line) {
    StringRef first = text.take_front(text.find_first_of("\r\n"));
    for (char separator : {',', ';', '\t'}) {
      std::optional<std::vector<CsvRow>> rows =
          expectedToOptional(splitCsv(first, separator));
      if (rows && !rows->empty() &&
          count_if(rows->front().fields, findColumn) >= 2)
        return splitCsv(text, separator, line);
    }
    text = text.drop_front(first.size());
    text = text.substr(text.starts_with("\r\n") ? 2 : 1);
  }
  return createStringError("no line is a header such as 'id,lower,upper,size'");
}

static bool endsInTotals(const PackingTable &table) {
  int64_t sum = 0;
  for (const Buffer &buffer : table.buffers)
    sum += buffer.size;
  return table.rows.size() > 1 && sum == 2 * table.buffers.back().size &&
         is_contained({"total", "totals", "sum"},
                      StringRef(table.rows.back().id).lower());
}

Expected<PackingTable> planning::parsePackingTable(StringRef bytes) {
  Expected<std::string> text = decodeText(bytes);
  if (!text)
    return text.takeError();
  Expected<std::vector<CsvRow>> rows = splitFromHeader(*text);
  if (!rows)
    return rows.takeError();
  Expected<Header> header = parseHeader(rows->front());
  if (!header)
    return header.takeError();

  PackingTable table;
  copy_if(rows->front().fields, std::back_inserter(table.ignoredColumns),
          [](StringRef name) { return !name.empty() && !findColumn(name); });
  int64_t total = 0;
  for (const CsvRow &row : drop_begin(*rows)) {
    Buffer &buffer = table.buffers.emplace_back();
    if (Error error =
            RowParser(*header, row).parse(buffer, table.rows.emplace_back()))
      return error;
    total = std::max(total, buffer.fixedOffset.value_or(0)) + buffer.size +
            buffer.alignment;
    if (total > kMaxMagnitude)
      return createLineError(row.line, "the sizes add up to more than 2^61");
  }
  if (endsInTotals(table))
    return createLineError(table.rows.back().line,
                           "this row holds totals, not a buffer; remove it");
  return table;
}

void planning::writePackingTable(raw_ostream &os, const PackingTable &table,
                                 ArrayRef<int64_t> offsets) {
  bool hasAlignment = any_of(table.buffers, [](const Buffer &buffer) {
    return buffer.alignment != 1;
  });
  bool hasGaps =
      any_of(table.rows, [](const auto &row) { return !row.gaps.empty(); });
  bool hasHints = any_of(table.rows, [](const auto &row) { return row.hint; });
  os << "id,lower,upper,size" << (hasAlignment ? ",alignment" : "")
     << (hasHints ? ",hint" : "") << (hasGaps ? ",gaps" : "") << ",offset\n";
  for (auto [row, buffer, offset] :
       zip_equal(table.rows, table.buffers, offsets)) {
    os << quoteCsv(row.id) << ',' << row.lifespan.begin << ','
       << row.lifespan.end << ',' << buffer.size;
    if (hasAlignment)
      os << ',' << buffer.alignment;
    if (hasHints)
      os << ',' << row.hint.value_or(-1);
    if (hasGaps)
      os << ',' << row.gaps;
    os << ',' << offset << '\n';
  }
}

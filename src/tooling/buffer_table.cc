#include "ferrule/tooling/buffer_table.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "core/parse_number.h"
#include "core/strings.h"
#include "ferrule/core/error.h"
#include "tooling/csv.h"

namespace ferrule {
namespace {

enum Column : uint8_t { kId, kLower, kUpper, kSize, kAlignment, kOffset };
constexpr std::array<std::string_view, 6> kColumnNames = {"id",   "lower",     "upper",
                                                          "size", "alignment", "offset"};
constexpr size_t kAbsent = SIZE_MAX;

struct Header {
  explicit Header(CsvRow row) : names(std::move(row.cells)) {
    positions.fill(kAbsent);
    for (size_t at = 0; at < names.size(); ++at) {
      for (size_t column = 0; column < kColumnNames.size(); ++column) {
        if (!EqualsIgnoringCase(Trim(names[at]), kColumnNames[column])) continue;
        if (std::exchange(positions[column], at) != kAbsent)
          Throw(kValueError, "line ", row.line, ": the column ", Quote(names[at]),
                " appears twice");
        names[at] = kColumnNames[column];
      }
    }
  }

  bool is_complete() const {
    return std::count(positions.begin(), positions.begin() + kAlignment, kAbsent) == 0;
  }

  std::vector<std::string> names;
  std::array<size_t, kColumnNames.size()> positions{};
};

// The header tells the separator too. Titles and notes may come before it.
std::pair<Header, CsvReader> FindHeader(std::string_view text) {
  constexpr int kMostTitleRows = 32;
  if (text.find('\0') != std::string_view::npos)
    Throw(kValueError, "the file is not UTF-8 text; save it as CSV UTF-8");
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvReader reader(text, separator);
    CsvRow row;
    for (int i = 0; i <= kMostTitleRows && reader.Next(&row); ++i) {
      if (Header header(row); header.is_complete()) return {std::move(header), reader};
    }
  }
  Throw(kValueError, "found no header with the columns id, lower, upper and size");
}

// Spreadsheets may write 1024.0, 1024.00 or 1.024E+03. But 1.000 could be a thousand, and 1.02E+03
// has lost its last digit.
std::optional<int64_t> ParseWholeNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    const size_t point = std::min(text.find('.'), e);
    const std::string_view fraction = text.substr(0, e).substr(std::min(point + 1, e));
    const auto power =
        ParseNumber<size_t>(text.substr(e + (text.substr(e + 1).starts_with('+') ? 2 : 1)));
    if (!power || *power > fraction.size() ||
        fraction.find_first_not_of('0', *power) != std::string_view::npos)
      return std::nullopt;
    return ParseNumber<int64_t>(StrCat(text.substr(0, point), fraction.substr(0, *power)));
  }
  for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
    if (text.ends_with(zeros))
      return ParseNumber<int64_t>(text.substr(0, text.size() - zeros.size()));
  }
  return ParseNumber<int64_t>(text);
}

// A spreadsheet's totals: labelled so, with the sums of the rows above or with no lifetime at all.
bool IsTotalRow(const CsvRow& row, const Header& header, const std::array<uint64_t, 3>& sums) {
  const auto is_sum = [&](Column column) {
    const std::string& cell = row.cells[header.positions[column]];
    return (cell.empty() && column != kSize) ||
           ParseWholeNumber(cell) == static_cast<int64_t>(sums[column - kLower]);
  };
  const auto is_label = [&](std::string_view label) {
    return EqualsIgnoringCase(row.cells[header.positions[kId]], label);
  };
  constexpr std::array<std::string_view, 5> kLabels = {"total", "totals", "total:", "grand total",
                                                       "sum"};
  return std::any_of(kLabels.begin(), kLabels.end(), is_label) && is_sum(kLower) &&
         is_sum(kUpper) && is_sum(kSize);
}

int64_t ReadNumber(const CsvRow& row, const Header& header, Column column) {
  const std::string_view cell = Trim(row.cells[header.positions[column]]);
  const std::optional<int64_t> number = ParseWholeNumber(cell);
  const int64_t least = column == kAlignment ? 1 : column == kSize ? 0 : INT64_MIN;
  if (!number)
    Throw(kValueError, kColumnNames[column], " is ", Quote(cell),
          "; write it as a whole number in plain digits");
  if (*number < least)
    Throw(kValueError, kColumnNames[column], " is ", *number, " but must be at least ", least);
  return *number;
}

LiveBuffer ReadBuffer(const CsvRow& row, const Header& header) {
  LiveBuffer buffer = {ReadNumber(row, header, kLower), ReadNumber(row, header, kUpper),
                       static_cast<uint64_t>(ReadNumber(row, header, kSize))};
  if (buffer.upper < buffer.lower)
    Throw(kValueError, "upper, ", buffer.upper, ", is less than lower, ", buffer.lower);
  if (header.positions[kAlignment] != kAbsent && !row.cells[header.positions[kAlignment]].empty()) {
    buffer.alignment = ReadNumber(row, header, kAlignment);
  }
  return buffer;
}

std::string FormatCells(const std::vector<std::string>& cells, const Header& header) {
  std::string line;
  for (size_t at = 0; at < cells.size(); ++at) {
    if (at != header.positions[kOffset]) line += QuoteCsvCell(cells[at]) + ",";
  }
  return line;
}

}  // namespace

BufferTable BufferTable::Parse(std::string_view csv) {
  auto found = FindHeader(WithoutByteOrderMark(csv));
  const Header& header = found.first;
  BufferTable table;
  table.lines_.push_back(FormatCells(header.names, header));
  std::unordered_map<std::string, size_t> line_of_id;
  std::array<uint64_t, 3> sums{};  // Of lower, upper and size.
  for (CsvRow row; found.second.Next(&row);) {
    const auto read_row = [&] {
      if (row.cells.size() > header.names.size())
        Throw(kValueError, "it has ", row.cells.size(), " cells but the header has ",
              header.names.size());
      row.cells.resize(header.names.size());
      if (table.buffers_.size() > 1 && IsTotalRow(row, header, sums)) return;
      const LiveBuffer& buffer = table.buffers_.emplace_back(ReadBuffer(row, header));
      sums = {sums[0] + buffer.lower, sums[1] + buffer.upper, sums[2] + buffer.size};
      const auto [entry, is_new] = line_of_id.emplace(row.cells[header.positions[kId]], row.line);
      if (!is_new)
        Throw(kValueError, "the id ", Quote(entry->first), " is also on line ", entry->second);
      table.lines_.push_back(FormatCells(row.cells, header));
    };
    InContext(read_row, [&] { return StrCat("line ", row.line); });
  }
  return table;
}

std::string BufferTable::FormatPlan(std::span<const uint64_t> offsets) const {
  if (offsets.size() != buffers_.size())
    Throw(kValueError, "got ", offsets.size(), " offsets for ", buffers_.size(), " buffers");
  std::string csv = lines_.front() + "offset\n";
  for (size_t i = 0; i < offsets.size(); ++i) csv += StrCat(lines_[i + 1], offsets[i], "\n");
  return csv;
}

}  // namespace ferrule

#include "tooling/csv.h"

#include <algorithm>

#include "core/strings.h"
#include "ferrule/core/error.h"

namespace ferrule {

bool CsvReader::Next(CsvRow* row) {
  row->cells.clear();
  while (row->cells.empty() && !rest_.empty()) {
    row->line = line_;
    row->cells.push_back(ReadCell());
    while (rest_.starts_with(separator_)) {
      rest_.remove_prefix(1);
      row->cells.push_back(ReadCell());
    }
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
    ++line_;
    while (!row->cells.empty() && row->cells.back().empty()) row->cells.pop_back();
  }
  return !row->cells.empty();
}

std::string CsvReader::ReadCell() {
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  const bool quoted = rest_.starts_with('"');
  std::string cell = quoted ? ReadQuoted() : "";
  const size_t end =
      std::find_if(rest_.begin(), rest_.end(),
                   [&](char c) { return c == separator_ || c == '\n' || c == '\r'; }) -
      rest_.begin();
  cell += Trim(rest_.substr(0, end));
  rest_.remove_prefix(end);
  return cell;
}

std::string CsvReader::ReadQuoted() {
  std::string cell;
  while (true) {
    const size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos)
      Throw(kValueError, "line ", line_, ": a quote is never closed");
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (!rest_.starts_with('"')) break;
    cell += '"';
  }
  line_ += std::count(cell.begin(), cell.end(), '\n');
  return cell;
}

std::string QuoteCsvCell(std::string_view cell) {
  if (cell.find_first_of(",\"\r\n") == std::string_view::npos && Trim(cell) == cell)
    return std::string(cell);
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace ferrule

#ifndef FERRULE_TOOLING_CSV_H_
#define FERRULE_TOOLING_CSV_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ferrule {

struct CsvRow {
  size_t line = 0;                 // Where it begins, from 1.
  std::vector<std::string> cells;  // Trimmed, and without the empty ones at the end.
};

// Reads rows one at a time, with RFC 4180 quoting and any line ends.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  // Skips blank rows. False at the end.
  bool Next(CsvRow* row);

 private:
  std::string ReadCell();
  std::string ReadQuoted();

  std::string_view rest_;
  char separator_;
  size_t line_ = 1;
};

// The cell as it is written, in quotes if it needs them.
std::string QuoteCsvCell(std::string_view cell);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_CSV_H_

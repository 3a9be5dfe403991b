#ifndef FERRULE_TOOLING_BUFFER_TABLE_H_
#define FERRULE_TOOLING_BUFFER_TABLE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/memory/planner.h"

namespace ferrule {

// A planning problem as CSV, with the columns id, lower, upper, size and optionally alignment, in
// any order. Other columns are carried along.
class FERRULE_API BufferTable {
 public:
  static BufferTable Parse(std::string_view csv);

  const std::vector<LiveBuffer>& buffers() const { return buffers_; }

  // The table with an `offset` column at the end, in place of any that it had.
  std::string FormatPlan(std::span<const uint64_t> offsets) const;

 private:
  std::vector<std::string> lines_;  // The header and the rows, as they will be written.
  std::vector<LiveBuffer> buffers_;
};

}  // namespace ferrule

#endif  // FERRULE_TOOLING_BUFFER_TABLE_H_

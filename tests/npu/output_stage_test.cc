#include "npu/ethos_u/output_stage.h"

#include <gmock/gmock.h>

#include <array>
#include <numeric>

namespace ferrule::ethos_u {
namespace {

TEST(OutputStage, ATablesIndexWrapsForAnyValue) {
  std::array<int32_t, 256> table{};
  std::iota(table.begin(), table.end(), 0);
  const OutputStage stage = {
      .map =
          {.height = 1, .width = 1, .depth = 3, .bytes = 4, .left_width = 1, .top_heights = {1, 1}},
      .function = OutputStage::Function::kTable,
      .table = {reinterpret_cast<const char*>(table.data()), sizeof(table)}};
  std::array<int32_t, 3> values = {INT32_MAX, INT32_MIN, 5};
  std::array<int32_t, 3> stored{};
  const std::array segments = {reinterpret_cast<uint64_t>(stored.data())};
  stage.Store(segments, values.data(), 3);
  EXPECT_THAT(stored, ::testing::ElementsAre(127, 128, 133));
}

}  // namespace
}  // namespace ferrule::ethos_u

#include "ferrule/device/ndarray.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "device/workspace.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

TEST(NDArray, IsAlignedAtEverySize) {
  for (const int64_t size : {0, 1, 100, 65536, 65537, 5 << 20}) {
    const NDArray array = NDArray::Zeros({size}, DataType::UInt(8));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(array.data()) % 128, 0);
    EXPECT_EQ(array.byte_size(), size);
  }
  const NDArray cube = NDArray::Empty({2, 3, 4}, DataType::Int(16));
  EXPECT_THAT(std::vector(cube->strides, cube->strides + 3), ElementsAre(12, 4, 1));
}

TEST(NDArray, RefusesImpossibleShapesAndDevices) {
  EXPECT_ERROR(NDArray::Empty({2, -1}, DataType::Int(8)), "[2, -1] has a negative extent");
  EXPECT_ERROR(NDArray::Empty({0, 1LL << 40, 1LL << 40}, DataType::Int(8)), "past the limit");
  EXPECT_ERROR(NDArray::Empty(std::vector<int64_t>(129, 1), DataType::Int(8)), "rank 129");
  EXPECT_ERROR(NDArray::Empty({1}, DataType::Int(8), {kDLCUDA, 0}),
               "the CUDA device is unsupported");
}

TEST(NDArray, ViewsShareAndKeepTheMemory) {
  const NDArray view = Floats({1, 2, 3, 4}).CreateView({1, 2}, DataType::Float(32), 8);
  EXPECT_THAT(ValuesOf(view), ElementsAre(3, 4));
  EXPECT_ERROR(view.CreateView({2}, DataType::Float(32), 4), "does not fit in float32[1, 2]");
  EXPECT_ERROR(view.CopyFrom(Floats({1, 2})), "cannot copy float32[2] into float32[1, 2]");
  EXPECT_ERROR(view.CopyFromBytes("abc", 3), "holds 8 bytes, not 3");
}

TEST(NDArray, CrossesDLPackWithoutACopy) {
  const NDArray original = Floats({1, 2});
  NDArray imported = NDArray::FromDLPack(original.ToDLPack());
  EXPECT_EQ(imported.data(), original.data());
  EXPECT_EQ(original.use_count(), 2);
  imported = nullptr;
  EXPECT_TRUE(original.unique());
}

TEST(NDArray, CopiesAnyPermutedOrReversedLayout) {
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    std::vector<int64_t> shape(1 + random() % 4);
    for (int64_t& extent : shape) extent = 1 + static_cast<int64_t>(random() % 4);
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    std::vector<int64_t> strides(shape.size());
    int64_t count = 1;
    int64_t first = 0;
    for (const int axis : order) {
      strides[axis] = random() % 3 == 0 ? -count : count;
      if (strides[axis] < 0) first += (shape[axis] - 1) * count;
      count *= shape[axis];
    }
    const NDArray storage = NDArray::Empty(shape, DataType::Int(16));
    std::iota(storage.data<int16_t>(), storage.data<int16_t>() + count, 0);
    DLTensor source = CompactTensor(storage.data<int16_t>() + first, shape, storage.dtype());
    source.strides = strides.data();

    storage.CopyFrom(source);  // In place, so every element overlaps.
    for (int64_t flat = 0; flat < count; ++flat) {
      int64_t expected = first;
      for (int64_t axis = std::ssize(shape) - 1, rest = flat; axis >= 0; rest /= shape[axis--]) {
        expected += rest % shape[axis] * strides[axis];
      }
      ASSERT_EQ(storage.data<int16_t>()[flat], expected);
    }
  }
}

TEST(Workspace, ReusesBlocksFreedInAnyOrder) {
  Workspace workspace;
  void* large = workspace.Take(kCpu, 100000);
  void* small = workspace.Take(kCpu, 10);
  workspace.Give(large);
  workspace.Give(small);
  EXPECT_EQ(workspace.Take(kCpu, 20), small);
  EXPECT_EQ(workspace.Take(kCpu, 90000), large);
  EXPECT_ERROR(workspace.Give(&workspace), "does not hold");
}

}  // namespace
}  // namespace ferrule::testing

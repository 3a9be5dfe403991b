#include "ferrule/core/function.h"

#include <functional>
#include <memory>

#include "ferrule/core/status.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

int Twice(int x) noexcept { return 2 * x; }

TEST(PackedFunc, TakesAnyCallable) {
  EXPECT_EQ(PackedFunc(Twice)(4).As<int>(), 8);
  EXPECT_EQ(PackedFunc(std::function<int(int)>(Twice))(5).As<int>(), 10);
  const PackedFunc counter = [count = std::make_unique<int>(0)]() mutable { return ++*count; };
  counter();
  EXPECT_EQ(counter().As<int>(), 2);
  const PackedFunc packed = [](PackedArgs args, Any* result) { *result = args[1]; };
  const std::string second = packed(1, "two");
  EXPECT_EQ(second, "two");
  EXPECT_ERROR(packed(1), "argument 1 is missing");
  const TypedPackedFunc<double(double, int)> generic = [](auto a, auto b) { return a * b; };
  EXPECT_EQ(generic(1.5, 2), 3);
  EXPECT_ERROR(PackedFunc()(), "null PackedFunc");
}

TEST(PackedFunc, AWrongCallNamesEverything) {
  const PackedFunc scale([](const NDArray&, float, int8_t) { return true; }, "scale");
  const NDArray x = Floats({1});
  EXPECT_ERROR(
      scale(x, "2", 1),
      "TypeError: scale(NDArray, float32, int8) -> bool: argument 1 must be float32 but is str");
  EXPECT_ERROR(scale(x, 2), "-> bool: expected 3 arguments but got 2");
  EXPECT_ERROR(scale(nullptr, 2, 1), "argument 0 must be NDArray but is None");
  EXPECT_ERROR(scale(x, 2, 1.0), "argument 2 must be int8 but is float");
  EXPECT_ERROR(scale(x, 2, 128), "argument 2 must be int8 but is int 128, which does not fit");
}

template <typename T>
void ExpectRange(int64_t lowest, int64_t highest) {
  const PackedFunc echo = [](T x) { return x; };
  for (const int64_t x : {lowest, highest}) EXPECT_EQ(echo(x).template As<int64_t>(), x);
  EXPECT_ERROR(echo(lowest - 1), "OverflowError");
  if (highest < INT64_MAX) {
    EXPECT_ERROR(echo(highest + 1), "OverflowError");
  }
}

TEST(PackedFunc, IntegersMustFit) {
  ExpectRange<bool>(0, 1);
  ExpectRange<int8_t>(-128, 127);
  ExpectRange<uint16_t>(0, 65535);
  ExpectRange<int32_t>(INT32_MIN, INT32_MAX);
  ExpectRange<uint32_t>(0, UINT32_MAX);
  ExpectRange<uint64_t>(0, INT64_MAX);
  EXPECT_ERROR(PackedFunc(Twice)(UINT64_MAX), "OverflowError: 18446744073709551615 does not fit");
}

TEST(PackedFunc, BorrowsHandlesAndAllocatesNothing) {
  const PackedFunc count = [](const NDArray& x, const std::optional<int>& extra) {
    return x.use_count() + extra.value_or(0);
  };
  const NDArray x = Floats({1});
  EXPECT_EQ(CountAllocations([&] { EXPECT_TRUE(count(x, nullptr).As<int>() == 1); }), 0);
  EXPECT_EQ(count(x, 2).As<int>(), 3);
}

TEST(PackedFunc, TheStatusEntryStopsExceptions) {
  const PackedFunc fail = [](PackedArgs, Any* result) {
    *result = "half done";
    throw std::out_of_range("too far");
  };
  Any result;
  EXPECT_EQ(fail->status_entry(const_cast<FunctionNode*>(fail.get()), nullptr, 0, &result), -1);
  EXPECT_TRUE(result.is_none());
  EXPECT_EQ(TakeRaisedError(-1, "f").message(), "too far");
  EXPECT_EQ(TakeRaisedError(-1, "f").message(), "f failed with status -1 and gave no message");
}

}  // namespace
}  // namespace ferrule::testing

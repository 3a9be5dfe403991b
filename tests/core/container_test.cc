#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "core/small_float.h"
#include "ferrule/core/array.h"
#include "ferrule/core/map.h"
#include "ferrule/core/string.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

TEST(Any, OwnsTextThatItWasLent) {
  std::string text = "borrowed";
  const Any value = text.c_str();
  text = "changed!";
  EXPECT_EQ(value.As<std::string>(), "borrowed");
  EXPECT_EQ(Any(std::string("a\0b", 3)).As<String>().size(), 3);
  EXPECT_ERROR(value.As<Bytes>(), "expected bytes but got str");
}

TEST(Array, CopiesAreIndependent) {
  const Array<int> original = {3, 1, 2};
  Array<int> copy = original;
  copy.Set(0, 9);
  copy.push_back(4);
  EXPECT_THAT(original, ElementsAre(3, 1, 2));
  EXPECT_THAT(copy, ElementsAre(9, 1, 2, 4));
  EXPECT_EQ(*std::min_element(copy.begin(), copy.end()), 1);
  EXPECT_ERROR(original[3], "IndexError: index 3 is out of range for 3 elements");
}

TEST(Array, IsCheckedElementByElement) {
  const Any mixed = Array<Any>{1, "two"};
  EXPECT_ERROR(mixed.As<Array<int>>(), "expected Array[int32] but got Array[int, str]");
  EXPECT_EQ(mixed.As<Array<Any>>()[1].As<String>(), "two");
}

TEST(Map, AgreesWithTheStandardOne) {
  std::mt19937 random(1);
  Map<String, int> map;
  std::map<std::string, int> expected;
  for (int i = 0; i < 2000; ++i) {
    const std::string key = std::to_string(random() % 300) + std::string(random() % 20, 'k');
    map.Set(key, i);
    expected[key] = i;
  }
  EXPECT_EQ(map.size(), expected.size());
  for (const auto& [key, value] : expected) EXPECT_EQ(map[key], value);
  EXPECT_ERROR(map.at("none"), "KeyError: the map has no key 'none'");
}

TEST(Map, KeepsOrderAndComparesShapesByContent) {
  Map<Shape, int> map = {{Shape{2, 3}, 1}, {Shape{}, 2}};
  const Map<Shape, int> before = map;
  map.Set(Shape{2, 3}, 5);
  EXPECT_EQ(map.begin()->second, 5);
  EXPECT_EQ(before.at(Shape{2, 3}), 1);
  EXPECT_EQ(map.count(Shape{3, 2}), 0);
}

TEST(DataType, NamesReadBack) {
  for (const char* name : {"bool", "int4", "uint8", "float32x4", "bfloat16", "float8_e4m3fn",
                           "float8_e5m2fnuz", "complex64"}) {
    EXPECT_EQ(DataType::Parse(name).name(), name);
  }
  EXPECT_EQ(DataType::Parse("int"), DataType::Int(32));
  EXPECT_EQ(DataType::Parse("uint1"), DataType::Bool());
  EXPECT_EQ(DataType::Parse("e4m3_float8"), FromClassic({6, 8, 1}));
  for (const char* name : {"", "int0", "int300", "float32x", "bool8", "float32 "}) {
    EXPECT_ERROR(DataType::Parse(name), "is not a data type");
  }
}

TEST(SmallFloat, EveryHalfRoundTripsAndTiesGoToEven) {
  for (uint32_t bits = 0; bits < 0x7C00; ++bits) {
    const double value = kFloat16.Decode(bits);
    ASSERT_EQ(kFloat16.Encode(value), bits);
    ASSERT_EQ(kFloat16.Encode(-value), bits | 0x8000);
    const double tie = (value + (bits == 0x7BFF ? 65536 : kFloat16.Decode(bits + 1))) / 2;
    ASSERT_EQ(kFloat16.Encode(tie), bits + bits % 2);
    ASSERT_EQ(kFloat16.Encode(std::nextafter(tie, 0)), bits);
    ASSERT_EQ(kFloat16.Encode(std::nextafter(tie, 1e9)), bits + 1);
  }
  EXPECT_EQ(kFloat16.Decode(0x3C00), 1);
  EXPECT_EQ(kFloat16.Decode(1), std::ldexp(1, -24));
  EXPECT_TRUE(std::isnan(kFloat16.Decode(kFloat16.Encode(NAN))));
  EXPECT_EQ(kFloat16.Decode(kFloat16.Encode(-1e300)), -INFINITY);
}

}  // namespace
}  // namespace ferrule::testing

// The grammar itself is tested through the command line, in tests/cli.
#include "ferrule/tooling/values.h"

#include <cmath>
#include <cstring>
#include <random>

#include "ferrule/tooling/comparison.h"
#include "ferrule/tooling/npy.h"
#include "support/support.h"
#include "tooling/element.h"

namespace ferrule::testing {
namespace {

Any Parse(const std::string& text, const Slots& slots = {}) {
  return ParseValues({&text, 1}, slots)[0].value;
}

// Any bits at all, except that NaNs keep no payload and bools are 0 or 1.
NDArray RandomBits(std::mt19937& random, DataType dtype) {
  std::vector<int64_t> shape(random() % 4);
  for (int64_t& extent : shape) extent = static_cast<int64_t>(random() % 5);
  NDArray tensor = NDArray::Empty(shape, dtype);
  const ElementCodec codec(dtype);
  for (char* at = tensor.data<char>(); at != tensor.data<char>() + tensor.byte_size();
       at += codec.bytes()) {
    for (size_t i = 0; i < codec.bytes(); ++i)
      at[i] = static_cast<char>(dtype == DataType::Bool() ? random() % 2 : random());
    if (codec.is_float() && std::isnan(codec.ToNumber(at))) codec.FromDouble(NAN, at);
  }
  return tensor;
}

class EveryType : public ::testing::TestWithParam<const char*> {
 protected:
  DataType dtype_ = Parse(StrCat("0x", GetParam(), "=")).As<NDArray>().dtype();
  std::mt19937 random_{12};
};

INSTANTIATE_TEST_SUITE_P(Values, EveryType,
                         ::testing::Values("i1", "i4", "i8", "i16", "i32", "i64", "ui8", "ui16",
                                           "ui32", "ui64", "f16", "bf16", "f32", "f64", "f8E4M3FN",
                                           "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU",
                                           "cf64", "cf128", "*24", "*512"));

TEST_P(EveryType, PrintThenParseIsTheIdentity) {
  const Slots wants_tensor = Slots::ForArguments([](const NDArray&) {});
  for (int round = 0; round < 200; ++round) {
    const NDArray tensor = RandomBits(random_, dtype_);
    const std::string text = FormatValue(Any(tensor));
    ASSERT_EQ(CompareValues(Any(tensor), Parse(text, wants_tensor), {.exact = true}).difference, "")
        << text;
  }
}

TEST_P(EveryType, SurvivesAnArchive) {
  const NDArray tensor = RandomBits(random_, dtype_);
  const std::vector<NamedArray> arrays = ReadNpz(WriteNpz({{"é", tensor}}));
  EXPECT_EQ(arrays[0].name, "é");
  EXPECT_EQ(
      CompareValues(Any(tensor), Any(RecoverDataType(arrays[0].array, dtype_)), {.exact = true})
          .difference,
      "");
}

TEST(Values, ScalarsAndTextReadBack) {
  for (const Any& value : std::vector<Any>{INT64_MIN, 0.1, 1e300, 2.0, true, nullptr, "",
                                           " a \"b\" \\ \n", std::string("\0", 1)}) {
    const Any parsed = Parse(FormatValue(value));
    EXPECT_EQ(parsed.type_index(), value.type_index());
    EXPECT_EQ(FormatValue(parsed), FormatValue(value));
  }
  EXPECT_EQ(FormatValue(Any(Array<Any>{1, Array<Any>{}})),
            "list of 2 items\n  child_list[0]: i64=1\n  child_list[1]: list of 0 items");
}

TEST(Values, TheParameterDecides) {
  const Slots wants_int = Slots::ForArguments([](int) {});
  EXPECT_EQ(Parse("i32=12", wants_int).As<int>(), 12);
  EXPECT_EQ(Parse("0xf32", wants_int).As<int>(), 0xf32);
  EXPECT_EQ(Parse("(null)", wants_int).As<int>(), 0);
  EXPECT_EQ(Parse("12", Slots::ForArguments([](const std::string&) {})).As<std::string>(), "12");
  EXPECT_EQ(DescribeTensor(Parse("i32=12", Slots::ForArguments([](DLTensor*) {})).As<NDArray>()),
            "int32[]");
}

TEST(Values, DamagedTextAndFilesAreErrorsAtWorst) {
  std::mt19937 random(13);
  const std::string npy = NpyHeader(DataType::Int(16), {2, 3}) + std::string(12, 'x');
  const std::string npz(WriteNpz({{"a", Floats({1, 2})}}).view());
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string bytes =
        std::array<std::string, 3>{"&2x1x2xsi16=[[1, -2]][[0x3 4]]", npy, npz}[round % 3];
    bytes[random() % bytes.size()] =
        static_cast<char>(round % 2 == 0 ? random() : "019x=[]'(,"[random() % 10]);
    size_t offset = 0;
    refused += ErrorOf([&] {
                 if (round % 3 == 0) Parse(bytes);
                 if (round % 3 == 1) ReadNpy(Bytes(bytes), &offset);
                 if (round % 3 == 2) ReadNpz(Bytes(bytes));
               }) != "nothing was thrown"
                   ? 1
                   : 0;
  }
  EXPECT_GT(refused, 1500);
}

TEST(RandomTensor, IsSeededAndInRange) {
  const auto make = [](uint64_t seed) {
    return ValuesOf(RandomTensor({100}, DataType::Float(32), seed));
  };
  EXPECT_EQ(make(1), make(1));
  EXPECT_NE(make(1), make(2));
  EXPECT_THAT(make(1), ::testing::Each(::testing::FloatNear(0, 1)));
  EXPECT_THAT(ValuesOf<int64_t>(RandomTensor({100}, DataType::Int(64), 1)),
              ::testing::Each(::testing::AnyOf(0, 1)));
}

}  // namespace
}  // namespace ferrule::testing

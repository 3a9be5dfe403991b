#include "ferrule/tooling/comparison.h"

#include <cmath>
#include <cstring>

#include "ferrule/tooling/values.h"
#include "tooling/element.h"
#include "tooling/scalar_text.h"

namespace ferrule {
namespace {

// Nothing for the types that are compared as bytes.
std::optional<double> ThresholdFor(DataType dtype, const Tolerance& tolerance) {
  if (tolerance.exact) return std::nullopt;
  if (dtype == DataType::Float(16)) return tolerance.f16_threshold;
  if (dtype == DataType::BFloat(16)) return tolerance.bf16_threshold;
  if (dtype == DataType::Float(32)) return tolerance.f32_threshold;
  if (dtype == DataType::Float(64)) return tolerance.f64_threshold;
  return std::nullopt;
}

Comparison Incomparable(std::string_view expected, std::string_view actual) {
  return {StrCat("expected ", expected, " but got ", actual), 0, 0, INFINITY};
}

std::string DescribeElement(const NDArray& expected, const NDArray& actual, size_t index) {
  const ElementCodec codec(expected.dtype());
  std::vector<int64_t> position(expected.shape().size());
  auto rest = static_cast<int64_t>(index);
  for (size_t axis = position.size(); axis-- > 0; rest /= expected.shape()[axis])
    position[axis] = rest % expected.shape()[axis];
  const size_t at = index * codec.bytes();
  return StrCat("index ", index, position.size() > 1 ? " " + ToString(position) : "", " (expected ",
                codec.Format(expected.data<char>() + at), ", actual ",
                codec.Format(actual.data<char>() + at), ")");
}

// Infinite unless the two are finite numbers, equal, or both NaN.
double ErrorBetween(const ElementCodec& codec, const char* wanted, const char* got) {
  if (!codec.is_numeric()) return INFINITY;
  const long double a = codec.ToNumber(wanted);
  const long double b = codec.ToNumber(got);
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? static_cast<double>(std::fabs(a - b)) : INFINITY;
}

Comparison CompareTensors(const NDArray& expected, const NDArray& actual,
                          const Tolerance& tolerance) {
  if (expected.dtype() != actual.dtype() || expected.shape() != actual.shape()) {
    return Incomparable(FormatTensorType(expected.dtype(), expected.shape()),
                        FormatTensorType(actual.dtype(), actual.shape()));
  }
  if (!IsCompact(expected) || !IsCompact(actual)) {
    return CompareTensors(NDArray::CopyOf(expected), NDArray::CopyOf(actual), tolerance);
  }
  const ElementCodec codec(expected.dtype());
  const std::optional<double> threshold = ThresholdFor(expected.dtype(), tolerance);
  Comparison result{"", expected.byte_size() / codec.bytes()};
  size_t first = 0;
  size_t worst = 0;
  double worst_error = -1;
  const char* wanted = expected.data<char>();
  const char* got = actual.data<char>();
  for (size_t i = 0; i < result.elements; ++i, wanted += codec.bytes(), got += codec.bytes()) {
    if (std::memcmp(wanted, got, codec.bytes()) == 0) continue;
    const double error = ErrorBetween(codec, wanted, got);
    result.largest_error = std::max(result.largest_error, error);
    if (threshold && (error == 0 || (std::isfinite(error) &&
                                     error <= *threshold + tolerance.relative *
                                                               std::fabs(codec.ToNumber(wanted)))))
      continue;
    if (result.mismatches++ == 0) first = i;
    if (error > worst_error) {
      worst = i;
      worst_error = error;
    }
  }
  if (result.mismatches > 0) {
    result.difference = StrCat(result.mismatches, " of ", CountOf(result.elements, "element"),
                               " differ; first at ", DescribeElement(expected, actual, first),
                               "; worst at ", DescribeElement(expected, actual, worst));
  }
  return result;
}

}  // namespace

Comparison CompareValues(const AnyView& expected, const AnyView& actual,
                         const Tolerance& tolerance) {
  if (expected.is_none()) return {};
  if (expected.is_string() && actual.is_string() && expected.text() == actual.text()) return {};
  NDArray wanted = AsTensor(expected);
  const NDArray got = AsTensor(actual);
  if (!wanted || !got) return Incomparable(FormatValue(expected, 0), FormatValue(actual, 0));
  // A scalar result has no width of its own, and its value can be written as any kind of number.
  if (const std::optional<Any> number = actual.Is<DLTensor*>() ? std::nullopt : ScalarOf(wanted)) {
    wanted = AsTensor(*number);
    if (actual.type_index() == TypeIndex::kFloat) wanted = AsTensor(Any(number->As<double>()));
    if (actual.type_index() == TypeIndex::kBool && number->Is<bool>())
      wanted = AsTensor(Any(number->As<bool>()));
  }
  return CompareTensors(wanted, got, tolerance);
}

}  // namespace ferrule

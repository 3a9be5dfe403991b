#ifndef FERRULE_TOOLING_COMPARISON_H_
#define FERRULE_TOOLING_COMPARISON_H_

#include <cstddef>
#include <string>

#include "ferrule/core/any.h"

namespace ferrule {

// A float matches if |actual - expected| <= threshold + relative * |expected|. NaN matches NaN,
// an infinity only itself, and every other type must be equal. The defaults are IREE's.
struct Tolerance {
  double f16_threshold = 1e-3;
  double bf16_threshold = 1e-2;
  double f32_threshold = 1e-4;
  double f64_threshold = 1e-4;
  double relative = 1e-5;
  bool exact = false;  // Compare bytes instead.
};

struct Comparison {
  // Empty for a match. Otherwise both types, or the first and the worst element.
  std::string difference;
  size_t elements = 0;
  size_t mismatches = 0;
  double largest_error = 0;  // Absolute, over all elements; infinite if the types differ.

  bool matches() const { return difference.empty(); }
};

// An expected None matches anything.
FERRULE_API Comparison CompareValues(const AnyView& expected, const AnyView& actual,
                                     const Tolerance& tolerance = {});

}  // namespace ferrule

#endif  // FERRULE_TOOLING_COMPARISON_H_

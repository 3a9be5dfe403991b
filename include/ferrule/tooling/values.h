// From lists of strings to lists of values and back, in the syntax of IREE's tools.
#ifndef FERRULE_TOOLING_VALUES_H_
#define FERRULE_TOOLING_VALUES_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/model/model.h"
#include "ferrule/tooling/tensor_text.h"

namespace ferrule {

// What is known about a list of values before it is read. A default one knows nothing.
struct FERRULE_API Slots {
  struct Slot {
    TensorInfo tensor;                          // For a model.
    bool (*accepts)(const AnyView&) = nullptr;  // For a function that declares its parameters.
  };

  static Slots ForInputs(const Model& model);
  // With `as_floats`, the quantised ones are described as float32.
  static Slots ForOutputs(const Model& model, bool as_floats = false);
  static Slots ForArguments(const PackedFunc& function);

  std::optional<size_t> Find(std::string_view name) const {
    return find ? find(name) : std::nullopt;
  }
  // "2 inputs: 'x' (2x3xf32), 'n' (i32)".
  std::string Describe() const;

  std::string noun = "value";
  bool known = false;  // Is `items` all of them?
  std::vector<Slot> items;
  std::function<std::optional<size_t>(std::string_view)> find;
};

struct ParsedValue {
  Any value;
  bool given = false;
  bool written_by_callee = false;  // It was marked with `&`.
};

struct ParseOptions {
  std::string flag = "value";  // What messages call the strings, such as "--input".
  // Leave unchecked that the values have the slots' count, types and shapes.
  bool allow_mismatch = false;
  // Let slots go without a value; those have `given` false.
  bool allow_missing = false;
};

// One string may give several values, or one for a named slot; the result is in slot order. An
// error names the flag, the string's position and the token.
FERRULE_API std::vector<ParsedValue> ParseValues(std::span<const std::string> texts,
                                                 const Slots& slots = {},
                                                 const ParseOptions& options = {});

// Text that ParseValues reads back as the same value, unless it is cut short by `max_elements`
// or is an object that has no such text.
FERRULE_API std::string FormatValue(const AnyView& value, size_t max_elements = kNoElementLimit);

// A tensor as it is, a number as a tensor of rank 0, and null for anything else.
FERRULE_API NDArray AsTensor(const AnyView& value);

// Floats from -1 to 1, and integers and bools of 0 or 1, since integers often index a table;
// 8-bit integers, which are usually data, take their whole range.
FERRULE_API NDArray RandomTensor(ShapeView shape, DataType dtype, uint64_t seed);

}  // namespace ferrule

#endif  // FERRULE_TOOLING_VALUES_H_

// What a Relax function takes and gives, recovered from the checks that the compiler put in it.
#ifndef FERRULE_EXECUTOR_VM_SIGNATURE_H_
#define FERRULE_EXECUTOR_VM_SIGNATURE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executor/vm/bytecode.h"

namespace ferrule::vm {

// The note that goes with a check: "ErrorContext(fn=main, loc=param[0], param=x, annotation=...) ".
struct Annotation {
  static std::optional<Annotation> Parse(std::string_view text);

  std::string_view function;
  std::string_view place;      // Such as "param[0]" or "return".
  std::string_view parameter;  // May be empty.
  std::string_view type;
};

struct ValueType {
  enum Kind : uint8_t { kUnknown, kTensor, kShape, kScalar, kTuple, kOther };
  using Shared = std::shared_ptr<const ValueType>;

  // From text such as `R.Tensor((n, 4), dtype="float32")`.
  static Shared Parse(std::string_view text, int depth = 0);

  Kind kind = kUnknown;
  DataType dtype;  // With no bits if it is not known.
  // A tensor's or a shape's, with -1 for those that vary, and a name for each or for none.
  std::optional<std::vector<int64_t>> extents;
  std::vector<std::string> names;
  std::vector<Shared> items;
  size_t size = 1;  // Itself and all that is nested in it.
};

struct Signature {
  static Signature Of(const Executable& executable, size_t function);

  std::vector<ValueType::Shared> parameters;
  ValueType::Shared result;
  uint64_t storage_bytes = 0;  // Of what it allocates with a fixed size.
};

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_SIGNATURE_H_

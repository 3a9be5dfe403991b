// Conversion between our values and classic TVM's pairs of value and type code.
#ifndef FERRULE_HOST_CLASSIC_VALUE_H_
#define FERRULE_HOST_CLASSIC_VALUE_H_

#include <array>
#include <cstddef>
#include <vector>

#include "ferrule/core/any.h"
#include "tvm/runtime/c_runtime_api.h"

namespace ferrule {

// Both directions borrow.
AnyView FromClassic(TVMValue value, int code);
int ToClassic(const AnyView& value, TVMValue* out);

// Room for a call's arguments, on the stack unless there are many.
template <typename T>
class ArgumentBuffer {
 public:
  explicit ArgumentBuffer(size_t count) : spilled_(count > kInline ? count : 0) {}

  T* data() { return spilled_.empty() ? inline_.data() : spilled_.data(); }
  T& operator[](size_t index) { return data()[index]; }

 private:
  static constexpr size_t kInline = 8;

  std::array<T, kInline> inline_;
  std::vector<T> spilled_;
};

}  // namespace ferrule

#endif  // FERRULE_HOST_CLASSIC_VALUE_H_

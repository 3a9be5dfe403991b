#ifndef FERRULE_HOST_CALL_LIST_H_
#define FERRULE_HOST_CALL_LIST_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "ferrule/core/data_type.h"
#include "host/classic_function.h"

namespace ferrule {

// A fixed sequence of calls on tensors, with all their arguments prepared once. The tensors must
// be aligned and compact; between runs only their data pointers may change.
class CallList {
 public:
  // `tensors` must stay where they are. Their dtypes are in classic TVM's numbering.
  void Add(const PackedFunc& function, std::span<DLTensor* const> tensors);

  size_t size() const { return calls_.size(); }
  std::string_view name(size_t call) const { return functions_[call]->name(); }

  // Makes the calls in [first, last).
  void Run(size_t first, size_t last);

 private:
  struct Call {
    const ClassicFunction* classic;  // Null for any other kind of function.
    uint32_t first_argument;
    int count;
  };

  void CallPacked(size_t call);

  std::vector<Call> calls_;
  std::vector<PackedFunc> functions_;
  std::vector<TVMValue> arguments_;
  std::vector<int> codes_;  // All say "tensor", so every call shares them.
};

}  // namespace ferrule

#endif  // FERRULE_HOST_CALL_LIST_H_

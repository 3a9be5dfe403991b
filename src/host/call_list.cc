#include "host/call_list.h"

#include <algorithm>

#include "core/argument_buffer.h"
#include "host/classic_value.h"

namespace ferrule {

void CallList::Add(const PackedFunc& function, std::span<DLTensor* const> tensors) {
  calls_.push_back({ClassicFunction::From(function), static_cast<uint32_t>(arguments_.size()),
                    static_cast<int>(tensors.size())});
  functions_.push_back(function);
  for (DLTensor* tensor : tensors) arguments_.push_back({.v_handle = tensor});
  codes_.resize(std::max(codes_.size(), tensors.size()), kTVMDLTensorHandle);
}

void CallList::Run(size_t first, size_t last) {
  LibraryScope scope;
  TVMValue* const arguments = arguments_.data();
  int* const codes = codes_.data();
  TVMValue ignored;
  for (const Call& call : std::span(calls_).subspan(first, last - first)) {
    if (call.classic != nullptr) [[likely]] {
      call.classic->Call(scope, arguments + call.first_argument, codes, call.count, &ignored);
    } else {
      CallPacked(&call - calls_.data());
    }
  }
}

void CallList::CallPacked(size_t call) {
  const auto count = static_cast<size_t>(calls_[call].count);
  ArgumentBuffer<AnyView> views(count);
  for (size_t i = 0; i < count; ++i) {
    views[i] = FromClassic(arguments_[calls_[call].first_argument + i], kTVMDLTensorHandle);
  }
  functions_[call].CallPacked({views.data(), count});
}

}  // namespace ferrule

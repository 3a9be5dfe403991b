#ifndef FERRULE_HOST_FFI_FUNCTION_H_
#define FERRULE_HOST_FFI_FUNCTION_H_

#include <cstdint>
#include <vector>

#include "device/staged_tensor.h"
#include "host/library_function.h"

namespace ferrule {

// What code built for tvm-ffi assumes of a buffer.
inline constexpr size_t kFfiAlignment = 64;

// Can such code use `tensor` as it is?
inline bool SuitsFfi(const DLTensor& tensor) {
  if (tensor.byte_offset != 0 || reinterpret_cast<uintptr_t>(tensor.data) % kFfiAlignment != 0)
    return false;
  if (tensor.strides == nullptr) return tensor.ndim == 0;
  uint64_t expected = 1;
  for (int64_t axis = tensor.ndim; axis-- > 0; expected *= tensor.shape[axis]) {
    if (static_cast<uint64_t>(tensor.strides[axis]) != expected) return false;
  }
  return true;
}

// A call's arguments, with a stand-in for each tensor that does not suit tvm-ffi code.
class FfiArguments {
 public:
  enum Borrowed : uint8_t { kLendBorrowed, kOwnBorrowed };

  explicit FfiArguments(PackedArgs args, Borrowed borrowed = kLendBorrowed);

  PackedArgs get() const {
    return values_.empty() ? given_ : PackedArgs(values_.data(), values_.size());
  }

  // Call it after the callee has returned.
  void WriteBack() const;

 private:
  Any Present(const AnyView& value);

  bool PassesAsItIs(const AnyView& value) const;

  PackedArgs given_;
  Borrowed borrowed_;
  std::vector<Any> values_;  // Empty if all can pass as they are.
  std::vector<StagedTensor> staged_;
};

// A function of a library that was built for tvm-ffi, by TVM or by hand.
class FfiFunction final : public LibraryFunction {
 public:
  // The node, if `function` is one of these.
  static const FfiFunction* From(const PackedFunc& function);

  FfiFunction(void* code, Module environment)
      : LibraryFunction(&Enter, std::move(environment)),
        code_(reinterpret_cast<StatusEntry>(code)) {}

  // Calls with arguments that are known to suit the code.
  void Call(LibraryScope& scope, const AnyView* args, int32_t count, Any* result) const {
    Prepare(scope);
    const int status = code_(nullptr, args, count, result);
    if (status != 0 || result->is_object()) [[unlikely]]
      Finish(status, result);
  }

 private:
  static void Enter(const FunctionNode* self, const AnyView* args, int32_t count, Any* result);
  void CallWithStandIns(PackedArgs args, Any* result) const;
  void Finish(int status, Any* result) const;

  StatusEntry code_;
};

}  // namespace ferrule

#endif  // FERRULE_HOST_FFI_FUNCTION_H_

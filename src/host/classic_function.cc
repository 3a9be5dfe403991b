#include "host/classic_function.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/argument_buffer.h"
#include "device/staged_tensor.h"
#include "ferrule/device/ndarray.h"
#include "host/classic_value.h"

namespace ferrule {
namespace {

// `tensor` as generated code needs it: classic type codes, no offset, aligned and compact.
DLTensor Present(const DLTensor& tensor, bool is_ndarray, std::vector<StagedTensor>& staged) {
  DLTensor presented = tensor;
  if (tensor.device.device_type != kDLCPU) {
    DeviceAPI::Get(tensor.device);
  } else if (!IsKernelReady(tensor)) {
    presented = staged.emplace_back(tensor).copy();
  } else {
    presented.data = DataOf(tensor);
    presented.byte_offset = 0;
    // Callers may put any stride on an axis of extent 0 or 1, but kernels check it.
    const ShapeView shape = ShapeOf(tensor);
    if (!is_ndarray &&
        std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 2; })) {
      presented.strides = nullptr;
    }
  }
  presented.dtype = ToClassic(tensor.dtype);
  return presented;
}

}  // namespace

const ClassicFunction* ClassicFunction::From(const PackedFunc& function) {
  return function->throwing_entry == &Enter ? static_cast<const ClassicFunction*>(function.get())
                                            : nullptr;
}

void ClassicFunction::Enter(const FunctionNode* self, const AnyView* args, int32_t count,
                            Any* result) {
  ArgumentBuffer<TVMValue> values(count);
  ArgumentBuffer<int> codes(count);
  ArgumentBuffer<DLTensor> tensors(count);
  std::vector<StagedTensor> staged;
  for (int32_t i = 0; i < count; ++i) {
    if (args[i].Is<DLTensor*>()) {
      tensors[i] = Present(*args[i].As<DLTensor*>(), args[i].is_object(), staged);
      values[i].v_handle = &tensors[i];
      codes[i] = kTVMDLTensorHandle;
    } else {
      codes[i] = ToClassic(args[i], &values[i]);
    }
  }

  TVMValue value{};
  LibraryScope scope;
  const int code = static_cast<const ClassicFunction*>(self)->Call(scope, values.data(),
                                                                   codes.data(), count, &value);
  for (const StagedTensor& tensor : staged) tensor.WriteBackIfChanged();
  if (code == kTVMNullptr) return;
  for (int32_t i = 0; i < count; ++i) {
    if (code == kTVMDLTensorHandle && value.v_handle == &tensors[i]) {
      *result = args[i];
      return;
    }
  }
  const AnyView returned = FromClassic(value, code);
  *result = returned.is_object() ? Any::Adopt(returned) : Any(returned);
}

void ClassicFunction::ThrowFailure(int status) const {
  const Error error = TakeRaisedError(status, name());
  const auto mentions = [&](std::string_view text) {
    return error.message().find(text) != std::string_view::npos;
  };
  if (!error.message().starts_with("Assert fail: ")) throw Error(error);
  RefuseIfForAnotherDevice(error);
  Throw(mentions("num_args") || mentions("Expect arg") ? kTypeError : kValueError, "calling ",
        Quote(name()), ": ", error.message());
}

}  // namespace ferrule

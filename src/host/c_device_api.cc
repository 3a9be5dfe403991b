// The part of classic TVM's C interface that deals with raw memory and streams.
#include "core/non_null.h"
#include "ferrule/core/status.h"
#include "ferrule/device/device_api.h"
#include "ferrule/device/tensor_layout.h"
#include "tvm/runtime/c_runtime_api.h"

using namespace ferrule;  // NOLINT(google-build-using-namespace): the file is all extern "C".

void TVMDLManagedTensorCallDeleter(DLManagedTensor* managed) {
  if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
}

int TVMDeviceAllocDataSpace(DLDevice device, size_t bytes, size_t alignment,
                            DLDataType /*type_hint*/, void** out) {
  return CatchAsStatus([&] {
    if (alignment > kAlignment)
      Throw(kValueError, "memory can be aligned to ", kAlignment, " bytes, not ", alignment);
    *NonNull(out, "the result") = DeviceAPI::Get(device).Allocate(device, bytes);
  });
}

int TVMDeviceAllocDataSpaceWithScope(DLDevice device, int ndim, const int64_t* shape,
                                     DLDataType dtype, const char* scope, void** out) {
  return CatchAsStatus([&] {
    if (scope != nullptr && *scope != '\0' && std::string_view(scope) != "global")
      Throw(kNotImplementedError, "the memory scope ", Quote(scope), " is unsupported");
    const size_t bytes = ByteSize({shape, static_cast<size_t>(ndim)}, FromClassic(dtype));
    *NonNull(out, "the result") = DeviceAPI::Get(device).Allocate(device, bytes);
  });
}

int TVMDeviceFreeDataSpace(DLDevice device, void* data) {
  return CatchAsStatus([&] { DeviceAPI::Get(device).Free(device, data); });
}

int TVMDeviceCopyDataFromTo(DLTensor* from, DLTensor* to, TVMStreamHandle stream) {
  return TVMArrayCopyFromTo(from, to, stream);
}

int TVMSynchronize(int device_type, int device_id, TVMStreamHandle /*stream*/) {
  return CatchAsStatus([&] { MakeDevice(device_type, device_id); });
}

int TVMStreamCreate(int device_type, int device_id, TVMStreamHandle* out) {
  *out = nullptr;
  return TVMSynchronize(device_type, device_id, nullptr);
}

int TVMStreamFree(int device_type, int device_id, TVMStreamHandle stream) {
  return TVMSynchronize(device_type, device_id, stream);
}

int TVMSetStream(int device_type, int device_id, TVMStreamHandle stream) {
  return TVMSynchronize(device_type, device_id, stream);
}

int TVMStreamStreamSynchronize(int device_type, int device_id, TVMStreamHandle from,
                               TVMStreamHandle /*to*/) {
  return TVMSynchronize(device_type, device_id, from);
}

#include "ferrule/device/device_api.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "core/permanent.h"
#include "device/registered_devices.h"
#include "ferrule/device/tensor_layout.h"

namespace ferrule {
namespace {

class CpuAPI final : public DeviceAPI {
 public:
  void* Allocate(Device /*device*/, size_t bytes) override {
    // Huge pages make filling a large block several times faster.
    constexpr size_t kHugePage = size_t{2} << 20;
    const bool huge = bytes >= kHugePage;
    void* data = nullptr;
    if (posix_memalign(&data, huge ? kHugePage : kAlignment, std::max<size_t>(bytes, 1)) != 0) {
      Throw(kMemoryError, "cannot allocate ", bytes, " bytes");
    }
    if (huge) madvise(data, bytes - bytes % kHugePage, MADV_HUGEPAGE);
    return data;
  }

  void Free(Device /*device*/, void* data) noexcept override { std::free(data); }

  void Copy(const DLTensor& from, const DLTensor& to, size_t bytes) override {
    std::memmove(DataOf(to), DataOf(from), bytes);
  }
};

[[noreturn]] void ThrowUnsupported(int device_type) {
  Throw(kNotImplementedError, "the ", DeviceName(device_type), " device is unsupported");
}

// DLDeviceType cannot represent every number that callers put there.
int TypeOf(Device device) { return std::bit_cast<std::array<int, 2>>(device)[0]; }

}  // namespace

DeviceAPI& DeviceAPI::Get(Device device) {
  static DeviceAPI& cpu = MakePermanent<CpuAPI>();
  const int type = TypeOf(device);
  DeviceAPI* api =
      static_cast<size_t>(type) < registered_apis.size() ? registered_apis[type].load() : nullptr;
  if (api == nullptr && type != kDLCPU) ThrowUnsupported(type);
  return api != nullptr ? *api : cpu;
}

void DeviceAPI::Register(int device_type, DeviceAPI* api) {
  if (device_type == kDLCPU) return registered_apis[kDLCPU].store(api);
  if (device_type < kDLCPU || static_cast<size_t>(device_type) >= registered_apis.size()) {
    Throw(kValueError, "a device type must be from 1 to ", registered_apis.size() - 1, ", not ",
          device_type);
  }
  DeviceAPI* none = nullptr;
  if (!registered_apis[device_type].compare_exchange_strong(none, api) && none != api) {
    Throw(kValueError, "the ", DeviceName(device_type), " device is already registered");
  }
}

std::string DeviceName(int device_type) {
  switch (device_type) {
    case kDLCPU:
      return "CPU";
    case kDLCUDA:
      return "CUDA";
    case kDLCUDAHost:
      return "CUDA host";
    case kDLOpenCL:
      return "OpenCL";
    case kDLVulkan:
      return "Vulkan";
    case kDLMetal:
      return "Metal";
    case kDLROCM:
      return "ROCm";
    default:
      return StrCat("type ", device_type);
  }
}

Device MakeDevice(int device_type, int device_id) {
  const auto device = std::bit_cast<Device>(std::array{device_type, device_id});
  DeviceAPI::Get(device);
  return device;
}

}  // namespace ferrule

#ifndef FERRULE_DEVICE_DEVICE_API_H_
#define FERRULE_DEVICE_DEVICE_API_H_

#include <cstddef>
#include <string>

#include "ferrule/core/data_type.h"

namespace ferrule {

// What generated code assumes of every buffer. TVM 0.9 needs all of it, and later ones 64.
inline constexpr size_t kAlignment = 128;

// Memory on one kind of device. The CPU is built in.
class FERRULE_API DeviceAPI {
 public:
  // The interface for `device`, or an error saying that it is unsupported.
  static DeviceAPI& Get(Device device);
  // Adds a device type. `api` must outlive every allocation made through it. For the CPU it
  // supplies all later tensors and workspaces, and null restores the built-in one.
  static void Register(int device_type, DeviceAPI* api);

  virtual ~DeviceAPI() = default;

  // Uninitialised memory aligned to kAlignment. Throws on failure.
  virtual void* Allocate(Device device, size_t bytes) = 0;
  virtual void Free(Device device, void* data) noexcept = 0;
  // Between compact tensors of `bytes` each; one of them may be on the CPU.
  virtual void Copy(const DLTensor& from, const DLTensor& to, size_t bytes) = 0;
};

// "CPU", "OpenCL" and so on.
FERRULE_API std::string DeviceName(int device_type);

// A device from numbers that nothing has checked.
FERRULE_API Device MakeDevice(int device_type, int device_id);

}  // namespace ferrule

#endif  // FERRULE_DEVICE_DEVICE_API_H_

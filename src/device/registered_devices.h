#ifndef FERRULE_DEVICE_REGISTERED_DEVICES_H_
#define FERRULE_DEVICE_REGISTERED_DEVICES_H_

#include <array>
#include <atomic>

#include "ferrule/device/device_api.h"

namespace ferrule {

// By device type. The CPU's entry is null unless the host has replaced the built-in interface.
inline constinit std::array<std::atomic<DeviceAPI*>, 64> registered_apis{};

inline bool HostSuppliesCpuMemory() {
  return registered_apis[kDLCPU].load(std::memory_order_relaxed) != nullptr;
}

}  // namespace ferrule

#endif  // FERRULE_DEVICE_REGISTERED_DEVICES_H_

#ifndef FERRULE_DEVICE_CPU_COUNT_H_
#define FERRULE_DEVICE_CPU_COUNT_H_

#include <optional>
#include <string>

namespace ferrule {

// The tightest CPU quota over the process's cgroup and its ancestors, version 1 or 2, rounded up.
// `root` is put in front of every path.
std::optional<int> CgroupCpuQuota(const std::string& root = "");

// TVM_NUM_THREADS if it is set, and otherwise the CPUs that affinity and quota allow.
int DefaultThreadCount();

}  // namespace ferrule

#endif  // FERRULE_DEVICE_CPU_COUNT_H_

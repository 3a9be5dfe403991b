#include "device/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/parse_number.h"
#include "ferrule/core/error.h"
#include "ferrule/device/thread_pool.h"

namespace ferrule {
namespace {

bool ListsCpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

// The process's group in the unified hierarchy, or in version 1's CPU hierarchy.
std::optional<std::string> GroupOfProcess(const std::string& root, bool unified) {
  std::ifstream file(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (getline(file, id, ':') && getline(file, controllers, ':') && getline(file, group)) {
    if (unified ? controllers.empty() : ListsCpu(controllers)) return group;
  }
  return std::nullopt;
}

std::optional<int> QuotaIn(const std::string& folder, bool unified) {
  int64_t quota = 0;
  int64_t period = 0;
  if (unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, kMaxThreads));
}

// mountinfo writes a space, a tab, a line feed or a backslash in octal, as \040.
std::string Unescape(std::string path) {
  for (size_t at = path.find('\\'); at != std::string::npos; at = path.find('\\', at + 1))
    path.replace(at, 4, 1,
                 static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
  return path;
}

int AffinityCount() {
  std::array<cpu_set_t, 8> mask{};
  if (sched_getaffinity(0, sizeof(mask), mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof(mask), mask.data());
}

}  // namespace

std::optional<int> CgroupCpuQuota(const std::string& root) {
  std::optional<int> tightest;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string line; getline(mounts, line);) {
    const size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string skipped;
    std::string mounted_group;
    std::string mount_point;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> mounted_group >> mount_point;
    std::istringstream(line.substr(separator)) >> skipped >> type >> skipped >> options;
    const bool unified = type == "cgroup2";
    if (!unified && !ListsCpu(options)) continue;

    // A container's mount may begin part of the way down to its group.
    std::string group = GroupOfProcess(root, unified).value_or("");
    mounted_group = Unescape(mounted_group);
    if (mounted_group != "/") {
      group = StrCat(group, "/").starts_with(StrCat(mounted_group, "/"))
                  ? group.substr(mounted_group.size())
                  : "";
    }
    if ((group + "/").starts_with("/../")) continue;  // The group lies outside this namespace.
    for (;; group.resize(group.rfind('/'))) {
      if (const auto quota = QuotaIn(StrCat(root, Unescape(mount_point), group), unified)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
      if (group.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

int DefaultThreadCount() {
  const char* setting = std::getenv("TVM_NUM_THREADS");
  if (setting != nullptr && *setting != '\0') {
    const int count = ParseNumber<int>(setting).value_or(-1);
    if (count < 0 || count > kMaxThreads) {
      Throw(kValueError, "TVM_NUM_THREADS must be a whole number from 0 to ", kMaxThreads, ", not ",
            Quote(setting));
    }
    if (count > 0) return count;
  }
  return std::min(AffinityCount(), CgroupCpuQuota().value_or(kMaxThreads));
}

}  // namespace ferrule

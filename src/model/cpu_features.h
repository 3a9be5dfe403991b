#ifndef FERRULE_MODEL_CPU_FEATURES_H_
#define FERRULE_MODEL_CPU_FEATURES_H_

#include <cstdint>
#include <span>
#include <string>

namespace ferrule {

// The name that packages store for a feature of the ELF `machine`. `name` may be in either case,
// and spelt as GCC, LLVM or /proc/cpuinfo would.
std::string CpuFeatureName(std::string_view name, uint16_t machine);

// Throws, naming those that this machine lacks.
void RequireCpuFeatures(std::span<const std::string> names);

}  // namespace ferrule

#endif  // FERRULE_MODEL_CPU_FEATURES_H_

#include "model/cpu_features.h"

#include <sys/auxv.h>

#include <algorithm>
#include <vector>

#include "core/strings.h"
#include "host/elf_file.h"

#if defined(__x86_64__)
#include <cpuid.h>

#include <array>
#endif

namespace ferrule {
namespace {

// On x86 a word is one of the five from CPUID, and on Arm AT_HWCAP or AT_HWCAP2.
struct Feature {
  uint16_t machine;
  std::string_view name;
  std::string_view alias;
  uint8_t word;
  uint8_t bit;
  uint32_t saved_state = 0;  // The registers that the kernel has to support, as bits of XCR0.
};

constexpr uint32_t kAvx = 0x6;
constexpr uint32_t kAvx512 = 0xE6;
constexpr uint32_t kAmx = 0x60000;
constexpr Feature kFeatures[] = {
    {EM_X86_64, "sse3", "pni", 0, 0},
    {EM_X86_64, "ssse3", "", 0, 9},
    {EM_X86_64, "sse4.1", "", 0, 19},
    {EM_X86_64, "sse4.2", "", 0, 20},
    {EM_X86_64, "popcnt", "", 0, 23},
    {EM_X86_64, "avx", "", 0, 28, kAvx},
    {EM_X86_64, "fma", "", 0, 12, kAvx},
    {EM_X86_64, "f16c", "", 0, 29, kAvx},
    {EM_X86_64, "bmi", "bmi1", 1, 3},
    {EM_X86_64, "bmi2", "", 1, 8},
    {EM_X86_64, "avx2", "", 1, 5, kAvx},
    {EM_X86_64, "avxvnni", "", 4, 4, kAvx},
    {EM_X86_64, "avx512f", "", 1, 16, kAvx512},
    {EM_X86_64, "avx512dq", "", 1, 17, kAvx512},
    {EM_X86_64, "avx512cd", "", 1, 28, kAvx512},
    {EM_X86_64, "avx512bw", "", 1, 30, kAvx512},
    {EM_X86_64, "avx512vl", "", 1, 31, kAvx512},
    {EM_X86_64, "avx512er", "", 1, 27, kAvx512},
    {EM_X86_64, "avx512vbmi", "", 2, 1, kAvx512},
    {EM_X86_64, "avx512vnni", "", 2, 11, kAvx512},
    {EM_X86_64, "avx512bf16", "", 4, 5, kAvx512},
    {EM_X86_64, "avx512fp16", "", 3, 23, kAvx512},
    {EM_X86_64, "amx-bf16", "", 3, 22, kAmx},
    {EM_X86_64, "amx-int8", "", 3, 25, kAmx},
    {EM_AARCH64, "neon", "asimd", 0, 1},
    {EM_AARCH64, "lse", "atomics", 0, 8},
    {EM_AARCH64, "fullfp16", "asimdhp", 0, 10},
    {EM_AARCH64, "dotprod", "asimddp", 0, 20},
    {EM_AARCH64, "sve", "", 0, 22},
    {EM_AARCH64, "sve2", "", 1, 1},
    {EM_AARCH64, "i8mm", "", 1, 13},
    {EM_AARCH64, "bf16", "", 1, 14},
    {EM_AARCH64, "sme", "", 1, 23},
};

#if defined(__x86_64__)
[[gnu::target("xsave")]] bool IsPresent(const Feature& feature) {
  std::array<unsigned, 5> words{};
  unsigned unused = 0;
  __get_cpuid(1, &unused, &unused, words.data(), &unused);
  __get_cpuid_count(7, 0, &unused, &words[1], &words[2], &words[3]);
  __get_cpuid_count(7, 1, &words[4], &unused, &unused, &unused);
  const bool saves_state = (words[0] >> 27 & 1) != 0;
  const uint64_t saved = saves_state ? __builtin_ia32_xgetbv(0) : 0;
  return (words[feature.word] >> feature.bit & 1) != 0 && (feature.saved_state & ~saved) == 0;
}
#else
bool IsPresent(const Feature& feature) {
  return (getauxval(feature.word == 0 ? AT_HWCAP : AT_HWCAP2) >> feature.bit & 1) != 0;
}
#endif

const Feature* Find(std::string_view name, uint16_t machine) {
  const auto bare = [](std::string_view spelling) {
    std::string text(Trim(spelling));
    std::erase_if(text, [](char c) { return c == '+' || c == '_' || c == '.'; });
    std::erase_if(
        text, [first = true](char c) mutable { return !std::exchange(first, false) && c == '-'; });
    return text;
  };
  const std::string wanted = bare(name);
  const Feature* found = std::ranges::find_if(kFeatures, [&](const Feature& feature) {
    return feature.machine == machine && !wanted.empty() &&
           (EqualsIgnoringCase(wanted, bare(feature.name)) ||
            EqualsIgnoringCase(wanted, feature.alias));
  });
  return found != std::end(kFeatures) ? found : nullptr;
}

}  // namespace

std::string CpuFeatureName(std::string_view name, uint16_t machine) {
  if (const Feature* feature = Find(name, machine)) return std::string(feature->name);
  std::vector<std::string_view> known;
  for (const Feature& feature : kFeatures) {
    if (feature.machine == machine) known.push_back(feature.name);
  }
  Throw(kValueError, Quote(name), " is not a CPU feature of ", ElfFile::MachineName(machine),
        "; those are ", Join(known, std::identity()));
}

void RequireCpuFeatures(std::span<const std::string> names) {
  std::vector<std::string_view> missing;
  for (const std::string& name : names) {
    const Feature* feature = Find(name, ElfFile::HostMachine());
    if (feature == nullptr || !IsPresent(*feature)) missing.push_back(name);
  }
  if (missing.empty()) return;
  Throw(kNotImplementedError, "the code needs CPU features that this ",
        ElfFile::MachineName(ElfFile::HostMachine()), " machine lacks: ", Join(missing, Quote));
}

}  // namespace ferrule

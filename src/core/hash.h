#ifndef FERRULE_CORE_HASH_H_
#define FERRULE_CORE_HASH_H_

#include <cstdint>
#include <cstring>
#include <string_view>

namespace ferrule {

inline uint64_t MixHash(uint64_t hash, uint64_t word) {
  const __uint128_t product = static_cast<__uint128_t>(hash ^ word) * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// std::hash is an out-of-line call that costs as much as the rest of a lookup.
inline uint64_t HashName(std::string_view name) {
  uint64_t hash = name.size();
  uint64_t word = 0;
  if (name.size() < sizeof(word)) {
    for (const char c : name) word = word << 8 | static_cast<unsigned char>(c);
  } else {
    const size_t last = name.size() - sizeof(word);
    for (size_t at = 0; at < last; at += sizeof(word)) {
      std::memcpy(&word, name.data() + at, sizeof(word));
      hash = MixHash(hash, word);
    }
    std::memcpy(&word, name.data() + last, sizeof(word));
  }
  return MixHash(hash, word);
}

}  // namespace ferrule

#endif  // FERRULE_CORE_HASH_H_

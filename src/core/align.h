#ifndef FERRULE_CORE_ALIGN_H_
#define FERRULE_CORE_ALIGN_H_

#include <cstdint>
#include <cstring>

namespace ferrule {

inline int64_t AlignUp(int64_t offset, int64_t alignment) {
  if ((alignment & (alignment - 1)) == 0) return (offset + alignment - 1) & -alignment;
  return (offset + alignment - 1) / alignment * alignment;
}

// The caller has checked that the bytes are there.
template <typename T>
T LoadUnaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

}  // namespace ferrule

#endif  // FERRULE_CORE_ALIGN_H_

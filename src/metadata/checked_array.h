#ifndef FERRULE_METADATA_CHECKED_ARRAY_H_
#define FERRULE_METADATA_CHECKED_ARRAY_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "ferrule/core/error.h"

namespace ferrule {

// A pointer and a count from a C struct that nothing has checked.
template <typename Raw>
std::span<const Raw> CheckedArray(const Raw* data, int64_t count, std::string_view what) {
  constexpr int64_t kMaxEntries = 1 << 20;
  if (count < 0 || count > kMaxEntries)
    Throw(kValueError, "the metadata has ", count, " ", what, "; the limit is ", kMaxEntries);
  if (count > 0 && data == nullptr)
    Throw(kValueError, "the metadata's ", what, " are a null pointer");
  return {data, static_cast<size_t>(count)};
}

}  // namespace ferrule

#endif  // FERRULE_METADATA_CHECKED_ARRAY_H_

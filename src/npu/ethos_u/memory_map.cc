#include "npu/ethos_u/memory_map.h"

#include "ferrule/core/error.h"
#include "npu/ethos_u/payload.h"

namespace ferrule::ethos_u {

void MemoryMap::Check(int region, ByteRange range) const {
  if (region != kSharedRam && region >= std::ssize(sizes_))
    Throw(kValueError, "there is no region ", region);
  const int64_t size = region == kSharedRam ? shared_ram_bytes_ : sizes_[region];
  if (range.begin < 0 || range.end < range.begin || range.end > size) {
    Throw(kValueError, "bytes ", range.begin, " to ", range.end, " lie outside region ", region,
          ", which has ", size);
  }
}

MemoryMap::Copies::iterator MemoryMap::FirstEndingAfter(Copies& copies, int64_t offset) {
  const auto next = copies.upper_bound(offset);
  return next != copies.begin() && std::prev(next)->second.end > offset ? std::prev(next) : next;
}

void MemoryMap::Forget(int region, ByteRange range) {
  Copies& copies = copies_[region];
  for (auto it = FirstEndingAfter(copies, range.begin);
       it != copies.end() && it->first < range.end;) {
    const auto [begin, copy] = *it;
    it = copies.erase(it);
    if (begin < range.begin) copies.emplace(begin, Copy{range.begin, copy.shift, copy.id});
    if (copy.end > range.end) copies.emplace(range.end, copy);
  }
}

void MemoryMap::NoteRead(int region, ByteRange range) {
  if (region == kSharedRam) Throw(kNotImplementedError, "shared RAM can be read only as a table");
  Check(region, range);
  Copies& copies = copies_[region];
  for (auto it = FirstEndingAfter(copies, range.begin); it != copies.end() && it->first < range.end;
       ++it) {
    uses_[it->second.id].at_run_time = true;
  }
}

void MemoryMap::NoteWrite(int region, ByteRange range) {
  if (region == kConstants || region == kSharedRam)
    Throw(kValueError, "region ", region, " cannot be written to in this way");
  Check(region, range);
  Forget(region, range);
}

void MemoryMap::NoteCopy(size_t id, int from_region, int64_t from, int to_region, int64_t to,
                         int64_t size) {
  const bool is_constant = from_region == kConstants && from + size <= std::ssize(constants_);
  uses_.resize(id + 1);
  NoteRead(from_region, {from, from + size});
  if (to_region == kSharedRam && is_constant) {
    Check(to_region, {to, to + size});
    Forget(to_region, {to, to + size});
    uses_[id].as_constants = true;
  } else {
    NoteWrite(to_region, {to, to + size});
  }
  if (is_constant && size > 0) copies_[to_region].emplace(to, Copy{to + size, from - to, id});
}

std::string_view MemoryMap::Constants(int region, int64_t offset, int64_t size) {
  if (size == 0) return "";
  Check(region, {offset, offset + size});
  if (region == kConstants && offset + size <= std::ssize(constants_))
    return constants_.substr(offset, size);
  Copies& copies = copies_[region];
  const auto it = FirstEndingAfter(copies, offset);
  if (it == copies.end() || it->first > offset || it->second.end < offset + size) {
    Throw(kValueError, "the weights, scales or table at byte ", offset, " of region ", region,
          " are not constants");
  }
  uses_[it->second.id].as_constants = true;
  return constants_.substr(offset + it->second.shift, size);
}

}  // namespace ferrule::ethos_u

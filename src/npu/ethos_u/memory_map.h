#ifndef FERRULE_NPU_ETHOS_U_MEMORY_MAP_H_
#define FERRULE_NPU_ETHOS_U_MEMORY_MAP_H_

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "npu/ethos_u/feature_map.h"

namespace ferrule::ethos_u {

// The segments as the decoder sees them while it goes through a stream. It checks every access,
// and follows the copies that are made of constants, so that weights and tables which the NPU
// would fetch through a buffer can be decoded once, at load.
class MemoryMap {
 public:
  static constexpr int kSharedRam = 0x103;  // It holds tables, and exists only here.

  MemoryMap(std::vector<int64_t> sizes, int64_t shared_ram_bytes, std::string_view constants)
      : sizes_(std::move(sizes)), shared_ram_bytes_(shared_ram_bytes), constants_(constants) {}

  void NoteRead(int region, ByteRange range);
  void NoteWrite(int region, ByteRange range);
  // `id` counts the copies from 0.
  void NoteCopy(size_t id, int from_region, int64_t from, int to_region, int64_t to, int64_t size);

  // The constants that lie there; throws if those bytes are only known at run time.
  std::string_view Constants(int region, int64_t offset, int64_t size);

  // Does the copy serve only Constants, so that it need not run?
  bool IsNeedless(size_t id) const { return uses_[id].as_constants && !uses_[id].at_run_time; }

 private:
  struct Copy {
    int64_t end;
    int64_t shift;  // To the offset of the original.
    size_t id;
  };
  struct Uses {
    bool as_constants = false;
    bool at_run_time = false;
  };
  using Copies = std::map<int64_t, Copy>;  // By where they begin; they never overlap.

  void Check(int region, ByteRange range) const;
  void Forget(int region, ByteRange range);
  static Copies::iterator FirstEndingAfter(Copies& copies, int64_t offset);

  std::vector<int64_t> sizes_;
  int64_t shared_ram_bytes_;
  std::string_view constants_;
  std::map<int, Copies> copies_;
  std::vector<Uses> uses_;
};

}  // namespace ferrule::ethos_u

#endif  // FERRULE_NPU_ETHOS_U_MEMORY_MAP_H_

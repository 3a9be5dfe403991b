// A package's checksum: XXH3 of the XXH3s of its chunks, which can be hashed side by side.
#ifndef FERRULE_MODEL_CHECKSUM_H_
#define FERRULE_MODEL_CHECKSUM_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ferrule {

uint64_t ChecksumOf(std::string_view content);

// The same, for content that comes in parts.
class RunningChecksum {
 public:
  void Add(std::string_view part);
  uint64_t Finish();

 private:
  std::vector<uint64_t> hashes_;
  std::string pending_;
};

}  // namespace ferrule

#endif  // FERRULE_MODEL_CHECKSUM_H_

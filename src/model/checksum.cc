#include "model/checksum.h"

#include <atomic>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ferrule/device/thread_pool.h"

namespace ferrule {
namespace {

constexpr size_t kChunk = 2 << 20;

uint64_t Hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

uint64_t Combine(const std::vector<uint64_t>& hashes) {
  return Hash({reinterpret_cast<const char*>(hashes.data()), hashes.size() * sizeof(uint64_t)});
}

struct Job {
  static int Run(int /*task_id*/, TaskGroup* /*group*/, void* data) {
    Job& job = *static_cast<Job*>(data);
    for (size_t chunk = job.next++; chunk < job.hashes.size(); chunk = job.next++)
      job.hashes[chunk] = Hash(job.content.substr(chunk * kChunk, kChunk));
    return 0;
  }

  std::string_view content;
  std::vector<uint64_t> hashes;
  std::atomic<size_t> next = 0;
};

}  // namespace

uint64_t ChecksumOf(std::string_view content) {
  constexpr size_t kFewestForThreads = 4;
  Job job = {content, std::vector<uint64_t>((content.size() + kChunk - 1) / kChunk)};
  if (job.hashes.size() < kFewestForThreads) {
    Job::Run(0, nullptr, &job);
  } else {
    ParallelLaunch(&Job::Run, &job);
  }
  return Combine(job.hashes);
}

void RunningChecksum::Add(std::string_view part) {
  while (!part.empty()) {
    const std::string_view taken = part.substr(0, kChunk - pending_.size());
    part.remove_prefix(taken.size());
    if (taken.size() == kChunk) {
      hashes_.push_back(Hash(taken));
    } else if (pending_.append(taken).size() == kChunk) {
      hashes_.push_back(Hash(pending_));
      pending_.clear();
    }
  }
}

uint64_t RunningChecksum::Finish() {
  if (!pending_.empty()) hashes_.push_back(Hash(pending_));
  return Combine(hashes_);
}

}  // namespace ferrule

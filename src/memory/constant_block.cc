#include "memory/constant_block.h"

#include <algorithm>
#include <cstring>

#include "ferrule/device/thread_pool.h"
#include "module/mapped_memory.h"

namespace ferrule {
namespace {

// A thread holds a few megabytes of the source at a time, which has to stay a small part of its
// share.
constexpr size_t kSmallestShare = 20 << 20;

struct Job {
  static int Run(int task_id, TaskGroup* group, void* data) {
    const Job& job = *static_cast<Job*>(data);
    const size_t size = job.block.size();
    const size_t shares = std::min<size_t>(group->size, size / kSmallestShare);
    const auto share = static_cast<size_t>(task_id);
    if (share < shares) job.Fill(size * share / shares, size * (share + 1) / shares);
    return 0;
  }

  void Fill(size_t begin, size_t end) const {
    size_t written = begin;
    for (const Symbol* symbol : constants) {
      const size_t first = std::max<size_t>(symbol->offset, written);
      const size_t last = std::min<size_t>(symbol->offset + symbol->size, end);
      if (first >= last) continue;
      std::memset(block.data() + written, 0, first - written);
      CopyAndEvict(symbol->data.Slice(first - symbol->offset, last - first), block.data() + first);
      written = last;
    }
    std::memset(block.data() + written, 0, end - written);
  }

  std::span<Symbol* const> constants;
  std::span<char> block;
};

}  // namespace

// Most of the time goes to the system's clearing of new pages, which threads can share.
void FillConstantBlock(std::span<Symbol* const> constants, std::span<char> block) {
  Job job = {constants, block};
  block.size() < 2 * kSmallestShare ? job.Fill(0, block.size()) : ParallelLaunch(&Job::Run, &job);
}

}  // namespace ferrule

#include "memory/packing.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace ferrule {
namespace {

struct Event {
  int64_t time;
  bool starts;  // At one time, ends come first.
  uint32_t buffer;

  bool operator<(const Event& other) const {
    return std::tie(time, starts, buffer) < std::tie(other.time, other.starts, other.buffer);
  }
};

// Each item but the top one takes whole units.
int64_t BoundWithAlignment(const Packing& packing) {
  std::vector<int64_t> change(packing.sections() + 1);
  int64_t most_padding = 0;
  for (const Item& item : packing.items) {
    const int64_t padded = AlignUp(item.size, packing.unit);
    change[item.first] += padded;
    change[item.last] -= padded;
    most_padding = std::max(most_padding, padded - item.size);
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return std::max(packing.peak, *std::max_element(change.begin(), change.end()) - most_padding);
}

void Finish(Packing& packing) {
  std::sort(packing.items.begin(), packing.items.end(), [](const Item& a, const Item& b) {
    return std::tie(a.first, b.last, b.size, a.buffer) <
           std::tie(b.first, a.last, a.size, b.buffer);
  });
  for (const Item& item : packing.items) packing.unit = std::gcd(packing.unit, item.alignment);
  packing.peak = *std::max_element(packing.live_bytes.begin(), packing.live_bytes.end());
  packing.bound = BoundWithAlignment(packing);
}

}  // namespace

int64_t Packing::HeightOf(const Offsets& offsets) const {
  int64_t height = 0;
  for (size_t i = 0; i < items.size(); ++i) height = std::max(height, offsets[i] + items[i].size);
  return height;
}

std::vector<Packing> SplitIntoPackings(std::span<const LiveBuffer> buffers) {
  std::vector<Event> events;
  events.reserve(2 * buffers.size());
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].size == 0 || buffers[i].lower == buffers[i].upper) continue;
    events.push_back({buffers[i].lower, true, i});
    events.push_back({buffers[i].upper, false, i});
  }
  std::sort(events.begin(), events.end());

  std::vector<Packing> packings;
  std::vector<uint32_t> item_of(buffers.size());
  int64_t live = 0;
  bool growing = false;
  for (const Event& event : events) {
    const LiveBuffer& buffer = buffers[event.buffer];
    const auto size = static_cast<int64_t>(buffer.size);
    Packing& packing = live == 0 ? packings.emplace_back() : packings.back();
    if (event.starts) {
      item_of[event.buffer] = packing.items.size();
      packing.items.push_back(
          {packing.sections(), 0, size, static_cast<int64_t>(buffer.alignment), event.buffer});
      live += size;
    } else {
      if (growing) packing.live_bytes.push_back(live);
      packing.items[item_of[event.buffer]].last = packing.sections();
      live -= size;
      if (live == 0) Finish(packing);
    }
    growing = event.starts;
  }
  return packings;
}

}  // namespace ferrule

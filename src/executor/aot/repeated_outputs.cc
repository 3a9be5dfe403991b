#include "executor/aot/repeated_outputs.h"

#include <algorithm>

namespace ferrule {

RepeatedOutputs::RepeatedOutputs(const Ports& ports, bool is_from_tvm) : ports_(ports) {
  for (size_t a = 0; is_from_tvm && a < ports.size(); ++a) {
    for (size_t b = 0; b < ports.size(); ++b) {
      if (!AreTwins(a, b)) continue;
      suspects_.push_back(a);
      break;
    }
  }
}

bool RepeatedOutputs::AreTwins(size_t a, size_t b) const {
  return a != b && ports_[a].bytes != 0 && ports_[a].dtype == ports_[b].dtype &&
         ports_[a].shape == ports_[b].shape;
}

void RepeatedOutputs::Mark(const DLTensor* outputs, const std::vector<size_t>& indices,
                           uint8_t mark) const {
  for (const size_t i : indices) std::memset(outputs[i].data, mark, ports_[i].bytes);
}

void RepeatedOutputs::KeepMarked(const DLTensor* outputs, std::vector<size_t>& indices,
                                 uint8_t mark) const {
  std::erase_if(indices, [&](size_t i) {
    const auto* bytes = static_cast<const uint8_t*>(outputs[i].data);
    return std::any_of(bytes, bytes + ports_[i].bytes, [&](uint8_t byte) { return byte != mark; });
  });
}

void RepeatedOutputs::FindSources(const std::vector<size_t>& unwritten) {
  std::vector<std::pair<size_t, size_t>> copies;
  for (const size_t to : unwritten) {
    std::vector<size_t> sources;
    std::copy_if(suspects_.begin(), suspects_.end(), std::back_inserter(sources), [&](size_t from) {
      return AreTwins(from, to) && !std::binary_search(unwritten.begin(), unwritten.end(), from);
    });
    if (sources.size() != 1) {
      Throw(kRuntimeError, "the model never writes its output ", Quote(ports_[to].name),
            ", and which other output it repeats cannot be told; compile it with each value listed "
            "once");
    }
    copies.emplace_back(sources.front(), to);
  }
  copies_ = std::move(copies);
  suspects_.clear();
}

}  // namespace ferrule

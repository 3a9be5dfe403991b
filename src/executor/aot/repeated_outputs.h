#ifndef FERRULE_EXECUTOR_AOT_REPEATED_OUTPUTS_H_
#define FERRULE_EXECUTOR_AOT_REPEATED_OUTPUTS_H_

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "executor/program.h"

namespace ferrule {

// When a model lists one value as two outputs, TVM's AOT code writes only one of them, and nothing
// in the metadata says so. The first run finds such outputs by marking every output that has a
// twin in type and shape; later runs copy the twin over.
class RepeatedOutputs {
 public:
  RepeatedOutputs(const Ports& ports, bool is_from_tvm);

  template <typename Run>
  void RunAndComplete(const DLTensor* outputs, Run run) {
    if (suspects_.empty()) {
      run();
    } else {
      // A second mark tells an unwritten output from one whose value happens to be the first.
      std::vector<size_t> unwritten = suspects_;
      for (const uint8_t mark : {0xA5, 0x3C}) {
        if (unwritten.empty()) break;
        Mark(outputs, unwritten, mark);
        run();
        KeepMarked(outputs, unwritten, mark);
      }
      FindSources(unwritten);
    }
    for (const auto& [from, to] : copies_)
      std::memcpy(outputs[to].data, outputs[from].data, ports_[to].bytes);
  }

 private:
  bool AreTwins(size_t a, size_t b) const;
  void Mark(const DLTensor* outputs, const std::vector<size_t>& indices, uint8_t mark) const;
  void KeepMarked(const DLTensor* outputs, std::vector<size_t>& indices, uint8_t mark) const;
  void FindSources(const std::vector<size_t>& unwritten);

  const Ports& ports_;
  std::vector<size_t> suspects_;  // Emptied by the first complete run.
  std::vector<std::pair<size_t, size_t>> copies_;
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_AOT_REPEATED_OUTPUTS_H_

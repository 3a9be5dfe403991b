#ifndef FERRULE_TOOLING_OUTPUTS_H_
#define FERRULE_TOOLING_OUTPUTS_H_

#include <span>
#include <string>
#include <vector>

#include "ferrule/tooling/values.h"

namespace ferrule {

// Where results go, from one string for each: nothing to drop it, `-` to print it, `@path` to
// write it and `+path` to append it. A path ending in `.npy` gets arrays, and others raw bytes. A
// lone `@path.npz` takes all the results, and `NAME=` picks one, so that the rest can be left out.
class FERRULE_API OutputPlan {
 public:
  // Checks all that it can before there are results.
  OutputPlan(std::span<const std::string> texts, Slots slots, std::string flag = "output");

  // Returns the text to print. No file changes unless all of them can be written.
  std::string Deliver(std::span<const Any> results, size_t max_elements) const;

 private:
  struct Target {
    size_t position;
    size_t result;
    char mode;  // '-', '@' or '+'; 0 to drop.
    std::string path;
  };

  Target ParseTarget(std::string_view text, size_t position);
  void CheckCount(size_t results) const;
  std::string Context(const Target& target) const;
  void WriteArchive(std::span<const Any> results) const;

  Slots slots_;
  std::string flag_;
  std::vector<Target> targets_;
  bool by_name_ = false;
  bool is_archive_ = false;
};

}  // namespace ferrule

#endif  // FERRULE_TOOLING_OUTPUTS_H_

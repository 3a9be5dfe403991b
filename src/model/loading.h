#ifndef FERRULE_MODEL_LOADING_H_
#define FERRULE_MODEL_LOADING_H_

#include <functional>
#include <string>

#include "host/library.h"
#include "module/sparse_file.h"

namespace ferrule {

// What a load is for, which decides what becomes of the parts that cannot run on this machine.
class Loading {
 public:
  enum class Purpose : uint8_t {
    kRun,       // They are errors.
    kDescribe,  // They are read but not loaded, and the first is noted.
  };

  explicit Loading(Purpose purpose) : purpose_(purpose) {}

  // `cpu_features` are those that the code needs.
  ObjectPtr<Library> Open(const std::string& path, std::span<const std::string> cpu_features = {});
  ObjectPtr<Library> Open(const SparseFile& image, std::span<const std::string> cpu_features = {});

  // Runs `work`. When describing, returns false for a failure that means "not here", and passes
  // on one that means "broken".
  bool Attempt(const std::function<void()>& work);

  // Filled in only when describing.
  std::string obstacle;
  std::string architecture;
  bool has_unread_module = false;
  ObjectPtr<Library> last_library;  // Without its module tree.

 private:
  Purpose purpose_;
};

}  // namespace ferrule

#endif  // FERRULE_MODEL_LOADING_H_

#ifndef FERRULE_TOOLING_VALUE_FILES_H_
#define FERRULE_TOOLING_VALUE_FILES_H_

#include <map>
#include <string>
#include <vector>

#include "ferrule/tooling/npy.h"
#include "ferrule/tooling/tensor_text.h"

namespace ferrule {

// The files that one list of values reads, each with a cursor. `mode` is '@' to start from the
// beginning, '+' to go on, or '*' for all that is left.
class ValueFiles {
 public:
  // An archive always gives all its members, with their names.
  std::vector<NamedArray> ReadArrays(char mode, const std::string& path);
  NDArray ReadRaw(char mode, const std::string& path, const TensorType& type);

  // Throws if a file holds more than was read and nothing suggests that this was meant.
  void CheckLeftovers();

 private:
  struct Cursor {
    Bytes content;
    size_t offset = 0;
    size_t furthest = 0;
    bool raw = false;
    bool stepped = false;  // Read with '+' or '*', so its owner knows that it holds several.
  };

  Cursor& Open(char mode, const std::string& path);

  std::map<std::string, Cursor> cursors_;
};

}  // namespace ferrule

#endif  // FERRULE_TOOLING_VALUE_FILES_H_

#ifndef FERRULE_NPU_TRIX_TVN_FILE_H_
#define FERRULE_NPU_TRIX_TVN_FILE_H_

#include <cstdint>
#include <string_view>

#include "ferrule/module/module.h"

namespace ferrule {

// A model for Samsung's TRIX NPU, as far as its format is public: a version and four sections.
struct TvnFile {
  static bool Recognize(std::string_view content) {
    return content.size() >= 8 && content.substr(3, 5) == "UPNRS";
  }
  static TvnFile Parse(const Bytes& content);

  int version = 0;
  uint64_t extended_metadata_bytes = 0;
  uint64_t program_bytes = 0;
  Bytes weights;
};

// An `npu` module if the TRIX driver is there; otherwise one that describes the file and says what
// running it needs.
Module LoadTvnModel(const Bytes& content);

}  // namespace ferrule

#endif  // FERRULE_NPU_TRIX_TVN_FILE_H_

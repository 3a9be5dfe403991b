#ifndef FERRULE_MODEL_TAR_ARCHIVE_H_
#define FERRULE_MODEL_TAR_ARCHIVE_H_

#include <map>
#include <string>
#include <string_view>

#include "ferrule/core/string.h"

namespace ferrule {

bool IsTar(std::string_view content);

// The regular files in an uncompressed archive, where they lie. The names are only ever keys.
std::map<std::string, Bytes> ReadTar(const Bytes& content);

}  // namespace ferrule

#endif  // FERRULE_MODEL_TAR_ARCHIVE_H_

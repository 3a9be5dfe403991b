#ifndef FERRULE_MODULE_MAPPED_MEMORY_H_
#define FERRULE_MODULE_MAPPED_MEMORY_H_

#include <cstddef>

#include "ferrule/core/string.h"

namespace ferrule {

class File;

enum class Access : uint8_t {
  kReadOnly,
  kPrivateCopy,  // May be written, which leaves the file as it is.
};

// A mapping of the first `size` bytes of a file.
Bytes MapFile(int descriptor, size_t size, Access access);

// Copies `source`. Where it lies in an unwritten mapping of a file or library, the pages are
// handed back as they are copied, so that large weights are never resident twice.
void CopyAndEvict(const Bytes& source, void* destination);
void Evict(const Bytes& source);
void WriteAndEvict(const Bytes& source, const File& destination);

}  // namespace ferrule

#endif  // FERRULE_MODULE_MAPPED_MEMORY_H_

#ifndef FERRULE_MODULE_MAPPED_MEMORY_H_
#define FERRULE_MODULE_MAPPED_MEMORY_H_

#include <cstddef>

#include "ferrule/core/string.h"

namespace ferrule {

// A read-only mapping of the first `size` bytes of a file.
Bytes MapFile(int descriptor, size_t size);

// Copies `source`. Where it lies in a read-only mapping of a file or library, the pages are
// handed back as they are copied, so that large weights are never resident twice.
void CopyAndEvict(const Bytes& source, void* destination);

}  // namespace ferrule

#endif  // FERRULE_MODULE_MAPPED_MEMORY_H_

// libzip's functions, as FERRULE_ZIP(name). The system's library is opened when it is first needed,
// because it brings libcrypto, which would slow every command's start.
#ifndef FERRULE_TOOLING_LIBZIP_H_
#define FERRULE_TOOLING_LIBZIP_H_

#include <dlfcn.h>
#include <zip.h>

#include "ferrule/core/error.h"

#ifdef FERRULE_LIBZIP_SONAME
#define FERRULE_ZIP(name) reinterpret_cast<decltype(&(name))>(::ferrule::FindInLibzip(#name))

namespace ferrule {

inline void* FindInLibzip(const char* name) {
  static void* const library = dlopen(FERRULE_LIBZIP_SONAME, RTLD_LAZY | RTLD_LOCAL);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    Throw(kOSError, ".npz files need " FERRULE_LIBZIP_SONAME ", which cannot be loaded");
  return function;
}

}  // namespace ferrule
#else
#define FERRULE_ZIP(name) (&(name))
#endif

#endif  // FERRULE_TOOLING_LIBZIP_H_

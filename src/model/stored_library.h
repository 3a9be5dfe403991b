#ifndef FERRULE_MODEL_STORED_LIBRARY_H_
#define FERRULE_MODEL_STORED_LIBRARY_H_

#include "host/elf_file.h"
#include "host/library.h"

namespace ferrule {

// A library that is read but never loaded: its data is where it lies in the file, its functions
// refuse to run, and its `get_c_metadata` is answered from its bytes. `with_modules` says whether
// it shows its embedded module tree.
ObjectPtr<Library> MakeStoredLibrary(const ElfFile& elf, bool with_modules);

}  // namespace ferrule

#endif  // FERRULE_MODEL_STORED_LIBRARY_H_

#include "model/loading.h"

#include "model/cpu_features.h"
#include "model/stored_library.h"

namespace ferrule {

ObjectPtr<Library> Loading::Open(const std::string& path,
                                 std::span<const std::string> cpu_features) {
  ObjectPtr<Library> library;
  const auto load = [&] {
    RequireCpuFeatures(cpu_features);
    library = OpenSharedLibrary(path);
  };
  if (purpose_ == Purpose::kRun) {
    load();
  } else {
    const ElfFile elf(File::OpenRegular(path).Content());
    architecture = ElfFile::MachineName(elf.machine());
    last_library = MakeStoredLibrary(elf, false);
    if (!Attempt(load)) library = MakeStoredLibrary(elf, true);
  }
  library->cpu_features.assign(cpu_features.begin(), cpu_features.end());
  return library;
}

ObjectPtr<Library> Loading::Open(const SparseFile& image,
                                 std::span<const std::string> cpu_features) {
  const File file = image.ToMemory();
  return Open(file.ProcPath(), cpu_features);
}

bool Loading::Attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    const bool not_here =
        error.kind() == kNotImplementedError || (error.kind() == kOSError && !architecture.empty());
    if (purpose_ == Purpose::kRun || !not_here) throw;
    if (obstacle.empty()) obstacle = error.message();
    return false;
  }
}

}  // namespace ferrule

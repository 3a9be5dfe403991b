// reload_plugin PLUGIN MODEL KERNELS: loads, uses and unloads the plug-in a thousand times.
#include <dlfcn.h>
#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

namespace {

void Expect(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

ptrdiff_t CountIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

void* LoadAndUse(char** argv) {
  void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  Expect(plugin != nullptr, "the plug-in loads");
  const auto use = reinterpret_cast<int (*)(const char*, const char*)>(dlsym(plugin, "UseRuntime"));
  Expect(use(argv[2], argv[3]) == 42, "it works");
  return plugin;
}

void Cycle(char** argv, int times) {
  for (int i = 0; i < times; ++i) {
    // The thread outlives one use of the plug-in on it, and ends after the code is gone.
    void* plugin = nullptr;
    std::thread([&] {
      dlclose(LoadAndUse(argv));
      plugin = LoadAndUse(argv);
    }).join();
    dlclose(plugin);
    Expect(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == nullptr, "it is really unloaded");
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  Expect(argc == 4, "three arguments");
  Cycle(argv, 20);
  const size_t heap = mallinfo2().uordblks;
  const ptrdiff_t files = CountIn("/proc/self/fd");
  const ptrdiff_t threads = CountIn("/proc/self/task");
  Cycle(argv, 500);
  std::printf("the heap grew by %td bytes\n", static_cast<ptrdiff_t>(mallinfo2().uordblks - heap));
  Expect(mallinfo2().uordblks < heap + 16000, "under 16 bytes are lost in a load");
  Expect(CountIn("/proc/self/fd") == files, "no file stays open");
  Expect(CountIn("/proc/self/task") <= threads + 3, "threads do not pile up");
  LoadAndUse(argv);  // The process ends with the pool's threads alive.
}

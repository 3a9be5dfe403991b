#include <cstdio>

#include "commands.h"
#include "ferrule/device/thread_pool.h"
#include "module/file.h"

int main(int argc, char** argv) {
  using namespace ferrule;  // NOLINT(google-build-using-namespace)
  try {
    cli::Settings settings;
    const cli::Command command = cli::ParseCommandLine({argv + 1, argv + argc}, &settings);
    if (settings.threads) SetNumThreads(*settings.threads);
    const cli::ExitStatus status = command != nullptr ? command(settings) : cli::kSuccess;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      ThrowSystemError("cannot write to standard output");
    return status;
  } catch (...) {
    std::fprintf(stderr, "ferrule: error: %s\n", Error::FromCurrentException().what());
    return cli::kFailure;
  }
}

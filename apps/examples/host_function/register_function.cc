// Generated code calls a function of its host by name: host_function build/lib/calls_host.so
//
// generated/lib0.c is TVM 0.27's `c` target output for a function `count_to(n)`, whose loop does
// call_packed("host.report", i + 1).
#include <cstdio>

#include "ferrule/core.h"

FERRULE_REGISTER_GLOBAL("host.report").set_body([](int step) {
  std::printf("The kernel reports step %d\n", step);
});

int main(int argc, char** argv) try {
  ferrule::Module::LoadFromFile(argc > 1 ? argv[1] : "calls_host.so")
      .RequireFunction("count_to")(3);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

#ifndef FERRULE_HOST_HOST_SYMBOLS_H_
#define FERRULE_HOST_HOST_SYMBOLS_H_

#include <string_view>

namespace ferrule {

// A function that this runtime supplies to the libraries that it loads.
struct HostSymbol {
  const char* name;
  void* address;
  // A library that calls it may leave us pointers to its own code, and so is never unloaded.
  bool shares_code = false;
};

const HostSymbol* FindHostSymbol(std::string_view name);

}  // namespace ferrule

#endif  // FERRULE_HOST_HOST_SYMBOLS_H_

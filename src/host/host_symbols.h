#ifndef FERRULE_HOST_HOST_SYMBOLS_H_
#define FERRULE_HOST_HOST_SYMBOLS_H_

#include <span>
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

// The parts of tvm-ffi's C interface. They are not exported under these names, because the real
// library aborts if it is loaded after another that defines only some of them.
std::span<const HostSymbol> FfiCallSymbols();
std::span<const HostSymbol> FfiValueSymbols();
std::span<const HostSymbol> FfiTypeSymbols();

// A row for a function, or for a lambda with no captures.
template <typename Function>
HostSymbol Supply(const char* name, Function function, bool shares_code = false) {
  return {name, reinterpret_cast<void*>(+function), shares_code};
}

}  // namespace ferrule

#endif  // FERRULE_HOST_HOST_SYMBOLS_H_

#ifndef FERRULE_HOST_BINDING_STUB_H_
#define FERRULE_HOST_BINDING_STUB_H_

#include <span>
#include <string>

#include "host/host_symbols.h"

namespace ferrule {

// The bytes of a shared library with no code, which defines `symbols` at their addresses in this
// process and depends on the library at `path`. Opening it makes the dynamic linker bind that
// library to us, before its constructors run, although we are not in the global scope.
std::string MakeBindingStub(const std::string& path, std::span<const HostSymbol> symbols);

// The bytes of a shared library that defines nothing, and satisfies a dependency on `soname`.
std::string MakeStandIn(const std::string& soname);

}  // namespace ferrule

#endif  // FERRULE_HOST_BINDING_STUB_H_

// The process-wide table of named functions. Every method is safe under concurrent use, and
// lookups take no lock and allocate nothing.
#ifndef FERRULE_CORE_REGISTRY_H_
#define FERRULE_CORE_REGISTRY_H_

#include <string_view>

#include "ferrule/core/array.h"
#include "ferrule/core/function.h"

namespace ferrule {

class FERRULE_API Registry {
 public:
  // A name that is taken is an error unless `can_override`.
  static void Register(std::string_view name, PackedFunc function, bool can_override = false);

  // The function, or null. This is the fastest lookup, and the pointer stays valid for ever:
  // a function handed out here is kept even after it is overridden or removed.
  static const PackedFunc* Get(std::string_view name);

  // A handle to the function, or a null one. The function is freed once it has been overridden
  // or removed and its last handle is gone.
  static PackedFunc Find(std::string_view name);

  // As Find, but a miss is an error that suggests near names.
  static PackedFunc Require(std::string_view name);

  // Returns whether the name was registered.
  static bool Remove(std::string_view name);

  // In sorted order.
  static Array<String> ListNames();
};

namespace detail {

class FERRULE_API StaticRegistration {
 public:
  StaticRegistration(std::string_view name, std::string_view file) : name_(name), file_(file) {}

  bool set_body(PackedFunc function) const;
  bool set_body_typed(PackedFunc function) const { return set_body(std::move(function)); }

 private:
  std::string_view name_;
  std::string_view file_;
};

}  // namespace detail

#define FERRULE_JOIN_EXPANDED(a, b) a##b
#define FERRULE_JOIN(a, b) FERRULE_JOIN_EXPANDED(a, b)

// Registers a function when the program or library starts:
//   FERRULE_REGISTER_GLOBAL("demo.add").set_body([](int a, int b) { return a + b; });
// Start-up cannot report an error, so if two source files claim one name, calling it does.
#define FERRULE_REGISTER_GLOBAL(name)                                                   \
  [[maybe_unused]] static const bool FERRULE_JOIN(ferrule_registration_, __COUNTER__) = \
      ::ferrule::detail::StaticRegistration(name, __FILE__)

}  // namespace ferrule

#endif  // FERRULE_CORE_REGISTRY_H_

#include <cstdint>
#include <cstring>
#include <map>

#include "core/name_table.h"
#include "core/runtime_lock.h"
#include "ferrule/core/once.h"
#include "host/library.h"

namespace ferrule {
namespace {

struct Registration {
  void* address;
  bool ambiguous;
};

// Made on first use, because generated constructors may run before any of ours.
std::map<std::string, Registration, std::less<>>& Registrations() {
  static auto& registrations = *new std::map<std::string, Registration, std::less<>>;
  return registrations;
}

void* FindRegistered(std::string_view name) {
  const auto lock = LockRuntime();
  const auto found = Registrations().find(name);
  if (found == Registrations().end()) return nullptr;
  if (found->second.ambiguous) {
    Throw(kValueError, "two linked libraries define ", Quote(name),
          "; compile each with its own system-lib prefix");
  }
  return found->second.address;
}

bool IsDataName(std::string_view name) {
  return name.ends_with(kBlobSymbol) || name.ends_with(kContextSymbol);
}

class SystemLibrary final : public Library {
 public:
  explicit SystemLibrary(std::string_view prefix) : prefix_(prefix) {}

  Symbol Find(std::string_view name) const override {
    void* address = FindRegistered(StrCat(prefix_, name));
    if (!IsDataName(name)) {
      if (address == nullptr) address = FindRegistered(name);
      return {address, 0, address != nullptr};
    }
    // Data under another prefix belongs to another library, so there is no second try.
    uint64_t size = 0;
    if (address != nullptr && name == kBlobSymbol) std::memcpy(&size, address, sizeof(size));
    return {address, size + sizeof(size), false};
  }

  Array<String> FunctionNames() const override {
    Array<String> names;
    const auto lock = LockRuntime();
    for (const auto& [name, registration] : Registrations()) {
      if (name.starts_with(prefix_) && !IsDataName(name))
        names.push_back(name.substr(prefix_.size()));
    }
    return names;
  }

 private:
  std::string prefix_;
};

}  // namespace

void RegisterSystemSymbol(std::string_view name, void* address) {
  const auto lock = LockRuntime();
  Registration& known = Registrations().emplace(name, Registration{address, false}).first->second;
  known.ambiguous |= known.address != address;
}

Module Module::SystemLib(std::string_view prefix) {
  static auto& modules = *new NameTable<Once<Module>>;
  auto lock = LockRuntime();
  Once<Module>& module = modules.FindOrAdd(prefix).value;
  lock.unlock();
  return module.Get([&] { return LoadLibraryModule(make_object<SystemLibrary>(prefix)); });
}

}  // namespace ferrule

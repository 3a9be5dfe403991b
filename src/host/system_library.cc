#include <map>

#include "core/align.h"
#include "core/name_table.h"
#include "core/permanent.h"
#include "core/runtime_lock.h"
#include "ferrule/core/once.h"
#include "host/library.h"

namespace ferrule {
namespace {

struct Registration {
  void* address = nullptr;
  bool is_ffi = false;
  bool ambiguous = false;
};
using RegistrationMap = std::map<std::string, Registration, std::less<>>;

// Made on first use, because generated constructors may run before any of ours.
RegistrationMap& Registrations() {
  static auto& registrations = MakePermanent<RegistrationMap>();
  return registrations;
}

Registration FindRegistered(std::string_view name) {
  const auto lock = LockRuntime();
  const auto found = Registrations().find(name);
  if (found == Registrations().end()) return {};
  if (found->second.ambiguous) {
    Throw(kValueError, "two linked libraries define ", Quote(name), "; give each its own prefix");
  }
  return found->second;
}

bool IsBlobName(std::string_view name) {
  return name.ends_with(kClassicBlobSymbol) || name.ends_with(kCurrentBlobSymbol);
}

bool IsDataName(std::string_view name) {
  return IsBlobName(name) || name.ends_with(kClassicContextSymbol) ||
         name.ends_with(kCurrentContextSymbol);
}

class SystemLibrary final : public Library {
 public:
  explicit SystemLibrary(std::string_view prefix) : prefix_(prefix) {}

  Symbol Find(std::string_view name) const override {
    Registration found = FindRegistered(StrCat(prefix_, name));
    if (!IsDataName(name)) {
      if (found.address == nullptr) found = FindRegistered(name);
      return {found.address, 0, found.address != nullptr, found.is_ffi};
    }
    // Data under another prefix belongs to another library, so there is no second try.
    const bool is_sized = found.address != nullptr && IsBlobName(name);
    return {found.address,
            sizeof(uint64_t) + (is_sized ? LoadUnaligned<uint64_t>(found.address) : 0)};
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

void RegisterSystemSymbol(std::string_view prefix, std::string_view name, void* address) {
  const bool is_ffi = name.starts_with(kFfiPrefix) && !IsDataName(name);
  if (is_ffi) name.remove_prefix(kFfiPrefix.size());
  const std::string key = StrCat(name.starts_with(prefix) ? "" : prefix, name);
  const auto lock = LockRuntime();
  Registration& known = Registrations().emplace(key, Registration{address, is_ffi}).first->second;
  known.ambiguous |= known.address != address;
}

Module Module::SystemLib(std::string_view prefix) {
  static auto& modules = MakePermanent<NameTable<Once<Module>>>();
  auto lock = LockRuntime();
  Once<Module>& module = modules.FindOrAdd(prefix).value;
  lock.unlock();
  return module.Get([&] { return LoadLibraryModule(make_object<SystemLibrary>(prefix)); });
}

}  // namespace ferrule

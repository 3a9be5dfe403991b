#include "host/library.h"

namespace ferrule {
namespace {

// Is an exported function with this name meant to be called, or left there by the toolchain?
bool IsCallableName(std::string_view name) {
  if (name.starts_with("__")) {
    return name == kMainSymbol || name.starts_with("__init_") || name.starts_with("__tvm_ffi_");
  }
  return !name.empty() && !name.starts_with("_Z") && name != "_init" && name != "_fini";
}

}  // namespace

void SymbolTable::Add(std::string_view name, const Library::Symbol& symbol) {
  if (!symbol.is_function || IsCallableName(name)) symbols_.emplace(name, symbol);
}

Library::Symbol SymbolTable::Find(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found != symbols_.end() ? found->second : Library::Symbol();
}

Array<String> SymbolTable::FunctionNames() const {
  Array<String> names;
  for (const auto& [name, symbol] : symbols_) {
    if (symbol.is_function) names.push_back(name);
  }
  return names;
}

}  // namespace ferrule

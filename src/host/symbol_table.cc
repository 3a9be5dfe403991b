#include <algorithm>

#include "host/library.h"

namespace ferrule {
namespace {

// Is an exported function with this name meant to be called, or left there by the toolchain?
bool IsClassicName(std::string_view name) {
  if (name.starts_with("__")) return name == kMainSymbol || name.starts_with("__init_");
  return !name.empty() && !name.starts_with("_Z") && name != "_init" && name != "_fini";
}

}  // namespace

bool UsesFfi(const ElfFile& elf) {
  return std::ranges::any_of(elf.symbols(), [](const ElfFile::Symbol& symbol) {
    return symbol.name.starts_with(kFfiPrefix) || symbol.name.starts_with("TVMFFI");
  });
}

std::string_view StoredBlob(const ElfFile& elf) {
  for (const ElfFile::Symbol& symbol : elf.symbols()) {
    if (symbol.defined && (symbol.name == kClassicBlobSymbol || symbol.name == kCurrentBlobSymbol))
      return elf.BytesAt(symbol.address, symbol.size);
  }
  return {};
}

SymbolTable::SymbolTable(const ElfFile& elf) : is_ffi_(UsesFfi(elf)) {}

void SymbolTable::Add(std::string_view name, Library::Symbol symbol) {
  if (symbol.is_function && !(is_ffi_ ? name.starts_with(kFfiPrefix) : IsClassicName(name))) return;
  symbol.is_ffi = symbol.is_function && is_ffi_;
  symbols_.emplace(name.substr(symbol.is_ffi ? kFfiPrefix.size() : 0), symbol);
}

Library::Symbol SymbolTable::Find(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found != symbols_.end() ? found->second : Library::Symbol();
}

Array<String> SymbolTable::FunctionNames() const {
  Array<String> names;
  for (const auto& [name, symbol] : symbols_) {
    const bool describes_another = name.starts_with("_metadata_") || name.starts_with("_doc_");
    if (symbol.is_function && !describes_another) names.push_back(name);
  }
  return names;
}

}  // namespace ferrule

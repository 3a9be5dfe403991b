#include "executor/vm/code.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <set>

#include "core/align.h"
#include "ferrule/core/registry.h"
#include "host/ffi_function.h"
#include "host/library.h"
#include "module/sparse_file.h"

namespace ferrule::vm {
namespace {

constexpr std::array<std::string_view, 3> kRuntimePrefixes = {"vm.builtin.", "relax.run.",
                                                              "tvm.contrib."};

// Generated code looks a function up when it first needs it, so its names are sought in its data.
void AddRuntimeNames(std::string_view data, std::set<std::string_view>& names) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  for (const std::string_view prefix : kRuntimePrefixes) {
    std::string_view rest = data;
    while (const void* found = memmem(rest.data(), rest.size(), prefix.data(), prefix.size())) {
      rest.remove_prefix(static_cast<const char*>(found) - rest.data());
      const size_t length = std::ranges::find_if_not(rest, in_name) - rest.begin();
      if (rest.substr(length).starts_with('\0')) names.insert(rest.substr(0, length));
      rest.remove_prefix(length);
    }
  }
}

std::set<std::string_view> NamesCalledFromCode(const Array<Module>& imports) {
  std::set<std::string_view> names;
  for (const Module& imported : imports) {
    for (const Module& module : imported->Walk()) {
      const Library* library = LibraryOf(module);
      if (library == nullptr || library->file() == nullptr) continue;
      const ElfFile& elf = *library->file();
      for (const SparseFile::Piece& piece : SparseFile::Of(elf.content(), {StoredBlob(elf)}).pieces)
        AddRuntimeNames(piece.content, names);
    }
  }
  return names;
}

PackedFunc Find(std::string_view name, const Array<Module>& imports) {
  for (const Module& module : imports) {
    if (PackedFunc function = module.GetFunction(name, true)) return function;
  }
  return Registry::Find(name);
}

}  // namespace

Image::Image(Executable stored, const Bytes& home)
    : executable(std::move(stored)), constants(executable.constants) {
  std::vector<Symbol> symbols;
  BundleLayout layout;
  uint64_t& end = layout.sizes[static_cast<size_t>(Region::kConstants)];
  for (const auto& [index, tensor] : executable.tensors) {
    Symbol& symbol =
        symbols.emplace_back(Symbol{StrCat("constant", index), SymbolCategory::kConstant,
                                    tensor.dtype, tensor.shape, end, tensor.data.size()});
    symbol.data = tensor.data;
    end = AlignUp(end + std::max<uint64_t>(symbol.size, 1), kAlignment);
  }
  bundle = RuntimeBundle(std::move(symbols), layout);
  bundle.CollectConstants(home);
  const Symbol* symbol = bundle.symbols().data();
  for (auto& [index, tensor] : executable.tensors) {
    const NDArray view =
        bundle.constants().CreateView(tensor.shape, tensor.dtype, symbol++->offset);
    tensor.data = BytesOf(view);
    constants[index] = view;
  }
}

Code::Code(std::shared_ptr<const Image> linked, const Array<Module>& imports)
    : image(std::move(linked)) {
  std::set<std::string> missing;
  for (const Function& function : image->executable.functions) {
    PackedFunc& callee = callees.emplace_back();
    if (function.kind == Function::kBytecode) continue;
    const bool is_compiled = function.kind == Function::kCompiled;
    const std::string name = is_compiled ? "__vmtir__" + function.name : function.name;
    callee = Find(name, imports);
    if (!callee) {
      missing.insert(name);
      continue;
    }
    calls_out |= is_compiled ||
                 (FfiFunction::From(callee) == nullptr && !name.starts_with(kRuntimePrefixes[0]));
  }
  for (const std::string_view name : NamesCalledFromCode(imports)) {
    if (!Find(name, imports)) missing.emplace(name);
  }
  if (!missing.empty()) {
    Throw(kNotImplementedError,
          "the model calls functions that are neither in its library nor registered: ",
          Join(missing, Quote));
  }
  for (const Function& function : image->executable.functions) {
    routines.push_back(function.kind == Function::kBytecode
                           ? Routine::Of(image->executable, function, callees)
                           : Routine());
  }
}

}  // namespace ferrule::vm

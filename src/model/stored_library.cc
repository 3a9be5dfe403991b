#include "model/stored_library.h"

#include <algorithm>
#include <cstddef>

#include "ferrule/core/once.h"
#include "metadata/metadata_builder.h"

namespace ferrule {
namespace {

// Reads the metadata structs of an AOT library, whose pointers exist only as relocations.
class MetadataReader {
 public:
  explicit MetadataReader(const ElfFile& elf) : elf_(elf), pointers_(elf.InternalPointers()) {}

  // No symbol names the root struct, so it is known by its last field, the module's name.
  Metadata Read() const {
    for (const ElfFile::Symbol& symbol : elf_.symbols()) {
      constexpr std::string_view kEntrySuffix = "___tvm_main__";
      if (!symbol.name.ends_with(kEntrySuffix)) continue;
      const std::string name =
          std::string(symbol.name.substr(0, symbol.name.size() - kEntrySuffix.size())) + '\0';
      for (const auto& [field, target] : pointers_) {
        const uint64_t root = field - offsetof(TVMMetadata, mod_name);
        if (elf_.BytesFrom(target).starts_with(name) &&
            elf_.BytesFrom(root).size() >= sizeof(TVMMetadata) &&
            elf_.ValueAt<int64_t>(root) == TVM_METADATA_VERSION) {
          return ReadAt(root);
        }
      }
      break;
    }
    Throw(kNotImplementedError, "the metadata cannot be found without running the library");
  }

 private:
  uint64_t Follow(uint64_t field) const {
    const auto found = pointers_.find(field);
    if (found == pointers_.end())
      Throw(kValueError, "the library is corrupt: its metadata has a null pointer");
    return found->second;
  }

  // An array is a pointer at `field` and a count after it.
  template <typename Item, typename Visit>
  void ForEach(uint64_t field, Visit visit) const {
    const auto count = elf_.ValueAt<uint64_t>(field + sizeof(void*));
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t at = Follow(field) + i * sizeof(Item);
      visit(at, elf_.ValueAt<Item>(at));
    }
  }

  Metadata ReadAt(uint64_t root) const {
    MetadataBuilder builder(elf_.StringAt(Follow(root + offsetof(TVMMetadata, mod_name))));
    const auto read_tensors = [&](MetadataBuilder::Role role, size_t field) {
      ForEach<TVMTensorInfo>(root + field, [&](uint64_t at, const TVMTensorInfo& tensor) {
        if (static_cast<uint64_t>(tensor.num_shape) > kMaxRank)
          Throw(kValueError, "the metadata has a tensor of rank ", tensor.num_shape);
        std::vector<int64_t> shape;
        ForEach<int64_t>(at + offsetof(TVMTensorInfo, shape),
                         [&](uint64_t /*at*/, int64_t extent) { shape.push_back(extent); });
        builder.AddTensor(role, elf_.StringAt(Follow(at)), FromClassic(tensor.dtype), shape);
      });
    };
    read_tensors(MetadataBuilder::kInput, offsetof(TVMMetadata, inputs));
    read_tensors(MetadataBuilder::kOutput, offsetof(TVMMetadata, outputs));
    read_tensors(MetadataBuilder::kWorkspacePool, offsetof(TVMMetadata, workspace_pools));
    ForEach<TVMConstantInfo>(
        root + offsetof(TVMMetadata, constant_pools),
        [&](uint64_t at, const TVMConstantInfo& constant) {
          builder.AddConstant(
              elf_.StringAt(Follow(at)), constant.byte_offset,
              elf_.Share(Follow(at + offsetof(TVMConstantInfo, data_bytes)), constant.data_len));
        });
    return builder.Finish();
  }

  const ElfFile& elf_;
  std::map<uint64_t, uint64_t> pointers_;
};

class StoredLibrary final : public Library {
 public:
  StoredLibrary(ElfFile elf, bool with_modules) : elf_(std::move(elf)), symbols_(elf_) {
    for (const ElfFile::Symbol& symbol : elf_.symbols()) {
      const std::string_view bytes = elf_.BytesFrom(symbol.address);
      if (!symbol.defined || bytes.empty() || symbol.size > bytes.size() ||
          (!with_modules &&
           (symbol.name == kClassicBlobSymbol || symbol.name == kCurrentBlobSymbol)))
        continue;
      symbols_.Add(symbol.name, {const_cast<char*>(bytes.data()), symbol.size, symbol.is_function});
    }
  }

  bool is_loaded() const override { return false; }
  const ElfFile* file() const override { return &elf_; }
  Symbol Find(std::string_view name) const override { return symbols_.Find(name); }
  Array<String> FunctionNames() const override { return symbols_.FunctionNames(); }

  PackedFunc StandIn(std::string_view name) const override {
    if (name == "get_c_metadata") {
      return [self = GetRef<ObjectPtr<StoredLibrary>>(this)]() -> void* {
        return const_cast<TVMMetadata*>(
            self->metadata_.Get([&] { return MetadataReader(self->elf_).Read(); })->raw());
      };
    }
    return [](PackedArgs, Any*) { Throw(kNotImplementedError, "the library is not loaded"); };
  }

 private:
  ElfFile elf_;
  SymbolTable symbols_;
  Once<Metadata> metadata_;
};

}  // namespace

ObjectPtr<Library> MakeStoredLibrary(const ElfFile& elf, bool with_modules) {
  return make_object<StoredLibrary>(elf, with_modules);
}

}  // namespace ferrule

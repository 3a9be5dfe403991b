#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "executor/aot/aot_program.h"
#include "ferrule/metadata/metadata_module.h"
#include "ferrule/model/package.h"
#include "ferrule/module/binary_io.h"
#include "model/checksum.h"
#include "model/cpu_features.h"
#include "model/package_format.h"
#include "module/atomic_file.h"
#include "module/module_blob.h"

namespace ferrule {
namespace {

// Each module once, before all that it imports.
std::vector<Module> InImportOrder(const Module& root) {
  std::unordered_map<const ModuleNode*, size_t> importers;
  for (const Module& module : root->Walk()) {
    for (const Module& imported : module->imports()) ++importers[imported.get()];
  }
  std::vector<Module> order = {root};
  for (size_t i = 0; i < order.size(); ++i) {
    for (const Module& imported : order[i]->imports()) {
      if (--importers[imported.get()] == 0) order.push_back(imported);
    }
  }
  return order;
}

// The constants that an AOT library's metadata holds, as the pool that its code takes. Adds where
// they lie in the library's file to `holes`.
Bytes TakeConstantPool(Library& library, std::vector<std::string_view>& holes) {
  if (!library.Find("get_c_metadata").is_function) return {};
  const Module finder = CreateMetadataModule();
  finder.Import(MakeLibraryModule(GetRef<ObjectPtr<Library>>(&library)));
  const Metadata metadata = finder.GetFunction("get_metadata")();
  for (const ConstantInfo& constant : metadata->constant_pools()) {
    const Bytes record = library.Read(constant->raw()->data_bytes, constant->raw()->data_len);
    BinaryReader reader(record);
    holes.push_back(TensorRecord::Read(reader).data);
  }
  return library.constant_pool ? library.constant_pool : BytesOf(AotMemory(metadata).constants());
}

class Package {
 public:
  Package(const Module& root, const PackageOptions& options) : options_(options) {
    const std::vector<Module> modules = InImportOrder(root);
    std::unordered_map<const ModuleNode*, uint64_t> positions;
    for (const Module& module : modules) positions.emplace(module.get(), positions.size());
    ImportTree tree = {{0}, {}};
    index_ = WriteToString([&](dmlc::Stream* stream) {
      BinaryWriter writer(stream);
      writer.WriteVector(modules, [&](const Module& module) {
        for (const Module& other : module->imports())
          tree.children.push_back(positions.at(other.get()));
        writer.WriteString(module->type_key());
        writer.WriteVector(std::span(tree.children).subspan(tree.rows.back()));
        writer.WriteString(BodyOf(module));
        tree.rows.push_back(tree.children.size());
      });
    });
    tree.Check(modules.size());  // What could not be loaded is not written.
    if (!options.cpu_features.empty() && std::ranges::none_of(modules, LibraryOf))
      Throw(kValueError, "CPU features are given, but there is no native code to need them");
    header_ = {kPackageVersion, 0, index_.size()};
    header_.file_size = header_.blocks_start() + blocks_.size() + sizeof(uint64_t);
  }

  uint64_t size() const { return header_.file_size; }

  void Write(const std::function<void(std::string_view)>& sink) const {
    RunningChecksum checksum;
    uint64_t written = 0;
    const auto put = [&](std::string_view bytes) {
      checksum.Add(bytes);
      sink(bytes);
      written += bytes.size();
    };
    const auto pad_to = [&](uint64_t offset) { put(std::string(offset - written, '\0')); };
    put(kPackageMagic);
    put({reinterpret_cast<const char*>(&header_), sizeof(header_)});
    put(index_);
    pad_to(header_.blocks_start());
    for (const BlockTable::Block& block : blocks_.blocks()) {
      pad_to(header_.blocks_start() + block.offset);
      put(block.content);
    }
    const uint64_t sum = checksum.Finish();
    sink({reinterpret_cast<const char*>(&sum), sizeof(sum)});
  }

 private:
  std::string BodyOf(const Module& module) {
    const auto write = [&](dmlc::Stream* stream) {
      if (Library* library = LibraryOf(module)) return WriteLibrary(*library, stream);
      if ((module->GetPropertyMask() & ModuleProperty::kBinarySerializable) == 0) {
        const std::string reason = module->UnsupportedReason();
        Throw(kNotImplementedError, reason.empty() ? "it has no binary form" : reason);
      }
      module->SaveToBinary(stream);
    };
    return InContext([&] { return WriteToString(write, &blocks_); },
                     [&] { return "cannot save a module of kind " + Quote(module->type_key()); });
  }

  void WriteLibrary(Library& library, dmlc::Stream* stream) const {
    const ElfFile* elf = library.file();
    if (elf == nullptr) Throw(kNotImplementedError, "its code is linked into this program");
    std::set<std::string> features(library.cpu_features.begin(), library.cpu_features.end());
    for (const std::string& name : options_.cpu_features)
      features.insert(CpuFeatureName(name, elf->machine()));
    std::vector<std::string_view> holes = {StoredBlob(*elf)};
    const Bytes pool = TakeConstantPool(library, holes);

    BinaryWriter writer(stream);
    writer.WriteVector(features, [&](const std::string& name) { writer.WriteString(name); });
    SparseFile::Of(elf->content(), holes).Write(writer);
    writer.WriteBlock(pool);
  }

  const PackageOptions& options_;
  PackageHeader header_{};
  std::string index_;
  BlockTable blocks_;
};

}  // namespace

void SavePackage(const Module& root, const std::string& path, const PackageOptions& options) {
  const Package package(root, options);
  AtomicFile file(path);
  package.Write([&](std::string_view bytes) { file.Write(bytes); });
  file.Sync();
  file.Commit();
}

Bytes SavePackageToMemory(const Module& root, const PackageOptions& options) {
  const Package package(root, options);
  const NDArray memory = NDArray::Empty({static_cast<int64_t>(package.size())}, DataType::UInt(8));
  char* end = memory.data<char>();
  package.Write([&](std::string_view bytes) { end = std::ranges::copy(bytes, end).out; });
  return BytesOf(memory);
}

}  // namespace ferrule

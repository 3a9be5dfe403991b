#include "ferrule/core/registry.h"
#include "ferrule/module/binary_io.h"
#include "model/checksum.h"
#include "model/package_format.h"
#include "module/module_blob.h"

namespace ferrule {
namespace {

// What is listed in place of a module that cannot be read here.
class UnreadNode final : public ModuleNode {
 public:
  UnreadNode(std::string kind, std::string reason)
      : kind_(std::move(kind)), reason_(std::move(reason)) {}
  const char* type_key() const override { return kind_.c_str(); }
  int GetPropertyMask() const override { return 0; }
  std::string UnsupportedReason() const override { return reason_; }

 private:
  std::string kind_;
  std::string reason_;
};

struct Entry {
  std::string kind;
  std::vector<uint64_t> imports;
  Bytes body;
};

PackageHeader Verify(const Bytes& content) {
  BinaryReader reader(content);
  if (reader.ReadBytes(kPackageMagic.size()).view() != kPackageMagic)
    Throw(kValueError, "the file is not a Ferrule package, or its start is damaged");
  const auto header = reader.Read<PackageHeader>();
  if (header.version != kPackageVersion) {
    Throw(kValueError, "the package has version ", header.version,
          " but this release reads version ", kPackageVersion, "; it is newer, or damaged");
  }
  if (header.file_size != content.size()) {
    Throw(kValueError, "the package is truncated or damaged: it has ", content.size(),
          " bytes but should have ", header.file_size);
  }
  const size_t covered = content.size() - sizeof(uint64_t);
  if (ChecksumOf(content.view().substr(0, covered)) !=
      LoadUnaligned<uint64_t>(content.data() + covered))
    Throw(kValueError, "the package is damaged: its checksum does not match");
  if (header.index_size > covered || header.blocks_start() > covered)
    Throw(kValueError, "the package is corrupt: its index is longer than the file");
  return header;
}

ObjectPtr<Library> ReadLibrary(BinaryReader& reader, Loading& loading) {
  const std::vector<std::string> cpu_features = reader.ReadStrings();
  ObjectPtr<Library> library = loading.Open(SparseFile::Read(reader), cpu_features);
  if (Bytes pool = reader.ReadBlock(); !pool.empty()) library->constant_pool = std::move(pool);
  return library;
}

Module ReadEntry(const Entry& entry, const Bytes& blocks, Loading& loading) {
  BinaryReader reader(entry.body, Dialect::kPackage, blocks);
  Module module;
  const auto read = [&] {
    if (entry.kind == kLibraryKind) {
      module = MakeLibraryModule(ReadLibrary(reader, loading));
    } else if (entry.kind == kPlainCodeKind) {
      module = MakePlainCodeModule(ReadLibrary(reader, loading));
    } else {
      module = Module::LoadFromBinary(entry.kind, reader.stream());
    }
    InContext([&] { reader.ExpectEnd(); }, [&] { return "a module of kind " + Quote(entry.kind); });
  };
  if (loading.Attempt(read)) return module;
  loading.has_unread_module = true;
  return make_object<UnreadNode>(entry.kind, loading.obstacle);
}

}  // namespace

Module ReadPackage(const Bytes& content, Loading& loading) {
  const PackageHeader header = Verify(content);
  BinaryReader index(content.Slice(kPackageMagic.size() + sizeof(header), header.index_size));
  const Bytes blocks = content.Slice(header.blocks_start(),
                                     content.size() - sizeof(uint64_t) - header.blocks_start());
  const std::vector<Entry> entries = index.ReadVector([&] {
    return Entry{index.ReadString(), index.ReadVector<uint64_t>(), index.ReadSizedBytes()};
  });
  index.ExpectEnd();

  ImportTree tree = {{0}, {}};
  for (const Entry& entry : entries) {
    tree.children.insert(tree.children.end(), entry.imports.begin(), entry.imports.end());
    tree.rows.push_back(tree.children.size());
  }
  tree.Check(entries.size());

  // Imports come first, since a library's constructors may register the loaders of the others.
  std::vector<Module> modules(entries.size());
  for (size_t i = entries.size(); i-- > 0;) modules[i] = ReadEntry(entries[i], blocks, loading);
  return tree.Link(modules);
}

}  // namespace ferrule

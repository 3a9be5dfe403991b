#include "ferrule/metadata/metadata_module.h"

#include "ferrule/core/once.h"
#include "ferrule/core/registry.h"
#include "metadata/metadata_binary.h"

namespace ferrule {
namespace {

class MetadataModuleNode final : public ModuleNode {
 public:
  explicit MetadataModuleNode(Metadata given) : given_(std::move(given)) {}

  const char* type_key() const override { return "metadata_module"; }
  int GetPropertyMask() const override {
    return ModuleProperty::kBinarySerializable | ModuleProperty::kRunnable;
  }
  // TVM's binary form is empty: its structs live in the code that it imports.
  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    if (!writer.in_package()) return;
    writer.Write(given_.defined());
    if (given_) WriteMetadata(given_, writer);
  }

 protected:
  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&MetadataModuleNode::GetMetadata>("get_metadata")};
    return kTable;
  }

 private:
  Metadata GetMetadata() {
    return given_ ? given_ : found_.Get([this] { return FindMetadata(); });
  }

  Metadata FindMetadata() {
    constexpr std::string_view kSource = "get_c_metadata";
    PackedFunc source = GetFunction(kSource, true);
    if (!source) source = Registry::Find(kSource);
    if (!source)
      Throw(kKeyError, kSource, " is missing from both the module's imports and the registry");
    const Any result =
        InContext([&] { return source(); }, [&] { return StrCat(kSource, " failed"); });
    if (result.type_index() != TypeIndex::kPointer) {
      Throw(kTypeError, kSource, " must return a pointer but returned ", result.Describe());
    }
    if (result.As<void*>() == nullptr) Throw(kValueError, kSource, " returned a null pointer");
    // The function keeps its library, and so the structs, alive.
    return Metadata(static_cast<const TVMMetadata*>(result.As<void*>()), source);
  }

  const Metadata given_;
  Once<Metadata> found_;
};

}  // namespace

Module CreateMetadataModule(Metadata metadata) {
  return make_object<MetadataModuleNode>(std::move(metadata));
}

}  // namespace ferrule

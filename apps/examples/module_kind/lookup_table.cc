// A new kind of module with a binary form of its own: new_module_kind squares.frl
#include <cstdio>

#include "ferrule/ferrule.h"
#include "ferrule/module/binary_io.h"

namespace {

class TableNode final : public ferrule::ModuleNode {
 public:
  explicit TableNode(ferrule::Bytes entries) : entries_(std::move(entries)) {}

  const char* type_key() const override { return "lookup_table"; }
  int GetPropertyMask() const override {
    return ferrule::ModuleProperty::kRunnable | ferrule::ModuleProperty::kBinarySerializable;
  }
  // A block is used where the package is mapped, so processes share it.
  void SaveToBinary(dmlc::Stream* stream) override {
    ferrule::BinaryWriter(stream).WriteBlock(entries_);
  }

 protected:
  std::span<const ferrule::ModuleFunction> functions() const override {
    static constexpr ferrule::ModuleFunction kTable[] = {
        ferrule::Method<&TableNode::LookUp>("look_up")};
    return kTable;
  }

 private:
  uint8_t LookUp(size_t index) const {
    ferrule::CheckIndex(index, entries_.size());
    return entries_.data()[index];
  }

  ferrule::Bytes entries_;
};

}  // namespace

FERRULE_REGISTER_GLOBAL("runtime.module.loadbinary_lookup_table").set_body([](void* stream) {
  ferrule::BinaryReader reader(static_cast<dmlc::Stream*>(stream));
  return ferrule::Module(ferrule::make_object<TableNode>(reader.ReadBlock()));
});

int main(int argc, char** argv) try {
  const std::string path = argc > 1 ? argv[1] : "squares.frl";
  std::string squares;
  for (int i = 0; i < 16; ++i) squares.push_back(static_cast<char>(i * i));
  ferrule::SavePackage(ferrule::make_object<TableNode>(ferrule::Bytes(squares)), path);

  const ferrule::Module table = ferrule::Module::LoadFromFile(path);
  std::printf("The square of 12 is %d\n", table.RequireFunction("look_up")(12).As<int>());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

#include "executor/glow/glow_factory.h"

#include "core/align.h"
#include "executor/executor_module.h"
#include "executor/factory_module.h"
#include "host/library.h"
#include "module/builtin_loader.h"

namespace ferrule {
namespace {

GlowHeader::Entry ChooseEntry(const GlowHeader& header, std::string_view name) {
  if (name.empty() && header.entries.size() == 1) return header.entries.front();
  for (const GlowHeader::Entry& entry : header.entries) {
    if (entry.name == (name.empty() ? header.model_name : name)) return entry;
  }
  Throw(kKeyError,
        name.empty() ? "the bundle has several entries"
                     : "the bundle has no entry named " + Quote(name),
        "; choose with --entry or ModelOptions::entry from ",
        Join(header.entries, [](const GlowHeader::Entry& entry) { return Quote(entry.name); }));
}

class GlowFactoryNode final : public FactoryModuleNode {
 public:
  explicit GlowFactoryNode(GlowSource source, void* entry = nullptr, const void* config = nullptr)
      : FactoryModuleNode("default"),
        source_(std::move(source)),
        linked_entry_(entry),
        linked_config_(config) {}

  const char* type_key() const override { return kGlowKind; }

  void SaveToBinary(dmlc::Stream* stream) override {
    if (linked_entry_ != nullptr)
      Throw(kNotImplementedError, "its code is linked into this program");
    BinaryWriter writer(stream);
    writer.WriteString(source_.header);
    writer.WriteString(source_.entry);
    writer.WriteStrings(source_.output_names);
    writer.WriteBlock(source_.weights);
  }

 protected:
  ObjectPtr<Program> BuildProgram() override {
    const GlowHeader header = GlowHeader::Parse(source_.header);
    return MakeGlowProgram(source_, header,
                           linked_entry_ != nullptr ? LinkedCode(header) : ImportedCode(header));
  }
  Module CreateExecutorModule() override {
    return make_object<ExecutorModuleNode>("GlowExecutor", program());
  }

  std::span<const ModuleFunction> functions() const override {
    static constexpr ModuleFunction kTable[] = {
        Method<&GlowFactoryNode::GetMetadata>("get_metadata"),
        Method<&GlowFactoryNode::GetCMetadata>("get_c_metadata"),
    };
    return kTable;
  }

 private:
  GlowCode LinkedCode(const GlowHeader& header) const {
    // The caller has chosen the function; all of one bundle's entries return the same type.
    GlowCode found = {
        source_.entry.empty() ? header.entries.front() : ChooseEntry(header, source_.entry),
        linked_entry_};
    if (linked_config_ != nullptr) found.config = LoadUnaligned<GlowConfig>(linked_config_);
    return found;
  }

  GlowCode ImportedCode(const GlowHeader& header) const {
    GlowCode found = {ChooseEntry(header, source_.entry), nullptr, std::nullopt, code()};
    const Library* library = LibraryOf(code());
    const Library::Symbol entry =
        library != nullptr ? library->Find(found.entry.name) : Library::Symbol();
    if (!entry.is_function) {
      Throw(kValueError, "the header does not match the library, which has no function ",
            Quote(found.entry.name));
    }
    found.address = entry.address;
    const Library::Symbol config = library->Find(header.model_name + "_config");
    if (config.size >= sizeof(GlowConfig)) {
      found.config = LoadUnaligned<GlowConfig>(config.address);
      if (!library->is_loaded()) found.config->symbols = nullptr;
    }
    return found;
  }

  GlowSource source_;
  void* linked_entry_;
  const void* linked_config_;
};

}  // namespace

Module MakeGlowFactory(GlowSource source, const Module& code) {
  Module factory = make_object<GlowFactoryNode>(std::move(source));
  factory.Import(code);
  return factory;
}

Module MakeGlowFactory(GlowSource source, void* entry, const void* config) {
  if (entry == nullptr) Throw(kValueError, "the Glow entry function is null");
  return make_object<GlowFactoryNode>(std::move(source), entry, config);
}

void ListGlowLoader(const AddBuiltin& add) {
  AddLoader(add, kGlowKind, [](BinaryReader& reader) {
    return make_object<GlowFactoryNode>(GlowSource{reader.ReadSizedBytes(), reader.ReadString(),
                                                   reader.ReadStrings(), reader.ReadBlock()});
  });
}

}  // namespace ferrule

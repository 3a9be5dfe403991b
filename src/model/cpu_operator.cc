#include "model/cpu_operator.h"

#include "executor/program.h"
#include "ferrule/core/registry.h"
#include "metadata/metadata_binary.h"
#include "module/builtin_loader.h"

namespace ferrule {
namespace {

constexpr const char* kKind = "tflite_operator";

class CpuOperatorNode final : public ModuleNode {
 public:
  CpuOperatorNode(Metadata metadata, Bytes options)
      : metadata_(std::move(metadata)),
        options_(std::move(options)),
        name_(metadata_->mod_name().str()) {
    const auto listed = [](const TensorInfos& tensors) {
      return Array<TensorInfo>(tensors.begin(), tensors.end());
    };
    if (const PackedFunc prepare = Registry::Find("tflite.op." + name_)) {
      run_ = prepare(listed(metadata_->inputs()), listed(metadata_->outputs()), options_)
                 .As<PackedFunc>();
      run_->NameIfAnonymous(name_);
    }
  }

  const char* type_key() const override { return kKind; }
  int GetPropertyMask() const override {
    return ModuleProperty::kBinarySerializable | ModuleProperty::kRunnable;
  }
  Array<String> ListFunctions() override { return {"get_metadata", EntryName(name_)}; }
  std::string UnsupportedReason() const override {
    return run_ ? ""
                : StrCat("Vela left the operator ", Quote(name_),
                         " to the CPU, and nothing is registered as ", Quote("tflite.op." + name_));
  }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    WriteMetadata(metadata_, writer);
    writer.WriteString(options_);
  }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    if (name == "get_metadata") return [metadata = metadata_] { return metadata; };
    if (name != EntryName(name_)) return nullptr;
    return run_ ? run_ : PackedFunc([reason = UnsupportedReason()](PackedArgs, Any*) {
      Throw(kNotImplementedError, reason);
    });
  }

 private:
  Metadata metadata_;
  Bytes options_;
  std::string name_;
  PackedFunc run_;
};

}  // namespace

Module MakeCpuOperator(const Metadata& metadata, const Bytes& custom_options) {
  return make_object<CpuOperatorNode>(metadata, custom_options);
}

void ListCpuOperatorLoader(const AddBuiltin& add) {
  AddLoader(add, kKind, [](BinaryReader& reader) {
    const Metadata metadata = ReadMetadata(reader);
    return MakeCpuOperator(metadata, reader.ReadSizedBytes());
  });
}

}  // namespace ferrule

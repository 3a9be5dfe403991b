#include <map>

#include "ferrule/core/once.h"
#include "ferrule/module/module.h"
#include "ferrule/module/tensor_record.h"
#include "module/builtin_loader.h"
#include "module/stored_modules.h"

namespace ferrule {
namespace {

class ConstLoaderNode final : public ModuleNode {
 public:
  explicit ConstLoaderNode(BinaryReader& reader)
      : constants_(NamedTensors::Read(reader)),
        symbols_(reader.ReadStrings()),
        needs_(reader.ReadVector([&] { return reader.ReadStrings(); })) {
    if (symbols_.size() != needs_.size()) {
      Throw(kValueError, "found ", CountOf(needs_.size(), "list"), " of constants for ",
            CountOf(symbols_.size(), "symbol"));
    }
    std::map<std::string_view, const TensorRecord*> by_name;
    for (size_t i = 0; i < constants_.names.size(); ++i)
      by_name[constants_.names[i]] = &constants_.tensors[i];
    for (size_t i = 0; i < symbols_.size(); ++i) {
      for (const std::string& name : needs_[i]) {
        if (!by_name.contains(name))
          Throw(kValueError, Quote(symbols_[i]), " needs the missing constant ", Quote(name));
        clients_[symbols_[i]].constants.push_back(by_name[name]);
      }
    }
  }

  const char* type_key() const override { return "const_loader"; }
  int GetPropertyMask() const override {
    return ModuleProperty::kBinarySerializable | ModuleProperty::kRunnable;
  }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    constants_.Write(writer);
    writer.WriteStrings(symbols_);
    writer.WriteVector(needs_, [&](const auto& names) { writer.WriteStrings(names); });
  }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    if (const auto client = clients_.find(name); client != clients_.end()) {
      client->second.passed.Get([&] { return Initialize(name, client->second); });
    }
    return FindInImports(name);
  }

 private:
  // A function that wants constants before its first call.
  struct Client {
    std::vector<const TensorRecord*> constants;
    Once<Array<NDArray>> passed;
  };

  PackedFunc FindInImports(std::string_view name) const {
    for (const Module& module : imports()) {
      if (PackedFunc function = module.GetFunction(name)) return function;
    }
    return nullptr;
  }

  Array<NDArray> Initialize(std::string_view symbol, const Client& client) const {
    Array<NDArray> tensors;
    const PackedFunc initialize = FindInImports(StrCat("__init_", symbol));
    if (!initialize) return tensors;
    for (const TensorRecord* constant : client.constants) tensors.push_back(constant->ToArray());
    const Any status = initialize(tensors);
    if (!status.is_none() && status.As<int64_t>() != 0) {
      Throw(kRuntimeError, "__init_", symbol, " refused its constants with status ",
            status.As<int64_t>());
    }
    return tensors;
  }

  NamedTensors constants_;
  std::vector<std::string> symbols_;
  std::vector<std::vector<std::string>> needs_;  // The names of each symbol's constants.
  std::map<std::string_view, Client> clients_;
};

}  // namespace

void ListConstLoader(const AddBuiltin& add) {
  for (const char* type_key : {"const_loader", "metadata"}) {  // The second is TVM 0.8's name.
    AddLoader(add, type_key,
              [](BinaryReader& reader) { return make_object<ConstLoaderNode>(reader); });
  }
}

}  // namespace ferrule

#include <array>

#include "ferrule/device/device_api.h"
#include "ferrule/module/binary_io.h"
#include "ferrule/module/module.h"
#include "module/builtin_loader.h"
#include "module/stored_modules.h"

namespace ferrule {
namespace {

// A module whose code this runtime cannot execute. Calling a function says why.
class InertModuleNode : public ModuleNode {
 public:
  int GetPropertyMask() const final { return ModuleProperty::kBinarySerializable; }
  Array<String> ListFunctions() final { return {names_.begin(), names_.end()}; }

 protected:
  PackedFunc FindFunction(std::string_view name) final {
    for (const std::string& candidate : names_) {
      if (candidate != name) continue;
      return [message = StrCat("cannot call ", Quote(name), ": ", UnsupportedReason())](
                 PackedArgs, Any*) { Throw(kNotImplementedError, message); };
    }
    return nullptr;
  }

  std::vector<std::string> names_;
  Bytes code_;
};

class DeviceModuleNode final : public InertModuleNode {
 public:
  DeviceModuleNode(const char* type_key, int device_type, BinaryReader& reader)
      : type_key_(type_key), device_type_(device_type), format_(reader.ReadString()) {
    kernels_ = reader.ReadVector([&] {
      return Kernel{reader.ReadString(), reader.ReadString(), reader.ReadVector<DLDataType>(),
                    reader.ReadStrings()};
    });
    code_ = reader.ReadSizedBytes();
    for (const Kernel& kernel : kernels_) names_.push_back(kernel.key);
  }

  const char* type_key() const override { return type_key_; }

  std::string UnsupportedReason() const override {
    return StrCat("the ", DeviceName(device_type_), " device is unsupported");
  }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    writer.WriteString(format_);
    writer.WriteVector(kernels_, [&](const Kernel& kernel) {
      writer.WriteString(kernel.key);
      writer.WriteString(kernel.name);
      writer.WriteVector(kernel.argument_types);
      writer.WriteStrings(kernel.launch_tags);
    });
    writer.WriteString(code_);
  }

 private:
  struct Kernel {
    std::string key;
    std::string name;
    std::vector<DLDataType> argument_types;
    std::vector<std::string> launch_tags;
  };

  const char* type_key_;
  int device_type_;
  std::string format_;
  std::vector<Kernel> kernels_;
};

class StaticLibraryNode final : public InertModuleNode {
 public:
  explicit StaticLibraryNode(BinaryReader& reader) {
    code_ = reader.ReadSizedBytes();
    names_ = reader.ReadStrings();
  }

  const char* type_key() const override { return "static_library"; }
  std::string UnsupportedReason() const override {
    return "a static library must be linked before it can run";
  }

  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    writer.WriteString(code_);
    writer.WriteStrings(names_);
  }
};

class DeviceCodeNode final : public InertModuleNode {
 public:
  DeviceCodeNode(int32_t device_type, Bytes code) : device_type_(device_type) {
    code_ = std::move(code);
  }

  const char* type_key() const override { return "device_code"; }
  std::string UnsupportedReason() const override {
    return StrCat("the ", DeviceName(device_type_), " device is unsupported");
  }
  void SaveToBinary(dmlc::Stream* stream) override {
    BinaryWriter writer(stream);
    writer.Write(device_type_);
    writer.WriteString(code_);
  }

 private:
  int32_t device_type_;
};

}  // namespace

Module KeepDeviceCode(std::string_view kind, const Bytes& code) {
  for (const auto& [name, type] : {std::pair{"cuda", kDLCUDA},
                                   {"opencl", kDLOpenCL},
                                   {"vulkan", kDLVulkan},
                                   {"metal", kDLMetal},
                                   {"hip", kDLROCM}}) {
    if (kind == name) return make_object<DeviceCodeNode>(type, code);
  }
  return nullptr;
}

void ListInertModuleLoaders(const AddBuiltin& add) {
  AddLoader(add, "device_code", [](BinaryReader& reader) {
    const auto device_type = reader.Read<int32_t>();
    return make_object<DeviceCodeNode>(device_type, reader.ReadSizedBytes());
  });
  for (const auto& device : {std::pair{"cuda", kDLCUDA}, std::pair{"opencl", kDLOpenCL}}) {
    AddLoader(add, device.first, [device](BinaryReader& reader) {
      return make_object<DeviceModuleNode>(device.first, device.second, reader);
    });
  }
  AddLoader(add, "static_library",
            [](BinaryReader& reader) { return make_object<StaticLibraryNode>(reader); });
}

}  // namespace ferrule

#include <algorithm>
#include <cstring>

#include "executor/glow/glow_factory.h"
#include "executor/timed_calls.h"
#include "metadata/metadata_builder.h"

namespace ferrule {
namespace {

using Tensor = GlowHeader::Tensor;

template <typename Items>
std::string ListNames(const Items& items) {
  return Join(items, [](const auto& item) { return Quote(item.name); });
}

const Tensor* FindPlaceholder(const GlowHeader& header, std::string_view name) {
  const auto found = std::find_if(header.placeholders.begin(), header.placeholders.end(),
                                  [&](const Tensor& tensor) { return tensor.name == name; });
  return found != header.placeholders.end() ? &*found : nullptr;
}

// The files do not say which placeholders are outputs, and a wrong guess would hide a forgotten
// input. With two, Glow's order decides: the input comes first.
std::vector<const Tensor*> ChooseOutputs(const GlowHeader& header,
                                         const std::vector<std::string>& names) {
  if (names.empty() && header.placeholders.size() <= 2) return {&header.placeholders.back()};
  if (names.empty()) {
    Throw(kNotImplementedError,
          "a Glow bundle does not say which of its placeholders are outputs; name them with "
          "--output-names or ModelOptions::output_names, from ",
          ListNames(header.placeholders));
  }
  std::vector<const Tensor*> outputs;
  for (const std::string& name : names) {
    const Tensor* tensor = FindPlaceholder(header, name);
    if (tensor == nullptr)
      Throw(kKeyError, "the bundle has no placeholder named ", Quote(name), "; it has ",
            ListNames(header.placeholders));
    if (std::count(outputs.begin(), outputs.end(), tensor) != 0)
      Throw(kValueError, "the output ", Quote(name), " is named twice");
    outputs.push_back(tensor);
  }
  return outputs;
}

BundleLayout LayoutOf(const GlowHeader& header, const GlowCode& code) {
  if (!code.config) {
    if (header.layout) return *header.layout;
    Throw(kValueError, "the header defines no memory sizes, and the code has no ",
          header.model_name, "_config");
  }
  // The table in the code shows whether the header came from the same compilation.
  const GlowConfig& config = *code.config;
  size_t matched = 0;
  for (const GlowConfig::Entry& entry :
       std::span(config.symbols, config.symbols != nullptr ? config.symbol_count : 0)) {
    if (entry.is_mutable == 0) continue;
    const Tensor* tensor = FindPlaceholder(header, entry.name);
    if (tensor == nullptr || tensor->offset != entry.offset ||
        ByteSize(tensor->shape, tensor->dtype) / tensor->dtype.bytes() != entry.elements) {
      Throw(kValueError, "the header does not match the code: they disagree about ",
            Quote(entry.name));
    }
    ++matched;
  }
  if (config.symbols != nullptr && matched != header.placeholders.size()) {
    Throw(kValueError, "the header does not match the code, which has ",
          CountOf(matched, "placeholder"));
  }
  return {config.sizes, config.alignment};
}

class GlowProgram final : public Program {
 public:
  GlowProgram(const GlowSource& source, GlowHeader header, GlowCode code)
      : header_(std::move(header)),
        code_(std::move(code)),
        output_tensors_(ChooseOutputs(header_, source.output_names)) {
    std::vector<Symbol> symbols;
    const auto add_symbol = [&](const Tensor& tensor, SymbolCategory category, bool input,
                                bool output) {
      symbols.push_back({tensor.name, category, tensor.dtype, tensor.shape, tensor.offset,
                         tensor.bytes, input, output});
    };
    uint64_t end = 0;
    for (const Tensor& tensor : header_.placeholders) {
      if (tensor.offset < std::exchange(end, tensor.offset + tensor.bytes))
        Throw(kValueError, "the placeholder ", Quote(tensor.name), " overlaps another");
      const bool is_output =
          std::count(output_tensors_.begin(), output_tensors_.end(), &tensor) != 0;
      if (!is_output) input_tensors_.push_back(&tensor);
      add_symbol(tensor, SymbolCategory::kPlaceholder, !is_output, is_output);
    }
    for (const Tensor& tensor : header_.constants)
      add_symbol(tensor, SymbolCategory::kConstant, false, false);
    bundle_ = RuntimeBundle(std::move(symbols), LayoutOf(header_, code_));
    AdoptWeights(source.weights);

    MetadataBuilder builder(header_.model_name);
    for (const Tensor* t : input_tensors_)
      builder.AddTensor(MetadataBuilder::kInput, t->name, t->dtype, t->shape, t->scale,
                        t->zero_point);
    for (const Tensor* t : output_tensors_)
      builder.AddTensor(MetadataBuilder::kOutput, t->name, t->dtype, t->shape, t->scale,
                        t->zero_point);
    AdoptMetadata(builder.Finish());
    inputs_.set_names_are_sanitized();
  }

  std::unique_ptr<Runner> CreateRunner() const override {
    return std::make_unique<GlowRunner>(*this);
  }

 private:
  // The code finds its placeholders at fixed offsets in one region, so they are copied in and out.
  class GlowRunner final : public Runner {
   public:
    explicit GlowRunner(const GlowProgram& program)
        : program_(program),
          placeholders_(program.bundle_.Allocate(Region::kPlaceholders)),
          activations_(program.bundle_.Allocate(Region::kActivations)),
          inputs_(program.inputs_.size()),
          outputs_(program.outputs_.size()) {
      std::memset(placeholders_.data(), 0, placeholders_.byte_size());
    }

    void BindInput(size_t index, void* data) override { inputs_[index] = data; }
    void BindOutput(size_t index, void* data) override { outputs_[index] = data; }

    void Run(std::vector<KernelTime>* profile) override {
      for (size_t i = 0; i < inputs_.size(); ++i) {
        const Tensor& tensor = *program_.input_tensors_[i];
        CopyTensor(CompactTensor(inputs_[i], tensor.shape, tensor.dtype), InRegion(tensor));
      }
      TimeInto(profile, program_.code_.entry.name, [this] { CallEntry(); });
      for (size_t i = 0; i < outputs_.size(); ++i) {
        const Tensor& tensor = *program_.output_tensors_[i];
        CopyTensor(InRegion(tensor), CompactTensor(outputs_[i], tensor.shape, tensor.dtype));
      }
    }

   private:
    DLTensor InRegion(const Tensor& tensor) const {
      DLTensor placed =
          CompactTensor(placeholders_.data<char>() + tensor.offset, tensor.shape, tensor.dtype);
      placed.strides = const_cast<int64_t*>(tensor.strides.data());
      return placed;
    }

    template <typename Result>
    Result CallAs() const {
      const auto entry =
          reinterpret_cast<Result (*)(uint8_t*, uint8_t*, uint8_t*)>(program_.code_.address);
      return entry(program_.bundle_.constants().data<uint8_t>(), placeholders_.data<uint8_t>(),
                   activations_.data<uint8_t>());
    }

    void CallEntry() const {
      const GlowHeader::Entry& entry = program_.code_.entry;
      if (!entry.returns_status) return CallAs<void>();
      if (const int status = CallAs<int>(); status != 0)
        Throw(kRuntimeError, "the Glow entry ", Quote(entry.name), " failed with status ", status);
    }

    const GlowProgram& program_;
    NDArray placeholders_;
    NDArray activations_;
    std::vector<void*> inputs_;
    std::vector<void*> outputs_;
  };

  void AdoptWeights(const Bytes& weights) {
    if (weights.size() != bundle_.size(Region::kConstants)) {
      Throw(kValueError, "the bundle needs ", bundle_.size(Region::kConstants),
            " bytes of weights but there are ", weights.size());
    }
    if (!weights.empty() &&
        reinterpret_cast<uintptr_t>(weights.data()) % bundle_.layout().alignment == 0) {
      return bundle_.AdoptConstants(NDArray::FromExternal(
          CompactTensor(weights.data(), {std::ssize(weights)}, DataType::UInt(8)), weights));
    }
    const NDArray aligned = bundle_.Allocate(Region::kConstants);
    aligned.CopyFromBytes(weights.data(), weights.size());
    bundle_.AdoptConstants(aligned);
  }

  GlowHeader header_;
  GlowCode code_;
  std::vector<const Tensor*> input_tensors_;
  std::vector<const Tensor*> output_tensors_;
};

}  // namespace

ObjectPtr<Program> MakeGlowProgram(const GlowSource& source, GlowHeader header, GlowCode code) {
  return make_object<GlowProgram>(source, std::move(header), std::move(code));
}

}  // namespace ferrule

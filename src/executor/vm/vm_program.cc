#include "executor/vm/vm_program.h"

#include <algorithm>

#include "executor/vm/builtin_arguments.h"
#include "executor/vm/machine.h"
#include "executor/vm/signature.h"
#include "host/ffi_function.h"
#include "memory/unique_names.h"
#include "metadata/metadata_builder.h"

namespace ferrule::vm {
namespace {

using Inputs = std::span<const DLTensor* const>;

MetadataBuilder::Tensor Describe(const ValueType& type, std::string name) {
  if (type.kind == ValueType::kShape)
    return {std::move(name), DataType::Int(64), {type.extents ? std::ssize(*type.extents) : -1}};
  if (type.kind == ValueType::kScalar) {
    const bool is_real = type.dtype.code == DataType::kFloat;
    const bool is_kept = type.dtype == DataType::Bool() || type.dtype.bits == 0;
    return {std::move(name), is_kept   ? type.dtype
                             : is_real ? DataType::Float(64)
                                       : DataType::Int(64)};
  }
  return {.name = std::move(name),
          .dtype = type.dtype,
          .shape = type.extents.value_or(std::vector<int64_t>()),
          .dimension_names = type.names,
          .has_rank = type.extents.has_value()};
}

template <typename Visit>
void ForEachLeaf(const ValueType& type, const std::string& name, const Visit& visit) {
  if (type.kind != ValueType::kTuple) return visit(type, name);
  for (size_t i = 0; i < type.items.size(); ++i)
    ForEachLeaf(*type.items[i], StrCat(name, ".", i), visit);
}

template <typename T>
NDArray Rank0(T value, DataType dtype) {
  return PooledCopy(CompactTensor(&value, {}, dtype));
}

class VmProgram final : public Program {
 public:
  VmProgram(const Image& image, std::string_view entry,
            const std::function<ObjectPtr<Code>()>& link)
      : function_(Choose(image.executable, entry)) {
    MetadataBuilder builder(function_ >= 0 ? image.executable.functions[function_].name : "");
    if (function_ >= 0) DescribePorts(image.executable, builder);
    AdoptMetadata(builder.Finish());

    BundleLayout layout = image.bundle.layout();
    layout.sizes[static_cast<size_t>(Region::kActivations)] = signature_.storage_bytes;
    for (const Ports* ports : {&inputs_, &outputs_}) {
      for (const Port& port : ports->all())
        layout.sizes[static_cast<size_t>(Region::kPlaceholders)] += port.bytes;
    }
    bundle_ = RuntimeBundle(image.bundle.symbols(), layout);
    if (image.bundle.constants()) bundle_.AdoptConstants(image.bundle.constants());
    try {
      code_ = link();
    } catch (const Error& error) {
      if (error.kind() != kNotImplementedError) throw;
      unsupported_reason_ = error.message();
    }
  }

  std::unique_ptr<Runner> CreateRunner() const override {
    return std::make_unique<VmRunner>(*this);
  }

 private:
  class VmRunner final : public ProducingRunner {
   public:
    explicit VmRunner(const VmProgram& program)
        : ProducingRunner(program), program_(program), machine_(program.code_) {}

    Array<NDArray> Produce(Inputs inputs, std::vector<KernelTime>* profile) override {
      const Machine::Turn turn(machine_, profile);
      Array<Any> arguments(PooledArray(program_.signature_.parameters.size()));
      const DLTensor* const* next = inputs.data();
      for (const ValueType::Shared& type : program_.signature_.parameters)
        arguments.push_back(Assemble(*type, next));
      const std::span<const Any> values = arguments.get()->items();
      const Any result = machine_.Call(program_.function_, {values.data(), values.size()});
      Array<NDArray> outputs(PooledArray(std::max<size_t>(program_.outputs_.size(), 8)));
      Flatten(result, inputs, outputs);
      return outputs;
    }

    void Trim() override { machine_.Trim(); }

   private:
    Any Assemble(const ValueType& type, const DLTensor* const*& next) const {
      if (type.kind == ValueType::kTuple) {
        Array<Any> tuple(PooledArray(type.items.size()));
        for (const ValueType::Shared& item : type.items) tuple.push_back(Assemble(*item, next));
        return tuple;
      }
      const DLTensor& given = **next++;
      const bool in_place = !machine_.code().calls_out && given.data != nullptr &&
                            IsCompact(given) &&
                            reinterpret_cast<uintptr_t>(DataOf(given)) % kFfiAlignment == 0;
      NDArray tensor = in_place ? PooledView(nullptr, DataOf(given), ShapeOf(given), given.dtype)
                                : PooledCopy(given);
      if (type.kind == ValueType::kShape)
        return PooledShape({tensor.data<int64_t>(), CountElements(tensor)});
      if (type.kind != ValueType::kScalar) return tensor;
      return tensor.dtype() == DataType::Float(64) ? Any(*tensor.data<double>())
                                                   : Any(IntegerAt(tensor, 0));
    }

    // The results are the caller's to keep and to change, so they share nothing with an input, a
    // constant or each other.
    void Flatten(const Any& value, Inputs inputs, Array<NDArray>& outputs) const {
      if (value.type_index() == TypeIndex::kArray) {
        for (const Any& item : TypeTraits<Array<Any>>::GetNode(value)->items())
          Flatten(item, inputs, outputs);
        return;
      }
      const NDArray tensor = AsTensor(value);
      const auto overlaps = [&](const DLTensor* other) { return Overlaps(tensor, *other); };
      const bool is_shared =
          machine_.IsConstant(tensor) || std::ranges::any_of(inputs, overlaps) ||
          std::ranges::any_of(outputs.get()->items(), overlaps, &AnyView::As<DLTensor*>);
      outputs.push_back(is_shared || !SuitsFfi(tensor) ? PooledCopy(tensor) : tensor);
    }

    static NDArray AsTensor(const Any& value) {
      if (value.type_index() == TypeIndex::kBool) return Rank0(value.As<bool>(), DataType::Bool());
      if (value.type_index() == TypeIndex::kInt)
        return Rank0(value.As<int64_t>(), DataType::Int(64));
      if (value.type_index() == TypeIndex::kFloat)
        return Rank0(value.As<double>(), DataType::Float(64));
      if (!value.Is<Shape>()) return value;
      const ShapeView extents = ExtentsOf(value);
      return PooledCopy(CompactTensor(extents.data(), {std::ssize(extents)}, DataType::Int(64)));
    }

    const VmProgram& program_;
    Machine machine_;
  };

  int64_t Choose(const Executable& executable, std::string_view entry) {
    const Array<String> names = executable.FunctionNames();
    const int64_t found = executable.Find(!entry.empty()      ? entry
                                          : names.size() == 1 ? names[0].view()
                                                              : "main");
    if (found >= 0) return found;
    const std::string choice =
        "; choose with --entry or ModelOptions::entry from " + Join(names, Quote);
    if (!entry.empty()) Throw(kKeyError, "the model has no function named ", Quote(entry), choice);
    unsupported_reason_ = "the model has no function named 'main'" + choice;
    return found;
  }

  void DescribePorts(const Executable& executable, MetadataBuilder& builder) {
    const Function& function = executable.functions[function_];
    signature_ = Signature::Of(executable, function_);
    const auto add = [&](MetadataBuilder::Role role, const ValueType& type,
                         const std::string& name) {
      builder.AddTensor(role, Describe(type, name));
      if (type.kind != ValueType::kOther) return;
      unsupported_reason_ = StrCat(Quote(name), " is not made of tensors; call ",
                                   Quote(function.name), " as a function of the module");
    };
    UniqueNames names;
    for (size_t i = 0; i < signature_.parameters.size(); ++i) {
      ForEachLeaf(*signature_.parameters[i],
                  i < function.parameters.size() ? function.parameters[i] : StrCat("input", i),
                  [&](const ValueType& type, const std::string& name) {
                    add(MetadataBuilder::kInput, type, names.Take(name));
                  });
    }
    size_t outputs = 0;
    ForEachLeaf(*signature_.result, "", [&](const ValueType& type, const std::string& /*path*/) {
      add(MetadataBuilder::kOutput, type, StrCat("output", outputs++));
      knows_output_count_ &= type.kind != ValueType::kUnknown;
    });
  }

  int64_t function_;
  Signature signature_;
  ObjectPtr<Code> code_;
};

}  // namespace

ObjectPtr<Program> MakeVmProgram(const Image& image, std::string_view entry,
                                 const std::function<ObjectPtr<Code>()>& link) {
  return make_object<VmProgram>(image, entry, link);
}

}  // namespace ferrule::vm

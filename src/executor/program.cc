#include "executor/program.h"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "core/near_names.h"

namespace ferrule {

Port::Port(TensorInfo described)
    : info(std::move(described)),
      name(info->raw()->name),
      dtype(info->dtype()),
      shape(info->shape()),
      is_fixed(info->is_fixed()),
      bytes(is_fixed ? ByteSize(shape, dtype) : 0),
      quantization{info->scale(), info->zero_point()},
      takes_floats(quantization.Converts(dtype)) {
  InContext([&] { quantization.Check(dtype); }, [&] { return Quote(name); });
}

void Port::Transfer(const DLTensor& from, const DLTensor& to) const {
  if (DataType(from.dtype) == to.dtype) return CopyTensor(from, to);
  if (!IsCompactOnCpu(from) || Overlaps(from, to)) return Transfer(NDArray::CopyOf(from), to);
  if (IsCompactOnCpu(to))
    return dtype == to.dtype ? quantization.Quantize(from, to) : quantization.Dequantize(from, to);
  const NDArray converted = NDArray::Empty(shape, to.dtype);
  Transfer(from, converted);
  converted.CopyTo(to);
}

std::string Port::Describe() const { return StrCat(Quote(name), " (", info->TypeText(), ")"); }

void Port::CheckClosely(std::string_view role, const DLTensor& tensor) const {
  const bool is_well_formed =
      tensor.device.device_type == kDLCPU && static_cast<size_t>(tensor.ndim) <= kMaxRank;
  const bool right_shape = is_well_formed && info->Allows(ShapeOf(tensor));
  if (right_shape && Takes(tensor.dtype) && (ByteSize(tensor) == 0 || tensor.data != nullptr))
    return;
  const std::string port = StrCat(role, " ", Quote(name));
  if (tensor.device.device_type != kDLCPU) {
    Throw(kValueError, port, " must be on the CPU but is on the ",
          DeviceName(tensor.device.device_type), " device");
  }
  if (static_cast<size_t>(tensor.ndim) > kMaxRank)
    Throw(kValueError, port, " cannot have rank ", tensor.ndim);
  const bool right_type = Takes(tensor.dtype);
  if (right_type && right_shape) Throw(kValueError, port, " has null data");
  Throw(right_type ? kValueError : kTypeError, port, " has the wrong ",
        right_type ? "shape" : "dtype", ": expected ", info->TypeText(),
        takes_floats ? " (or float32)" : "", " but got ", DescribeTensor(tensor));
}

void CopyFirstToLast(PackedArgs args, Any* /*result*/) {
  const DLTensor& from = *args[0].As<DLTensor*>();
  std::memcpy(DataOf(*args[args.size() - 1].As<DLTensor*>()), DataOf(from), ByteSize(from));
}

ProducingRunner::ProducingRunner(const Program& program) {
  for (const Port& port : program.inputs().all())
    inputs_.push_back(CompactTensor(nullptr, port.shape, port.dtype));
  for (const Port& port : program.outputs().all())
    outputs_.push_back(CompactTensor(nullptr, port.shape, port.dtype));
  for (const DLTensor& input : inputs_) input_pointers_.push_back(&input);
}

void ProducingRunner::Run(std::vector<KernelTime>* profile) {
  const Array<NDArray> results = Produce(input_pointers_, profile);
  for (size_t i = 0; i < outputs_.size(); ++i) results[i].CopyTo(outputs_[i]);
}

std::unique_ptr<Runner> Program::CreateRunnerWithWeights() const {
  std::unique_ptr<Runner> runner = CreateRunner();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].weight) runner->BindInput(i, inputs_[i].weight.data());
  }
  return runner;
}

void Program::AdoptMetadata(Metadata metadata) {
  metadata_ = std::move(metadata);
  for (const TensorInfo& info : metadata_->inputs()) inputs_.Add(Port(info));
  for (const TensorInfo& info : metadata_->outputs()) outputs_.Add(Port(info));
}

void Ports::Add(Port port) {
  AddAlias(std::string(port.name), ports_.size());
  if (!port.weight) required_.push_back(ports_.size());
  ports_.push_back(std::move(port));
}

int64_t Ports::Find(std::string_view name) const {
  if (const auto found = by_name_.find(name); found != by_name_.end())
    return static_cast<int64_t>(found->second);
  if (!sanitized_) return -1;
  // Compared in place, because a run allocates nothing.
  const auto matches = [](unsigned char given, char stored) {
    return stored == (std::isalnum(given) != 0 ? static_cast<char>(given) : '_');
  };
  const auto found = std::find_if(ports_.begin(), ports_.end(), [&](const Port& port) {
    return std::equal(name.begin(), name.end(), port.name.begin(), port.name.end(), matches);
  });
  return found != ports_.end() ? found - ports_.begin() : -1;
}

size_t Ports::Require(const AnyView& key) const {
  if (key.is_string()) return Require(key.text());
  const auto index = key.As<int64_t>();
  if (static_cast<size_t>(index) >= size()) {
    Throw(kIndexError, "there is no ", role_, " ", index, ": the model has ",
          CountOf(size(), role_));
  }
  return index;
}

size_t Ports::Require(std::string_view name) const {
  const int64_t index = Find(name);
  if (index >= 0) return index;
  Array<String> names;
  for (const Port& port : ports_) names.push_back(port.name);
  Throw(kKeyError, "there is no ", role_, " named ", Quote(name), ": the model has ",
        DescribeRequired(), SuggestNames(name, names));
}

Array<TensorInfo> Ports::RequiredInfos() const {
  Array<TensorInfo> infos;
  for (const size_t index : required_) infos.push_back(ports_[index].info);
  return infos;
}

std::optional<size_t> Ports::FindRequired(std::string_view name) const {
  const int64_t index = Find(name);
  if (index < 0 || ports_[index].weight) return std::nullopt;
  return std::lower_bound(required_.begin(), required_.end(), static_cast<size_t>(index)) -
         required_.begin();
}

std::string Ports::DescribeRequired() const {
  constexpr size_t kMostListed = 16;
  const auto listed = std::span(required_).first(std::min(required_.size(), kMostListed));
  return StrCat(CountOf(required_.size(), role_), listed.empty() ? "" : ", ",
                Join(listed, [&](size_t index) { return ports_[index].Describe(); }),
                listed.size() < required_.size() ? ", ..." : "");
}

}  // namespace ferrule

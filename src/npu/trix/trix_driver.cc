// The layouts of the vendor's structs are not public, so everything here goes by field name.
#include "npu/trix/trix_driver.h"

#include <libnpuhost.h>
#include <npubinfmt.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "ferrule/npu/npu_module.h"
#include "module/file.h"
#include "npu/trix/tvn_file.h"

namespace ferrule {
namespace {

constexpr uint32_t kMostSegments = 256;
constexpr uint32_t kMostTensors = 16;
constexpr size_t kRank = 4;

void Check(int status, std::string_view call) {
  if (status != 0) Throw(kRuntimeError, "libnpuhost's ", call, " failed with status ", status);
}

// The library reads models only from paths; this one leads to the bytes that were checked.
File InMemory(const Bytes& content) {
  File file = File::InMemory("ferrule-tvn");
  file.Write(content);
  return file;
}

template <typename Dimensions, typename ZeroPoint>
NpuDescription::Tensor DescribeTvnTensor(const std::string& name, uint32_t segment,
                                         const Dimensions& dimensions, data_type type, float scale,
                                         ZeroPoint zero_point, data_layout layout) {
  if (type != DATA_TYPE_QASYMM8 && type != DATA_TYPE_QSYMM16)
    Throw(kNotImplementedError, Quote(name), " has the unsupported data type ",
          static_cast<int>(type));
  if (layout != DATA_LAYOUT_NHWC && layout != DATA_LAYOUT_NCHW)
    Throw(kNotImplementedError, Quote(name), " has the unsupported layout ",
          static_cast<int>(layout));
  NpuDescription::Tensor tensor = {
      name,
      type == DATA_TYPE_QASYMM8 ? DataType::UInt(8) : DataType::Int(16),
      {},
      segment,
      0,
      scale,
      static_cast<int32_t>(zero_point),
      layout == DATA_LAYOUT_NHWC ? "NHWC" : "NCHW"};
  for (size_t axis = 0; axis < kRank; ++axis) tensor.shape.push_back(dimensions[axis]);
  if (std::count(tensor.shape.begin(), tensor.shape.end(), 0) != 0)
    Throw(kValueError, Quote(name), " has an extent of 0");
  return tensor;
}

NpuMetadata Describe(const Bytes& content) {
  const TvnFile file = TvnFile::Parse(content);
  if (file.version != 3)
    Throw(kNotImplementedError, ".tvn version ", file.version,
          " is unsupported; only version 3 is");
  const std::unique_ptr<npubin_meta, decltype(&std::free)> meta(
      getNPUmodel_metadata(InMemory(content).ProcPath().c_str(), false), &std::free);
  if (!meta) Throw(kValueError, "libnpuhost cannot read the model's metadata");
  if (meta->size != content.size() || meta->program_size != file.program_bytes ||
      meta->weight_size != file.weights.size()) {
    Throw(kValueError, "the metadata declares ", +meta->size, " bytes with ", +meta->weight_size,
          " of weights, but the file has ", content.size(), " with ", file.weights.size());
  }
  const uint32_t segments = meta->segment_num;
  if (segments > kMostSegments)
    Throw(kValueError, "there are ", segments, " segments; the limit is ", kMostSegments);
  for (const uint32_t count : {+meta->input_seg_num, +meta->output_seg_num}) {
    if (count > std::min(segments, kMostTensors))
      Throw(kValueError, count,
            " inputs or outputs are more than the segments, or than the limit of ", kMostTensors);
  }

  NpuDescription description = {{}, meta->weight_seg_idx};
  for (uint32_t i = 0; i < segments; ++i) {
    if (description.segment_sizes.emplace_back(+meta->segment_size[i]) == 0)
      Throw(kValueError, "segment ", i, " is empty");
  }
  for (uint32_t i = 0; i < meta->input_seg_num; ++i) {
    description.inputs.push_back(
        DescribeTvnTensor(StrCat("tvn_input", i), meta->input_seg_idx[i], meta->input_seg_dims[i],
                          meta->input_seg_quant_type[i], meta->input_seg_quant_s[i],
                          meta->input_seg_quant_z[i], meta->input_seg_layout[i]));
  }
  for (uint32_t i = 0; i < meta->output_seg_num; ++i) {
    description.outputs.push_back(
        DescribeTvnTensor(StrCat("tvn_out", i), meta->output_seg_idx[i], meta->output_seg_dims[i],
                          meta->output_seg_quant_type[i], meta->output_seg_quant_s[i],
                          meta->output_seg_quant_z[i], meta->output_seg_layout[i]));
  }
  return description.ToMetadata();
}

template <typename Buffers, typename TensorAt>
void FillRequest(std::span<const FerruleNpuTensor> tensors, TensorAt tensor_at, Buffers& buffers,
                 tensors_data_info& info) {
  buffers.num_buffers = info.num_info = tensors.size();
  for (size_t i = 0; i < tensors.size(); ++i) {
    const NDArray& tensor = tensor_at(i);
    buffers.bufs[i].type = BUFFER_MAPPED;
    buffers.bufs[i].addr = tensor.data();
    buffers.bufs[i].size = tensor.byte_size();
    info.info[i].type = tensor.dtype().bits == 8 ? DATA_TYPE_QASYMM8 : DATA_TYPE_QSYMM16;
    info.info[i].layout =
        std::string_view(tensors[i].layout) == "NCHW" ? DATA_LAYOUT_NCHW : DATA_LAYOUT_NHWC;
  }
}

class TrixProgram final : public NpuProgramNode {
 public:
  TrixProgram(NpuMetadata metadata, const Bytes& content)
      : metadata_(std::move(metadata)), file_(InMemory(content)), path_(file_.ProcPath()) {
    if (std::max(metadata_->inputs().size(), metadata_->outputs().size()) > kMostTensors)
      Throw(kValueError, "TRIX takes at most ", kMostTensors, " inputs and outputs");
    if (getnumNPUdeviceByType(NPUCOND_TRIV2_CONN_SOCIP) <= 0)
      Throw(kNotImplementedError, "running a .tvn model needs a TRIV2 board, and none was found");
    npudev_h handle = nullptr;
    Check(getNPUdeviceByType(&handle, NPUCOND_TRIV2_CONN_SOCIP, 0), "getNPUdeviceByType");
    device_.reset(handle);
    generic_buffer model{};
    model.type = BUFFER_FILE;
    model.filepath = path_.c_str();
    model.size = content.size();
    Check(registerNPUmodel(device_.get(), &model, &model_id_), "registerNPUmodel");
  }
  ~TrixProgram() override { unregisterNPUmodel(device_.get(), model_id_); }

  void Run(const SegmentTable& segments) const override {
    const FerruleNpuMetadata& raw = *metadata_->raw();
    input_buffers inputs{};
    output_buffers outputs{};
    tensors_data_info input_info{};
    tensors_data_info output_info{};
    FillRequest(
        {raw.inputs, raw.inputs + raw.num_inputs},
        [&](size_t i) -> auto& { return segments.input(i); }, inputs, input_info);
    FillRequest(
        {raw.outputs, raw.outputs + raw.num_outputs},
        [&](size_t i) -> auto& { return segments.output(i); }, outputs, output_info);

    const std::lock_guard lock(mutex_);  // The library is not known to be thread-safe.
    int request = 0;
    Check(createNPU_request(device_.get(), model_id_, &request), "createNPU_request");
    const int prepared =
        setNPU_requestData(device_.get(), request, &inputs, &input_info, &outputs, &output_info);
    const int submitted = prepared == 0 ? submitNPU_request(device_.get(), request) : 0;
    const int removed = removeNPU_request(device_.get(), request);
    Check(prepared, "setNPU_requestData");
    Check(submitted, "submitNPU_request");
    Check(removed, "removeNPU_request");
  }

 private:
  struct PutDevice {
    void operator()(npudev_h handle) const { putNPUdevice(handle); }
  };

  NpuMetadata metadata_;
  File file_;
  std::string path_;
  std::unique_ptr<std::remove_pointer_t<npudev_h>, PutDevice> device_;
  uint32_t model_id_ = 0;
  mutable std::mutex mutex_;
};

}  // namespace

void ListTrixDriver(const AddBuiltin& add) {
  add("npu.trix.describe", &Describe);
  add("npu.driver.trix",
      [](const NpuMetadata& metadata, const Bytes& content, const Bytes& /*weights*/) {
        return NpuProgram(make_object<TrixProgram>(metadata, content));
      });
}

}  // namespace ferrule

#include "model/vela_model.h"

#include <algorithm>
#include <map>

#include "core/align.h"
#include "executor/program.h"
#include "ferrule/npu/npu_module.h"
#include "metadata/metadata_builder.h"
#include "model/cpu_operator.h"
#include "model/pipeline.h"
#include "model/tflite_file.h"
#include "npu/ethos_u/payload.h"

namespace ferrule {
namespace {

using Operator = TfliteFile::Operator;
using Tensor = TfliteFile::Tensor;

constexpr std::string_view kNpuOperator = "ethos-u";
// The operator's first inputs are the payload, the constants and the two kinds of scratch.
constexpr size_t kFixedInputs = 4;

Module MakeCpuStage(const TfliteFile& file, const Operator& op) {
  MetadataBuilder builder(op.name);
  const auto add = [&](MetadataBuilder::Role role, const std::vector<size_t>& indices) {
    for (const size_t i : indices) {
      const Tensor& t = file.tensors[i];
      builder.AddTensor(role, t.name, t.dtype, t.shape, t.scale, t.zero_point);
    }
  };
  add(MetadataBuilder::kInput, op.inputs);
  add(MetadataBuilder::kOutput, op.outputs);
  return MakeCpuOperator(builder.Finish(), op.custom_options);
}

// In scratch, tensors lie where Vela says. In a region of their own, they lie in order.
std::vector<NpuDescription::Tensor> Place(const TfliteFile& file, std::span<const size_t> indices,
                                          int segment, int64_t arena_start,
                                          std::vector<int64_t>& sizes) {
  std::vector<NpuDescription::Tensor> placed;
  for (const size_t index : indices) {
    const Tensor& t = file.tensors[index];

    if (segment == ethos_u::kScratch && t.arena_offset < 0)
      Throw(kValueError, "the file gives no address for ", Quote(t.name));
    const int64_t offset =
        segment == ethos_u::kScratch ? t.arena_offset - arena_start : sizes[segment];
    // The NPU moves memory in blocks of 16 bytes.
    sizes[segment] = std::max(
        sizes[segment], offset + AlignUp(static_cast<int64_t>(ByteSize(t.shape, t.dtype)), 16));
    placed.push_back({t.name, t.dtype, t.shape, segment, offset, t.scale, t.zero_point,
                      t.shape.size() == 4 ? "NHWC" : ""});
  }
  return placed;
}

Module MakeNpuStage(const TfliteFile& file, const Operator& op) {
  if (op.inputs.size() < kFixedInputs)
    Throw(kValueError, "it has only ", CountOf(op.inputs.size(), "input"));
  const auto input = [&](size_t i) -> const Tensor& { return file.tensors[op.inputs[i]]; };
  const auto bytes_of = [&](size_t i) {
    return static_cast<int64_t>(ByteSize(input(i).shape, input(i).dtype));
  };
  const bool separate = ethos_u::Payload::Parse(input(0).data).separate_io;
  const int64_t arena_start = std::max<int64_t>(input(2).arena_offset, 0);
  NpuDescription description = {{std::ssize(input(1).data), bytes_of(2), bytes_of(3), 0, 0},
                                ethos_u::kConstants};
  description.inputs = Place(file, std::span(op.inputs).subspan(kFixedInputs),
                             separate ? ethos_u::kInputs : ethos_u::kScratch, arena_start,
                             description.segment_sizes);
  description.outputs = Place(file, op.outputs, separate ? ethos_u::kOutputs : ethos_u::kScratch,
                              arena_start, description.segment_sizes);
  for (size_t i = kFixedInputs; i < op.inputs.size(); ++i) {
    if (!input(i).is_variable) continue;
    if (separate)
      Throw(kNotImplementedError,
            "it keeps state between runs; compile it without --separate-io-regions");
    description.outputs.push_back(description.inputs[i - kFixedInputs]);
    description.outputs.back().name += ":next";
  }
  return CreateNpuModule(
      {description.ToMetadata(), input(0).data, input(1).data ? input(1).data : Bytes()});
}

// Vela lists a tensor that keeps state once for each use; their names say which are the same.
void MergeVariables(TfliteFile& file) {
  std::map<std::string_view, size_t> first;
  for (Operator& op : file.operators) {
    for (std::vector<size_t>* indices : {&op.inputs, &op.outputs}) {
      for (size_t& i : *indices) {
        const Tensor& t = file.tensors[i];
        if (t.is_variable) i = first.emplace(t.name, i).first->second;
      }
    }
  }
}

}  // namespace

Module LoadVelaModel(const Bytes& content) {
  TfliteFile file = TfliteFile::Parse(content);
  MergeVariables(file);
  if (std::none_of(file.operators.begin(), file.operators.end(),
                   [](const Operator& op) { return op.name == kNpuOperator; })) {
    Throw(kNotImplementedError,
          "this TensorFlow Lite model has no Ethos-U operator; compile it first, with "
          "`pip install ethos-u-vela` and `vela model.tflite --accelerator-config ethos-u55-128`");
  }
  Pipeline pipeline = {{}, {}, file.inputs, file.outputs};
  for (const Tensor& t : file.tensors)
    pipeline.values.push_back(
        {t.name, t.dtype, t.shape, {t.scale, t.zero_point}, t.data, t.is_variable});
  std::vector<Module> models;
  for (const Operator& op : file.operators) {
    const bool on_npu = op.name == kNpuOperator;
    models.push_back(InContext(
        [&] { return on_npu ? MakeNpuStage(file, op) : MakeCpuStage(file, op); },
        [&] { return StrCat("operator ", pipeline.stages.size(), " ", Quote(op.name)); }));
    pipeline.stages.push_back(
        {{op.inputs.begin() + (on_npu ? kFixedInputs : 0), op.inputs.end()}, op.outputs});
    // The NPU updates state where it lies, so that is an output as well.
    Pipeline::Stage& stage = pipeline.stages.back();
    std::ranges::copy_if(stage.inputs, std::back_inserter(stage.outputs),
                         [&](size_t i) { return on_npu && file.tensors[i].is_variable; });
  }
  return MakePipelineModule(std::move(pipeline), models);
}

}  // namespace ferrule

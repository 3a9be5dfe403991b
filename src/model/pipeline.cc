#include "model/pipeline.h"

#include <cstring>

#include "ferrule/module/tensor_record.h"
#include "memory/unique_names.h"
#include "metadata/metadata_builder.h"
#include "model/open_model.h"

namespace ferrule {
namespace {

using Value = Pipeline::Value;

constexpr size_t kMaxStages = 65536;  // Those of nested pipelines included.

void CheckEdge(const Value& value, const Port& port, size_t stage) {
  const std::string edge =
      StrCat("model ", stage, " has ", port.Describe(), " but is joined to ", Quote(value.name));
  if (!port.info->is_fixed() || value.dtype != port.dtype || ShapeView(value.shape) != port.shape)
    Throw(kTypeError, edge, " (", DescribeTensor(value.dtype, value.shape), ")");
  if (value.quantization.scale != 0 && port.quantization.scale != 0 &&
      value.quantization != port.quantization) {
    Throw(kTypeError, edge, ", whose scale or zero point differs");
  }
}

// Each value has one home, which the stages on both sides use, so an edge costs no copy.
class PipelineProgram final : public Program {
 public:
  PipelineProgram(const Pipeline& pipeline, const Array<Module>& models)
      : pipeline_(pipeline), symbol_of_(pipeline.values.size(), kUndefined) {
    Schedule::Function& steps = schedule_.functions.emplace_back();
    if (models.size() != pipeline.stages.size())
      Throw(kValueError, "the pipeline has ", CountOf(models.size(), "model"), " for ",
            CountOf(pipeline.stages.size(), "stage"));
    for (const size_t value : pipeline.inputs) {
      // A stage would write the new state into the caller's input.
      if (pipeline.values[value].is_state)
        Throw(kNotImplementedError, Quote(pipeline.values[value].name),
              " is both an input and state");
      Define(value, Schedule::Kind::kPlaceholder);
    }
    std::vector<bool> is_output(pipeline.values.size());
    for (const size_t value : pipeline.outputs) is_output[value] = true;
    for (const Pipeline::Stage& stage : pipeline.stages)
      steps.push_back(AddStage(stage, models[stages_.size()], is_output));
    // An output is written in place, unless it is an input, a constant, state or an earlier output.
    for (const size_t value : pipeline.inputs) is_output[value] = false;
    for (const size_t value : pipeline.outputs) {
      const Value& described = pipeline.values[value];
      const Schedule::Id source = Use(value);
      const bool in_place = is_output[value] && !described.constant && !described.is_state;
      is_output[value] = false;
      output_symbols_.push_back(in_place
                                    ? source
                                    : schedule_.AddPlaceholder(names_.Take(described.name),
                                                               described.dtype, described.shape));
      if (!in_place) steps.push_back({{source}, {output_symbols_.back()}});
    }
    bundle_ = RuntimeBundle::FromSchedule(schedule_);
    bundle_.CollectConstants(pipeline.constants);
    DescribePorts();
  }

  std::unique_ptr<Runner> CreateRunner() const override {
    return std::make_unique<PipelineRunner>(*this);
  }

  Pipeline WithCollectedConstants() const {
    Pipeline collected = pipeline_;
    collected.constants = BytesOf(bundle_.constants());
    for (size_t i = 0; i < collected.values.size(); ++i) {
      const Symbol* symbol =
          symbol_of_[i] != kUndefined ? &bundle_.symbols()[symbol_of_[i]] : nullptr;
      const bool is_used = symbol != nullptr && symbol->region() == Region::kConstants;
      collected.values[i].constant =
          is_used ? collected.constants.Slice(symbol->offset, symbol->size) : nullptr;
    }
    return collected;
  }

  Shape MemoryOfStages() const {
    int64_t constants = 0;
    int64_t activations = 0;
    for (const auto& stage : stages_) {
      constants += static_cast<int64_t>(stage->bundle().size(Region::kConstants));
      activations += static_cast<int64_t>(stage->bundle().size(Region::kActivations));
    }
    return {constants, activations};
  }

 private:
  static constexpr Schedule::Id kUndefined = SIZE_MAX;

  class PipelineRunner final : public Runner {
   public:
    explicit PipelineRunner(const PipelineProgram& program)
        : program_(program), activations_(program.bundle_.Allocate(Region::kActivations)) {
      for (const auto& stage : program.stages_)
        runners_.push_back(stage->CreateRunnerWithWeights());
      for (const Symbol& symbol : program.bundle_.symbols()) {
        const NDArray& region =
            symbol.region() == Region::kConstants ? program.bundle_.constants() : activations_;
        addresses_.push_back(symbol.region() == Region::kPlaceholders
                                 ? nullptr
                                 : region.data<char>() + symbol.offset);
      }
      for (const size_t index : program.states_) {
        const Value& value = program.pipeline_.values[index];
        const NDArray& state = states_.emplace_back(NDArray::Empty(value.shape, value.dtype));
        const bool is_byte = value.dtype.bits == 8;
        std::memset(state.data(), is_byte ? static_cast<int>(value.quantization.zero_point) : 0,
                    state.byte_size());
        addresses_[program.symbol_of_[index]] = state.data();
      }
    }

    void BindInput(size_t index, void* data) override { addresses_[index] = data; }
    void BindOutput(size_t index, void* data) override {
      addresses_[program_.output_symbols_[index]] = data;
    }

    void Run(std::vector<KernelTime>* profile) override {
      const Schedule::Function& steps = program_.schedule_.functions.front();
      for (size_t i = 0; i < runners_.size(); ++i) {
        const std::vector<size_t>& ports = program_.stages_[i]->inputs().required();
        for (size_t j = 0; j < ports.size(); ++j)
          runners_[i]->BindInput(ports[j], addresses_[steps[i].reads[j].tensor]);
        for (size_t j = 0; j < steps[i].writes.size(); ++j)
          runners_[i]->BindOutput(j, addresses_[steps[i].writes[j]]);
        runners_[i]->Run(profile);
      }
      for (const Schedule::Step& copy : std::span(steps).subspan(runners_.size())) {
        std::memcpy(addresses_[copy.writes[0]], addresses_[copy.reads[0].tensor],
                    program_.bundle_.symbols()[copy.writes[0]].size);
      }
    }

   private:
    const PipelineProgram& program_;
    NDArray activations_;
    std::vector<NDArray> states_;
    std::vector<std::unique_ptr<Runner>> runners_;
    std::vector<void*> addresses_;  // By symbol; the inputs come first.
  };

  Schedule::Id Define(size_t index, Schedule::Kind kind) {
    const Value& value = pipeline_.values[index];
    if (symbol_of_[index] != kUndefined)
      Throw(kValueError, Quote(value.name), " is produced twice");
    return symbol_of_[index] =
               schedule_.Add({names_.Take(value.name), kind, value.dtype, value.shape,
                              kind == Schedule::Kind::kConstant ? value.constant : nullptr});
  }

  Schedule::Id Use(size_t index) {
    if (symbol_of_[index] != kUndefined) return symbol_of_[index];
    if (pipeline_.values[index].is_state)
      return Define(states_.emplace_back(index), Schedule::Kind::kPlaceholder);
    if (!pipeline_.values[index].constant)
      Throw(kValueError, Quote(pipeline_.values[index].name),
            " is used before anything produces it");
    return Define(index, Schedule::Kind::kConstant);
  }

  Schedule::Step AddStage(const Pipeline::Stage& stage, const Module& model,
                          const std::vector<bool>& is_output) {
    const size_t position = stages_.size();
    const Program& program = *stages_.emplace_back(RequireProgram(model));
    const auto* nested = dynamic_cast<const PipelineProgram*>(&program);
    total_stages_ += nested != nullptr ? nested->total_stages_ + 1 : 1;
    if (total_stages_ > kMaxStages)
      Throw(kValueError, "the pipeline is past the limit of ", kMaxStages, " stages");
    if (stage.inputs.size() != program.inputs().required().size() ||
        stage.outputs.size() != program.outputs().size())
      Throw(kValueError, "model ", position, " is not joined to as many values as it has");
    if (unsupported_reason_.empty()) unsupported_reason_ = program.unsupported_reason();
    Schedule::Step step;
    for (size_t i = 0; i < stage.inputs.size(); ++i) {
      CheckEdge(pipeline_.values[stage.inputs[i]], program.inputs()[program.inputs().required()[i]],
                position);
      step.reads.emplace_back(Use(stage.inputs[i]));
    }
    for (const size_t value : stage.outputs) {
      CheckEdge(pipeline_.values[value], program.outputs()[step.writes.size()], position);
      const auto kind =
          is_output[value] ? Schedule::Kind::kPlaceholder : Schedule::Kind::kActivation;
      step.writes.push_back(pipeline_.values[value].is_state ? Use(value) : Define(value, kind));
    }
    return step;
  }

  void DescribePorts() {
    MetadataBuilder builder("pipeline");
    const auto add = [&](MetadataBuilder::Role role, const std::vector<size_t>& indices) {
      UniqueNames names;
      for (const size_t index : indices) {
        const Value& v = pipeline_.values[index];
        builder.AddTensor(role, names.Take(v.name), v.dtype, v.shape, v.quantization.scale,
                          v.quantization.zero_point);
      }
    };
    add(MetadataBuilder::kInput, pipeline_.inputs);
    add(MetadataBuilder::kOutput, pipeline_.outputs);
    AdoptMetadata(builder.Finish());
  }

  const Pipeline pipeline_;
  std::vector<ObjectPtr<Program>> stages_;
  Schedule schedule_;  // A step for each stage, and then one for each output that is a copy.
  UniqueNames names_;
  std::vector<Schedule::Id> symbol_of_;  // By value.
  std::vector<Schedule::Id> output_symbols_;
  std::vector<size_t> states_;  // Values.
  size_t total_stages_ = 0;
};

}  // namespace

ObjectPtr<Program> MakePipelineProgram(const Pipeline& pipeline, const Array<Module>& models) {
  return make_object<PipelineProgram>(pipeline, models);
}

Shape MemoryOfStages(const Program& program) {
  return static_cast<const PipelineProgram&>(program).MemoryOfStages();
}

Pipeline WithCollectedConstants(const Program& program) {
  return static_cast<const PipelineProgram&>(program).WithCollectedConstants();
}

}  // namespace ferrule

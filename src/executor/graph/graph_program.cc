#include "executor/graph/graph_program.h"

#include <numeric>
#include <unordered_map>

#include "memory/unique_names.h"
#include "metadata/metadata_builder.h"

namespace ferrule {
namespace {

Bytes FindLinkedWeight(const Graph::Entry& entry, const Module& code, const PackedFunc& hook,
                       const PackedFunc& in_library) {
  if (hook) {
    const DLTensor like = CompactTensor(nullptr, entry.shape, entry.dtype);
    const auto found = hook(code, &like, entry.storage_id, kCpu).As<std::optional<NDArray>>();
    if (!found) return nullptr;
    const NDArray weight = NDArray::Empty(entry.shape, entry.dtype);
    weight.CopyFrom(*found);
    return Bytes::View({weight.data<char>(), entry.bytes}, weight);
  }
  const void* data = in_library ? in_library(entry.storage_id).As<void*>() : nullptr;
  return data != nullptr ? Bytes::View({static_cast<const char*>(data), entry.bytes}, in_library)
                         : Bytes(nullptr);
}

}  // namespace

GraphProgram::GraphProgram(const GraphSource& source, const Module& code)
    : graph_(Graph::Parse(source.json)) {
  unsupported_reason_ = graph_.unsupported_reason;
  FindFunctions(code);
  const std::vector<Bytes> weights = FindWeights(source, code);
  PlanMemory(weights, AssignPlaces());
  bundle_.CollectConstants(source.constants);
  DescribePorts(weights, source.output_names);
}

void GraphProgram::FindFunctions(const Module& code) {
  for (const Graph::Node& node : graph_.nodes) {
    PackedFunc& function = functions_.emplace_back();
    if (node.kind == Graph::Kind::kCopy) function = PackedFunc(&CopyFirstToLast, "__copy");
    if (node.kind != Graph::Kind::kCall) continue;
    function = InContext([&] { return code.RequireFunction(node.function); },
                         [] { return "the graph does not match the library"; });
  }
}

// For each argument its value, or null if it is an input for the caller to supply.
std::vector<Bytes> GraphProgram::FindWeights(const GraphSource& source, const Module& code) const {
  std::unordered_map<std::string_view, const TensorRecord*> parameters;
  for (size_t i = 0; i < source.parameters.names.size(); ++i) {
    if (!parameters.emplace(source.parameters.names[i], &source.parameters.tensors[i]).second) {
      Throw(kValueError, "the parameter ", Quote(source.parameters.names[i]), " is stored twice");
    }
  }
  const PackedFunc in_library = code.GetFunction("_lookup_linked_param", true);
  std::vector<Bytes> weights;
  for (const size_t argument : graph_.arguments) {
    const Graph::Entry& entry = graph_.entries[argument];
    const std::string& name = graph_.nodes[entry.node].name;
    const auto found = parameters.find(name);
    if (found == parameters.end()) {
      weights.push_back(FindLinkedWeight(entry, code, source.lookup_linked, in_library));
      continue;
    }
    const TensorRecord& record = *found->second;
    if (record.dtype != entry.dtype || record.shape != entry.shape) {
      Throw(kValueError, "the parameter ", Quote(name), " is ",
            DescribeTensor(record.dtype, record.shape), " but the graph expects ",
            DescribeTensor(entry.dtype, entry.shape));
    }
    weights.push_back(record.data);
  }
  return weights;
}

// Returns each entry's root: the entry that it is a reshape of, or itself. Kernels read inputs
// and write outputs where the caller has them, so every alias of one has to share its place.
std::vector<size_t> GraphProgram::AssignPlaces() {
  std::vector<size_t> roots(graph_.entries.size());
  std::iota(roots.begin(), roots.end(), 0);
  for (const Graph::Node& node : graph_.nodes) {
    if (node.kind == Graph::Kind::kReshape) roots[node.first_output] = roots[node.inputs[0]];
  }
  places_.resize(roots.size());
  for (size_t i = 0; i < graph_.arguments.size(); ++i)
    places_[graph_.arguments[i]] = {Place::kInput, i};
  for (size_t i = 0; i < graph_.heads.size(); ++i) {
    Place& place = places_[roots[graph_.heads[i]]];
    if (place.kind == Place::kActivation) {
      place = {Place::kOutput, i};
    } else {
      copied_outputs_.push_back(i);
    }
  }
  for (size_t entry = 0; entry < roots.size(); ++entry) places_[entry] = places_[roots[entry]];
  return roots;
}

// The schedule's first tensors are the entries, in order.
void GraphProgram::PlanMemory(const std::vector<Bytes>& weights, const std::vector<size_t>& roots) {
  Schedule schedule;
  UniqueNames names;
  schedule.tensors.reserve(graph_.entries.size() + copied_outputs_.size());
  for (size_t id = 0; id < graph_.entries.size(); ++id) {
    const Graph::Entry& entry = graph_.entries[id];
    Schedule::Tensor tensor = {names.Take(graph_.nodes[entry.node].name),
                               Schedule::Kind::kPlaceholder, entry.dtype, entry.shape};
    if (roots[id] != id) {
      tensor.kind = Schedule::Kind::kView;
      tensor.view_of = roots[id];
    } else if (places_[id].kind == Place::kActivation) {
      tensor.kind = Schedule::Kind::kActivation;
      tensor.storage_group = entry.storage_id;
    } else if (places_[id].kind == Place::kInput && weights[places_[id].index]) {
      tensor.kind = Schedule::Kind::kConstant;
      tensor.data = weights[places_[id].index];
    }
    schedule.Add(std::move(tensor));
  }

  Schedule::Function& steps = schedule.functions.emplace_back();
  for (const Graph::Node& node : graph_.nodes) {
    if (node.kind == Graph::Kind::kArgument || node.kind == Graph::Kind::kReshape) continue;
    Schedule::Step& step = steps.emplace_back();
    step.reads.assign(node.inputs.begin(), node.inputs.end());
    for (size_t i = 0; i < node.output_count; ++i) step.writes.push_back(node.first_output + i);
  }
  for (const size_t output : copied_outputs_) {
    const Graph::Entry& entry = graph_.entries[graph_.heads[output]];
    steps.push_back({{graph_.heads[output]},
                     {schedule.AddPlaceholder(names.Take(StrCat("output", output)), entry.dtype,
                                              entry.shape)}});
  }

  bundle_ = RuntimeBundle::FromSchedule(schedule);

  for (size_t id = 0; id < places_.size(); ++id) {
    if (places_[id].kind == Place::kActivation) places_[id].index = bundle_.symbols()[id].offset;
  }
}

void GraphProgram::DescribePorts(const std::vector<Bytes>& weights,
                                 const std::vector<std::string>& output_names) {
  if (!output_names.empty() && output_names.size() != graph_.heads.size()) {
    Throw(kValueError, "there are ", CountOf(output_names.size(), "output name"), " for ",
          CountOf(graph_.heads.size(), "output"));
  }
  // Weights are inputs to TVM's function table, but not in the metadata that users see.
  MetadataBuilder visible("graph");
  MetadataBuilder all("graph");
  for (size_t i = 0; i < weights.size(); ++i) {
    const Graph::Entry& entry = graph_.entries[graph_.arguments[i]];
    const std::string& name = graph_.nodes[entry.node].name;
    all.AddTensor(MetadataBuilder::kInput, name, entry.dtype, entry.shape);
    if (!weights[i]) visible.AddTensor(MetadataBuilder::kInput, name, entry.dtype, entry.shape);
  }
  for (size_t i = 0; i < graph_.heads.size(); ++i) {
    const Graph::Entry& entry = graph_.entries[graph_.heads[i]];
    visible.AddTensor(MetadataBuilder::kOutput,
                      output_names.empty() ? StrCat("output", i) : output_names[i], entry.dtype,
                      entry.shape);
  }
  metadata_ = visible.Finish();

  for (const TensorInfo& info : all.Finish()->inputs()) {
    Port port(info);
    const size_t i = inputs_.size();
    if (weights[i])
      port.weight = bundle_.constants().CreateView(port.shape, port.dtype,
                                                   bundle_.symbols()[graph_.arguments[i]].offset);
    inputs_.Add(std::move(port));
  }
  for (const TensorInfo& info : metadata_->outputs()) outputs_.Add(Port(info));
  // The names by which TVM's own executor knows the outputs.
  for (size_t i = 0; i < graph_.heads.size(); ++i) {
    const std::string& node_name = graph_.nodes[graph_.entries[graph_.heads[i]].node].name;
    outputs_.AddAlias(StrCat(node_name, ":", i), i);
    outputs_.AddAlias(node_name, i);
  }
}

}  // namespace ferrule

// graph_tool split LIBRARY FOLDER: writes a one-library graph model's JSON and params as files.
// graph_tool activations LIBRARY: prints the bytes of activations by three reckonings.
#include <cstdio>
#include <fstream>
#include <map>

#include "executor/graph/graph.h"
#include "ferrule/ferrule.h"
#include "ferrule/module/tensor_record.h"

namespace {

using namespace ferrule;  // NOLINT(google-build-using-namespace)

void Split(const Module& factory, const std::string& folder) {
  std::ofstream(folder + "/model.json")
      << factory.RequireFunction("get_graph_json")().As<std::string>();
  NamedTensors params;
  for (const auto& [name, array] :
       factory.RequireFunction("get_graph_params")().As<Map<String, NDArray>>()) {
    params.names.push_back(name.str());
    params.tensors.push_back({array.dtype(),
                              {array.shape().begin(), array.shape().end()},
                              Bytes::View({array.data<char>(), array.byte_size()}, array)});
  }
  std::ofstream(folder + "/model.params", std::ios::binary)
      << WriteToString([&](dmlc::Stream* stream) {
           BinaryWriter writer(stream);
           writer.Write(std::array<uint64_t, 2>{0xF7E58D4F05049CB7, 0});
           params.Write(writer);
         });
}

// Inputs, weights and outputs are left out of all three.
void CountActivations(const Module& factory) {
  const Graph graph = Graph::Parse(factory.RequireFunction("get_graph_json")().As<std::string>());
  const Model model = Model::FromModule(factory);
  std::vector<size_t> roots(graph.entries.size());
  std::vector<LiveBuffer> buffers(graph.entries.size());
  std::map<int64_t, size_t> blocks;
  for (int64_t step = 0; step < std::ssize(graph.nodes); ++step) {
    const Graph::Node& node = graph.nodes[step];
    for (const size_t input : node.inputs) buffers[roots[input]].upper = step + 1;
    for (size_t id = node.first_output; id < node.first_output + node.output_count; ++id) {
      roots[id] = node.kind == Graph::Kind::kReshape ? roots[node.inputs[0]] : id;
      if (roots[id] != id || model.bundle().symbols()[id].region() != Region::kActivations)
        continue;
      const Graph::Entry& entry = graph.entries[id];
      buffers[id] = {step, step + 1, entry.bytes};
      blocks[entry.storage_id] = std::max(blocks[entry.storage_id], entry.bytes);
    }
  }
  size_t by_storage_id = 0;
  for (const auto& [id, bytes] : blocks) by_storage_id += bytes;
  std::printf(R"({"ferrule": %zu, "tvm": %zu, "live": %zu})",
              model.bundle().size(Region::kActivations), by_storage_id,
              PlanMemory(buffers).peak_live_bytes);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 3) return 2;
  const Module factory = Module::LoadFromFile(argv[2]);
  argc == 4 ? Split(factory, argv[3]) : CountActivations(factory);
}

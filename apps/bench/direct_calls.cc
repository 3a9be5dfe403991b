#include "direct_calls.h"

#include <map>
#include <memory>

#include "executor/graph/graph.h"
#include "ferrule/ferrule.h"
#include "host/library.h"
#include "tvm/runtime/c_backend_api.h"

namespace bench {

Run PrepareDirectCalls(const std::string& library_path) {
  using namespace ferrule;  // NOLINT(google-build-using-namespace)
  struct Call {
    TVMBackendPackedCFunc code;
    int first;
    int count;
  };
  struct State {
    ObjectPtr<Library> library;
    Graph graph;
    std::map<int64_t, NDArray> storage;
    std::vector<DLTensor> tensors;
    std::vector<TVMValue> values;
    std::vector<int> codes;
    std::vector<Call> calls;
  };
  const auto state = std::make_shared<State>();
  state->library = OpenSharedLibrary(library_path);
  state->graph = Graph::Parse(
      LoadLibraryModule(state->library).RequireFunction("get_graph_json")().As<std::string>());
  for (const Graph::Entry& entry : state->graph.entries) {
    NDArray& block = state->storage[entry.storage_id];
    if (!block || block.byte_size() < entry.bytes) block = NDArray::Zeros(entry.shape, entry.dtype);
  }
  for (const Graph::Entry& entry : state->graph.entries) {
    state->tensors.push_back(CompactTensor(state->storage[entry.storage_id].data(), entry.shape,
                                           ToClassic(entry.dtype)));
  }
  for (const Graph::Node& node : state->graph.nodes) {
    if (node.kind != Graph::Kind::kCall) continue;
    state->calls.push_back(
        {reinterpret_cast<TVMBackendPackedCFunc>(state->library->Find(node.function).address),
         static_cast<int>(state->values.size()),
         static_cast<int>(node.inputs.size() + node.output_count)});
    for (const size_t entry : node.inputs)
      state->values.push_back({.v_handle = &state->tensors[entry]});
    for (size_t i = 0; i < node.output_count; ++i)
      state->values.push_back({.v_handle = &state->tensors[node.first_output + i]});
  }
  state->codes.assign(state->values.size(), kTVMDLTensorHandle);
  return [state, values = state->values.data(), codes = state->codes.data()] {
    TVMValue result;
    int result_code = kTVMNullptr;
    for (const Call& call : state->calls)
      call.code(values + call.first, codes, call.count, &result, &result_code, nullptr);
  };
}

}  // namespace bench

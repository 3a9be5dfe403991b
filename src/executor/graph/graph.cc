#include "executor/graph/graph.h"

#include <algorithm>
#include <unordered_set>

#include "core/parse_number.h"
#include "executor/graph/json.h"
#include "ferrule/device/tensor_layout.h"

namespace ferrule {
namespace {

using Kind = Graph::Kind;

size_t Index(const JsonValue& value, size_t count, std::string_view what) {
  const int64_t index = value.AsInt();
  if (static_cast<size_t>(index) >= count)
    Throw(kValueError, what, " ", index, " is out of range: there are ", count);
  return index;
}

// TVM writes a node's numbers as strings.
size_t NumberAttribute(const JsonValue& attributes, std::string_view key, size_t fallback) {
  const std::optional<JsonValue> value = attributes.Find(key);
  if (!value) return fallback;
  if (!value->is_string()) return value->AsInt();
  if (const auto number = ParseNumber<size_t>(value->AsString())) return *number;
  Throw(kValueError, "expected a count in ", Quote(key), " but found ", Quote(value->AsString()));
}

class Parser {
 public:
  explicit Parser(const JsonValue& root) : root_(root) {}

  Graph Parse() {
    const std::vector<JsonValue> nodes = root_["nodes"].Map(std::identity());
    ReadEntries(root_["attrs"]);
    ReadRows(nodes.size());
    for (size_t id = 0; id < nodes.size(); ++id) {
      InContext([&] { ReadNode(nodes[id], id); },
                [&] { return StrCat("node ", id, " ", Quote(graph_.nodes[id].name)); });
    }
    InContext(
        [&] {
          graph_.heads = root_["heads"].Map(
              [&](const JsonValue& head) { return EntryOf(head, nodes.size()); });
        },
        [] { return "heads"; });
    ReadArguments();
    return std::move(graph_);
  }

 private:
  // An attribute is a type tag and a list with an item for each entry.
  template <typename Read>
  auto PerEntry(const JsonValue& attributes, std::string_view key, Read read) const {
    auto items = attributes[key].At(1).Map(read);
    if (items.size() != graph_.entries.size()) {
      Throw(kValueError, Quote(key), " has ", CountOf(items.size(), "item"), " but 'dltype' has ",
            graph_.entries.size());
    }
    return items;
  }

  void ReadEntries(const JsonValue& attributes) {
    graph_.entries = attributes["dltype"].At(1).Map(
        [](const JsonValue& name) { return Graph::Entry{0, DataType::Parse(name.AsString())}; });
    auto shapes = PerEntry(attributes, "shape",
                           [](const JsonValue& shape) { return shape.Map(&JsonValue::AsInt); });
    const auto storage_ids = PerEntry(attributes, "storage_id", &JsonValue::AsInt);
    for (size_t i = 0; i < shapes.size(); ++i) {
      Graph::Entry& entry = graph_.entries[i];
      entry.shape = std::move(shapes[i]);
      entry.bytes = InContext([&] { return ByteSize(entry.shape, entry.dtype); },
                              [&] { return StrCat("entry ", i); });
      entry.storage_id = storage_ids[i];
      if (entry.storage_id < 0)
        Throw(kValueError, "entry ", i, " has the negative storage_id ", entry.storage_id);
    }
    if (attributes.Find("device_index")) {
      for (const int64_t type : PerEntry(attributes, "device_index", &JsonValue::AsInt)) {
        if (type != kDLCPU)
          graph_.unsupported_reason =
              StrCat("the ", DeviceName(static_cast<int>(type)), " device is unsupported");
      }
    }
    if (attributes.Find("storage_scope")) {
      for (const std::string_view scope :
           PerEntry(attributes, "storage_scope", &JsonValue::AsString)) {
        if (!scope.empty() && scope != "global")
          graph_.unsupported_reason = StrCat("the storage scope ", Quote(scope), " is unsupported");
      }
    }
  }

  void ReadRows(size_t node_count) {
    const std::vector<int64_t> rows = root_["node_row_ptr"].Map(&JsonValue::AsInt);
    if (rows.size() != node_count + 1 || rows.front() != 0 ||
        rows.back() != std::ssize(graph_.entries) || !std::is_sorted(rows.begin(), rows.end())) {
      Throw(kValueError, "'node_row_ptr' does not divide ", graph_.entries.size(),
            " entries among ", CountOf(node_count, "node"));
    }
    graph_.nodes.resize(node_count);
    for (size_t id = 0; id < node_count; ++id) {
      graph_.nodes[id].first_output = rows[id];
      graph_.nodes[id].output_count = rows[id + 1] - rows[id];
      for (int64_t entry = rows[id]; entry < rows[id + 1]; ++entry) graph_.entries[entry].node = id;
    }
  }

  // A reference is a node, which must be among the first `node_count`, and one of its outputs.
  size_t EntryOf(const JsonValue& reference, size_t node_count) const {
    const Graph::Node& node = graph_.nodes[Index(reference.At(0), node_count, "earlier node")];
    return node.first_output + Index(reference.At(1), node.output_count, "output");
  }

  void ReadNode(const JsonValue& json, size_t id) {
    Graph::Node& node = graph_.nodes[id];
    node.name = json["name"].AsString();
    node.inputs = json["inputs"].Map([&](const JsonValue& input) { return EntryOf(input, id); });
    const std::string_view op = json["op"].AsString();
    if (op == "null") {
      if (node.output_count != 1 || !node.inputs.empty())
        Throw(kValueError, "an argument must have one output and no inputs");
      return;
    }
    if (op != "tvm_op") Throw(kValueError, "unknown op ", Quote(op));

    const JsonValue attributes = json[json.Find("attr") ? "attr" : "attrs"];
    node.function = attributes["func_name"].AsString();
    node.flatten = NumberAttribute(attributes, "flatten_data", 0) != 0;
    if (NumberAttribute(attributes, "num_inputs", node.inputs.size()) != node.inputs.size() ||
        NumberAttribute(attributes, "num_outputs", node.output_count) != node.output_count) {
      Throw(kValueError, "num_inputs and num_outputs disagree with its ",
            CountOf(node.inputs.size(), "input"), " and ", CountOf(node.output_count, "output"));
    }
    node.kind = node.function == "__nop"    ? Kind::kReshape
                : node.function == "__copy" ? Kind::kCopy
                                            : Kind::kCall;
    // A reshape may carry its new shape as a further input.
    if (node.kind != Kind::kCall &&
        (node.inputs.empty() || node.output_count != 1 ||
         graph_.entries[node.inputs[0]].bytes != graph_.entries[node.first_output].bytes)) {
      Throw(kValueError, node.function, " needs an input and one output of the same size");
    }
  }

  void ReadArguments() {
    std::unordered_set<std::string_view> names;
    graph_.arguments = root_["arg_nodes"].Map([&](const JsonValue& id) {
      const Graph::Node& node = graph_.nodes[Index(id, graph_.nodes.size(), "'arg_nodes': node")];
      if (node.kind != Kind::kArgument)
        Throw(kValueError, "'arg_nodes' lists the operator ", Quote(node.name));
      if (!names.insert(node.name).second)
        Throw(kValueError, "'arg_nodes' lists the name ", Quote(node.name), " twice");
      return node.first_output;
    });
    const auto count =
        std::count_if(graph_.nodes.begin(), graph_.nodes.end(),
                      [](const Graph::Node& node) { return node.kind == Kind::kArgument; });
    if (count != std::ssize(graph_.arguments))
      Throw(kValueError, "'arg_nodes' lists ", graph_.arguments.size(), " of the ", count,
            " arguments");
  }

  JsonValue root_;
  Graph graph_;
};

}  // namespace

Graph Graph::Parse(std::string_view json) {
  return InContext([&] { return Parser(JsonDocument(json).root()).Parse(); },
                   [] { return "in the graph JSON"; });
}

}  // namespace ferrule

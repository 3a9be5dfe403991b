#ifndef FERRULE_EXECUTOR_GRAPH_GRAPH_H_
#define FERRULE_EXECUTOR_GRAPH_GRAPH_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ferrule/core/data_type.h"

namespace ferrule {

// TVM's graph JSON, with every index, type and size checked.
struct Graph {
  // One output of one node.
  struct Entry {
    size_t node = 0;
    DataType dtype;
    std::vector<int64_t> shape;
    size_t bytes = 0;
    int64_t storage_id = 0;
  };

  enum class Kind : uint8_t {
    kArgument,  // An input or a weight.
    kCall,
    kReshape,  // `__nop`: its output is its input under another shape.
    kCopy,
  };

  struct Node {
    Kind kind = Kind::kArgument;
    std::string name;
    std::string function;
    bool flatten = false;        // The function wants every argument as one-dimensional.
    std::vector<size_t> inputs;  // Entries of earlier nodes.
    size_t first_output = 0;
    size_t output_count = 0;
  };

  static Graph Parse(std::string_view json);

  std::vector<Node> nodes;  // In the order that they run.
  std::vector<Entry> entries;
  std::vector<size_t> arguments;   // Entries, in the order of TVM's input indices.
  std::vector<size_t> heads;       // The entries that are outputs.
  std::string unsupported_reason;  // Set if the graph needs more than plain CPU memory.
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GRAPH_GRAPH_H_

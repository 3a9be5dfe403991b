// What a compiler knows about a program's memory: its tensors, and the steps that use them.
#ifndef FERRULE_MEMORY_SCHEDULE_H_
#define FERRULE_MEMORY_SCHEDULE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ferrule/core/data_type.h"
#include "ferrule/core/string.h"

namespace ferrule {

struct FERRULE_API Schedule {
  using Id = size_t;  // A tensor's index.

  enum class Kind : uint8_t { kActivation, kPlaceholder, kConstant, kView };

  struct Tensor {
    std::string name;
    Kind kind;
    DataType dtype;
    std::vector<int64_t> shape;
    Bytes data = nullptr;        // A constant's values, if they are at hand.
    bool allow_short = false;    // A placeholder may be given fewer bytes than it holds.
    Id view_of = 0;              // A view's origin, which comes before it,
    uint64_t view_offset = 0;    // and where in that it starts, in bytes.
    int64_t storage_group = -1;  // An activation's group in another planner; see LiveBuffer.
  };

  // How a step reads a tensor, which decides what may follow a short input.
  enum class Use : uint8_t {
    kWhole,    // All of it.
    kIndexed,  // Only as far as another operand says: the indices or weights of an embedding bag.
    kOffsets,  // As running totals: the offsets of an embedding bag.
  };

  struct Read {
    Read(Id id, Use how = Use::kWhole) : tensor(id), use(how) {}
    Id tensor;
    Use use;
  };

  // A step reads before it writes; a tensor that it updates is in both lists.
  struct Step {
    std::vector<Read> reads;
    std::vector<Id> writes;
  };

  using Function = std::vector<Step>;

  Id AddActivation(std::string name, DataType dtype, std::vector<int64_t> shape) {
    return Add({std::move(name), Kind::kActivation, dtype, std::move(shape)});
  }
  Id AddPlaceholder(std::string name, DataType dtype, std::vector<int64_t> shape,
                    bool allow_short = false) {
    return Add(
        {std::move(name), Kind::kPlaceholder, dtype, std::move(shape), nullptr, allow_short});
  }
  Id AddConstant(std::string name, DataType dtype, std::vector<int64_t> shape,
                 Bytes data = nullptr) {
    return Add({std::move(name), Kind::kConstant, dtype, std::move(shape), std::move(data)});
  }
  Id AddView(std::string name, DataType dtype, std::vector<int64_t> shape, Id origin,
             uint64_t offset = 0) {
    return Add(
        {std::move(name), Kind::kView, dtype, std::move(shape), nullptr, false, origin, offset});
  }
  Id Add(Tensor tensor) {
    tensors.push_back(std::move(tensor));
    return tensors.size() - 1;
  }

  std::vector<Tensor> tensors;
  // They share the constants and placeholders, and their activations overlay each other, so only
  // one can run at a time in one set of regions. With none, there are no activations.
  std::vector<Function> functions;
};

}  // namespace ferrule

#endif  // FERRULE_MEMORY_SCHEDULE_H_

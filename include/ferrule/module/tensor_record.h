// TVM's serialised tensors.
#ifndef FERRULE_MODULE_TENSOR_RECORD_H_
#define FERRULE_MODULE_TENSOR_RECORD_H_

#include <string>
#include <vector>

#include "ferrule/device/ndarray.h"
#include "ferrule/module/binary_io.h"

namespace ferrule {

// A stored tensor whose data is left where it lies, at any alignment.
struct FERRULE_API TensorRecord {
  DataType dtype;
  std::vector<int64_t> shape;
  Bytes data;

  static TensorRecord Read(BinaryReader& reader);
  void Write(BinaryWriter& writer) const;

  DLTensor tensor() const { return CompactTensor(data.data(), shape, dtype); }

  // For kernels to read: the data where it lies if that is aligned, and otherwise a copy.
  NDArray ToArray() const;
};

// A compact CPU tensor's bytes, where they lie; empty for a null one.
FERRULE_API Bytes BytesOf(const NDArray& array);

// A copy in which a package's constants can be used where they lie.
FERRULE_API Bytes AlignedCopy(std::string_view bytes);

// Names, then as many tensors: the body of a `.params` file and of several kinds of module.
struct FERRULE_API NamedTensors {
  std::vector<std::string> names;
  std::vector<TensorRecord> tensors;

  static NamedTensors Read(BinaryReader& reader);
  void Write(BinaryWriter& writer) const;
  // Executor factories put the number of tensors before the names instead of after them.
  static NamedTensors ReadCountFirst(BinaryReader& reader);
  void WriteCountFirst(BinaryWriter& writer) const;
};

}  // namespace ferrule

#endif  // FERRULE_MODULE_TENSOR_RECORD_H_

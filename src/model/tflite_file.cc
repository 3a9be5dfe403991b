#include "model/tflite_file.h"

#include <flatbuffers/flatbuffers.h>

#include <array>
#include <cstring>
#include <optional>

#include "ferrule/device/tensor_layout.h"
#include "model/tflite_operator_names.h"

namespace ferrule {
namespace {

// Tensor types by their number in the schema; an empty one has no tensor form here.
constexpr std::array<DataType, 19> kTypes = {
    DataType::Float(32), DataType::Float(16), DataType::Int(32),
    DataType::UInt(8),   DataType::Int(64),   DataType(),
    DataType::Bool(),    DataType::Int(16),   DataType(DataType::kComplex, 64),
    DataType::Int(8),    DataType::Float(64), DataType(DataType::kComplex, 128),
    DataType::UInt(64),  DataType(),          DataType(),
    DataType::UInt(32),  DataType::UInt(16),  DataType(),
    DataType::BFloat(16)};

struct Context {
  const Bytes& content;
  flatbuffers::Verifier verifier;
  int64_t budget;  // Tables may share a vector, so a small file could otherwise unfold without end.

  static void Require(bool valid) {
    if (!valid) Throw(kValueError, "the .tflite file is truncated or corrupt");
  }
};

// A table whose fields, by their position in the schema, are verified as they are read.
class Table {
 public:
  Table(Context& context, const flatbuffers::Table* table) : context_(context), table_(table) {
    Context::Require(table->VerifyTableStart(context.verifier) && context.verifier.EndTable());
  }

  template <typename T>
  T Scalar(int field) const {
    Context::Require(table_->VerifyField<T>(context_.verifier, Slot(field), sizeof(T)));
    return table_->GetField<T>(Slot(field), 0);
  }

  template <typename T>
  std::string_view Raw(int field) const {
    const auto* vector = Pointer<flatbuffers::Vector<T>>(field);
    if (vector == nullptr) return "";
    Context::Require(context_.verifier.VerifyVector(vector));
    return {reinterpret_cast<const char*>(vector->Data()), vector->size() * sizeof(T)};
  }

  template <typename T>
  std::vector<T> List(int field) const {
    const std::string_view bytes = Raw<T>(field);
    Context::Require((context_.budget -= std::ssize(bytes)) >= 0);
    std::vector<T> items(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(items.data()), bytes.size());
    return items;
  }

  std::string Text(int field) const {
    const std::vector<char> text = List<char>(field);
    return {text.begin(), text.end()};
  }

  Bytes Data(int field) const { return Bytes::View(Raw<char>(field), context_.content); }

  std::optional<Table> Child(int field) const {
    const auto* child = Pointer<flatbuffers::Table>(field);
    return child != nullptr ? std::optional(Table(context_, child)) : std::nullopt;
  }

  std::vector<Table> Children(int field) const {
    const std::string_view offsets = Raw<flatbuffers::uoffset_t>(field);
    std::vector<Table> children;
    for (size_t at = 0; at < offsets.size(); at += sizeof(flatbuffers::uoffset_t)) {
      children.push_back(Follow(context_, offsets.data() + at - context_.content.data()));
    }
    return children;
  }

  static Table Follow(Context& context, size_t position) {
    const flatbuffers::uoffset_t offset = context.verifier.VerifyOffset(position);
    Context::Require(offset != 0);
    return {context, reinterpret_cast<const flatbuffers::Table*>(context.content.data() + position +
                                                                 offset)};
  }

 private:
  static flatbuffers::voffset_t Slot(int field) { return 4 + 2 * field; }

  template <typename T>
  const T* Pointer(int field) const {
    Context::Require(table_->VerifyOffset(context_.verifier, Slot(field)));
    return table_->GetPointer<const T*>(Slot(field));
  }

  Context& context_;
  const flatbuffers::Table* table_;
};

template <typename T>
const T& Item(const std::vector<T>& items, uint32_t index, std::string_view what) {
  if (index >= items.size())
    Throw(kValueError, "the .tflite file refers to ", what, " ", index, " of ", items.size());
  return items[index];
}

TfliteFile::Tensor ReadTensor(const Table& table, const std::vector<Table>& buffers) {
  const std::vector<int32_t> shape = table.List<int32_t>(0);
  const auto type = table.Scalar<uint8_t>(1);
  TfliteFile::Tensor tensor = {table.Text(3),
                               type < kTypes.size() ? kTypes[type] : DataType(),
                               {shape.begin(), shape.end()}};
  if (const Bytes data = Item(buffers, table.Scalar<uint32_t>(2), "buffer").Data(0); !data.empty())
    tensor.data = data;
  tensor.is_variable = table.Scalar<uint8_t>(5) != 0;
  if (const std::optional<Table> quantization = table.Child(4)) {
    const std::vector<float> scales = quantization->List<float>(2);
    const std::vector<int64_t> zero_points = quantization->List<int64_t>(3);
    if (scales.size() == 1) tensor.scale = scales[0];
    if (scales.size() == 1 && !zero_points.empty()) tensor.zero_point = zero_points[0];
  }
  return tensor;
}

std::string OperatorName(const Table& code) {
  // Small numbers are also, or only, in an older field of one byte.
  const int number = std::max<int>(code.Scalar<int8_t>(0), code.Scalar<int32_t>(3));
  const std::string name = TfliteOperatorName(number);
  return name == "CUSTOM" ? code.Text(1) : name;
}

// Three words of header, and then an offset for each tensor.
void ReadArenaOffsets(const Table& model, const std::vector<Table>& buffers, TfliteFile& file) {
  for (const Table& entry : model.Children(6)) {
    if (entry.Text(0) != "OfflineMemoryAllocation") continue;
    const std::string_view words = Item(buffers, entry.Scalar<uint32_t>(1), "buffer").Raw<char>(0);
    for (size_t i = 0; i < file.tensors.size() && 4 * (i + 4) <= words.size(); ++i) {
      int32_t offset = 0;
      std::memcpy(&offset, words.data() + 4 * (i + 3), sizeof(offset));
      file.tensors[i].arena_offset = offset;
    }
    return;
  }
}

}  // namespace

TfliteFile TfliteFile::Parse(const Bytes& content) {
  if (content.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    Throw(kValueError, "a .tflite file must be smaller than 2 GiB");
  Context context = {content,
                     {reinterpret_cast<const uint8_t*>(content.data()), content.size()},
                     16 * std::ssize(content)};
  const Table model = Table::Follow(context, 0);
  const std::vector<Table> buffers = model.Children(4);
  const std::vector<Table> codes = model.Children(1);
  const Table graph = Item(model.Children(2), 0, "subgraph");

  TfliteFile file;
  for (const Table& tensor : graph.Children(0)) file.tensors.push_back(ReadTensor(tensor, buffers));
  const auto tensor_list = [&](const Table& table, int field) {
    std::vector<size_t> indices;
    for (const int32_t index : table.List<int32_t>(field)) {
      if (index != -1)
        indices.push_back(&Item(file.tensors, index, "tensor") - file.tensors.data());
    }
    return indices;
  };
  file.inputs = tensor_list(graph, 1);
  file.outputs = tensor_list(graph, 2);
  for (const Table& op : graph.Children(3)) {
    file.operators.push_back({OperatorName(Item(codes, op.Scalar<uint32_t>(0), "operator code")),
                              tensor_list(op, 1), tensor_list(op, 2), op.Data(5)});
  }
  ReadArenaOffsets(model, buffers, file);
  return file;
}

}  // namespace ferrule

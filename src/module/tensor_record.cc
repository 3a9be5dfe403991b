#include "ferrule/module/tensor_record.h"

#include "module/mapped_memory.h"

namespace ferrule {
namespace {

constexpr uint64_t kTensorMagic = 0xDD5E40F096B4A13F;

NamedTensors ReadTensorsFor(std::vector<std::string> names, uint64_t count, BinaryReader& reader) {
  if (names.size() != count)
    Throw(kValueError, "found ", CountOf(names.size(), "name"), " for ", CountOf(count, "tensor"));
  NamedTensors result{std::move(names), {}};
  for (const std::string& name : result.names) {
    result.tensors.push_back(InContext([&] { return TensorRecord::Read(reader); },
                                       [&] { return "reading " + Quote(name); }));
  }
  return result;
}

}  // namespace

TensorRecord TensorRecord::Read(BinaryReader& reader) {
  if (reader.Read<uint64_t>() != kTensorMagic) {
    Throw(kValueError, "the data is corrupt: a stored tensor has the wrong magic number");
  }
  reader.Read<uint64_t>();  // Reserved.
  reader.Read<uint64_t>();  // The device, always the CPU.
  const auto rank = reader.Read<uint32_t>();
  if (rank > kMaxRank)
    Throw(kValueError, "a stored tensor has rank ", rank, "; the limit is ", kMaxRank);
  TensorRecord record;
  const auto dtype = reader.Read<DLDataType>();
  record.dtype = reader.dialect() == Dialect::kClassicTvm ? FromClassic(dtype) : DataType(dtype);
  for (uint32_t axis = 0; axis < rank; ++axis) record.shape.push_back(reader.Read<int64_t>());
  const size_t size = ByteSize(record.shape, record.dtype);
  record.data = reader.ReadBlock();
  if (record.data.size() != size) {
    Throw(kValueError, "a stored ", DescribeTensor(record.dtype, record.shape), " declares ",
          record.data.size(), " bytes, not ", size);
  }
  return record;
}

void TensorRecord::Write(BinaryWriter& writer) const {
  writer.Write(kTensorMagic);
  writer.Write<uint64_t>(0);
  writer.Write(kCpu);
  writer.Write(static_cast<uint32_t>(shape.size()));
  writer.Write(writer.in_package() ? DLDataType{dtype} : ToClassic(dtype));
  for (const int64_t extent : shape) writer.Write(extent);
  writer.WriteBlock(data);
}

NDArray TensorRecord::ToArray() const {
  if (!data.empty() && IsKernelReady(tensor())) return NDArray::FromExternal(tensor(), data);
  NDArray copy = NDArray::Empty(shape, dtype);
  CopyAndEvict(data, copy.data());
  return copy;
}

Bytes AlignedCopy(std::string_view bytes) {
  return BytesOf(
      NDArray::CopyOf(CompactTensor(bytes.data(), {std::ssize(bytes)}, DataType::UInt(8))));
}

Bytes BytesOf(const NDArray& array) {
  return array ? Bytes::View({array.data<char>(), array.byte_size()}, array) : Bytes();
}

NamedTensors NamedTensors::Read(BinaryReader& reader) {
  std::vector<std::string> names = reader.ReadStrings();
  return ReadTensorsFor(std::move(names), reader.Read<uint64_t>(), reader);
}

NamedTensors NamedTensors::ReadCountFirst(BinaryReader& reader) {
  const auto count = reader.Read<uint64_t>();
  return ReadTensorsFor(reader.ReadStrings(), count, reader);
}

void NamedTensors::WriteCountFirst(BinaryWriter& writer) const {
  writer.Write<uint64_t>(tensors.size());
  writer.WriteStrings(names);
  for (const TensorRecord& tensor : tensors) tensor.Write(writer);
}

void NamedTensors::Write(BinaryWriter& writer) const {
  writer.WriteStrings(names);
  writer.WriteVector(tensors, [&](const TensorRecord& tensor) { tensor.Write(writer); });
}

}  // namespace ferrule

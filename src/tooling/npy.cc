#include "ferrule/tooling/npy.h"

#include <algorithm>
#include <array>

#include "core/parse_number.h"
#include "ferrule/module/binary_io.h"
#include "module/mapped_memory.h"
#include "tooling/npy_header.h"

namespace ferrule {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The last two are how ml_dtypes writes them; plain untyped bytes are "|V2".
constexpr std::array<std::pair<std::string_view, DataType>, 16> kDescriptors = {{
    {"|b1", DataType::Bool()},
    {"|i1", DataType::Int(8)},
    {"<i2", DataType::Int(16)},
    {"<i4", DataType::Int(32)},
    {"<i8", DataType::Int(64)},
    {"|u1", DataType::UInt(8)},
    {"<u2", DataType::UInt(16)},
    {"<u4", DataType::UInt(32)},
    {"<u8", DataType::UInt(64)},
    {"<f2", DataType::Float(16)},
    {"<f4", DataType::Float(32)},
    {"<f8", DataType::Float(64)},
    {"<c8", {DataType::kComplex, 64}},
    {"<c16", {DataType::kComplex, 128}},
    {"<V2", DataType::BFloat(16)},
    {"<f1", {DataType::kFloat8E5M2, 8}},
}};

DataType UntypedBytes(uint16_t size) {
  return size < 32 ? DataType(DataType::kHandle, 8 * size) : DataType(DataType::kHandle, 8, size);
}

DataType ParseDescriptor(std::string_view descr) {
  const std::string_view body =
      descr.substr(std::min(descr.size(), descr.find_first_not_of("<>|=")));
  if (body.starts_with('O'))
    Throw(kTypeError, "the array holds pickled Python objects, which are never loaded");
  for (const auto& [known, dtype] : kDescriptors) {
    if (body == known.substr(1) && descr != "|V2") return dtype;
  }
  const uint16_t size =
      body.starts_with('V') ? ParseNumber<uint16_t>(body.substr(1)).value_or(0) : 0;
  if (size == 0)
    Throw(kTypeError, "the array's dtype, ", Quote(descr),
          ", is not a tensor element type; convert it with astype");
  return UntypedBytes(size);
}

std::string Descriptor(DataType dtype) {
  for (const auto& [descr, known] : kDescriptors) {
    // NumPy writes "<f1" but cannot read it.
    if (dtype == known && descr != "<f1") return std::string(descr);
  }
  return StrCat("|V", dtype.bytes());
}

void SwapBytes(const NDArray& array) {
  const DataType dtype = array.dtype();
  const size_t width = dtype.code == DataType::kComplex ? dtype.bytes() / 2 : dtype.bytes();
  char* const end = array.data<char>() + array.byte_size();
  for (char* at = array.data<char>(); at != end; at += width) std::reverse(at, at + width);
}

NDArray Decode(const NpyFields& fields, DataType dtype, const Bytes& data) {
  DLTensor stored = CompactTensor(data.data(), fields.shape, dtype);
  std::vector<int64_t> strides;
  if (fields.fortran_order) {
    int64_t stride = 1;
    for (const int64_t extent : fields.shape)
      strides.push_back(std::exchange(stride, stride * extent));
    stored.strides = strides.data();
  }
  const bool swapped = fields.descr.starts_with('>') && dtype.code != DataType::kHandle;
  if (!swapped && IsKernelReady(stored)) return NDArray::FromExternal(stored, data);

  NDArray array = NDArray::Empty(fields.shape, dtype);
  IsCompact(stored) ? CopyAndEvict(data, array.data()) : array.CopyFrom(stored);
  if (swapped) SwapBytes(array);
  return array;
}

}  // namespace

bool IsNpy(std::string_view content) { return content.starts_with(kMagic); }

NDArray ReadNpy(const Bytes& content, size_t* offset) {
  const std::string_view rest = content.view().substr(*offset);
  if (!IsNpy(rest)) Throw(kValueError, "there is no .npy array at byte ", *offset);
  BinaryReader reader(Bytes::View(rest.substr(kMagic.size()), content));
  const auto [major, minor] = reader.Read<std::array<uint8_t, 2>>();
  if (major < 1 || major > 3 || minor != 0)
    Throw(kValueError, ".npy version ", major, ".", minor, " is unknown; 1.0 to 3.0 are supported");
  const size_t header_size = major == 1 ? reader.Read<uint16_t>() : reader.Read<uint32_t>();
  if (header_size > kMaxNpyHeaderBytes) {
    Throw(kValueError, "the .npy header's ", header_size, " bytes are past the limit of ",
          kMaxNpyHeaderBytes);
  }
  const NpyFields fields = NpyFields::Parse(reader.ReadBytes(header_size));
  const DataType dtype = ParseDescriptor(fields.descr);
  const Bytes data = reader.ReadBytes(ByteSize(fields.shape, dtype));
  *offset = data.data() + data.size() - content.data();
  return Decode(fields, dtype, data);
}

std::string NpyHeader(DataType dtype, ShapeView shape) {
  std::string text = StrCat(
      "{'descr': '", Descriptor(dtype), "', 'fortran_order': False, 'shape': (",
      Join(shape, [](int64_t extent) { return extent; }), shape.size() == 1 ? ",), }" : "), }");
  // NumPy pads to 64 bytes; a multiple of that lets kernels use a mapped file in place.
  constexpr size_t kPrefix = kMagic.size() + 4;
  text.append(kAlignment - 1 - (kPrefix + text.size()) % kAlignment, ' ').push_back('\n');
  const std::array<char, 4> version_and_size = {1, 0, static_cast<char>(text.size()),
                                                static_cast<char>(text.size() >> 8)};
  return StrCat(kMagic, std::string_view(version_and_size.data(), 4), text);
}

NDArray RecoverDataType(const NDArray& array, DataType wanted) {
  const bool untyped = array.dtype().code == DataType::kHandle && Descriptor(wanted)[1] == 'V';
  return untyped && array.dtype().bytes() == wanted.bytes()
             ? array.CreateView(array.shape(), wanted)
             : array;
}

}  // namespace ferrule

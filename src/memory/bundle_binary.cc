// The binary form of a RuntimeBundle, which docs/memory.md specifies.
#include "ferrule/memory/runtime_bundle.h"
#include "ferrule/module/binary_io.h"
#include "module/mapped_memory.h"

namespace ferrule {
namespace {

constexpr uint64_t kMagic = 0x454C444E424C5246;  // "FRLBNDLE".
constexpr uint32_t kVersion = 1;

void WriteOptional(BinaryWriter& writer, bool present, std::string_view bytes) {
  writer.Write<uint8_t>(present ? 1 : 0);
  if (present) writer.WriteString(bytes);
}

bool ReadFlag(BinaryReader& reader) {
  const auto flag = reader.Read<uint8_t>();
  if (flag > 1) Throw(kValueError, "the bundle is corrupt: a flag is ", flag);
  return flag != 0;
}

Bytes ReadOptional(BinaryReader& reader) {
  return ReadFlag(reader) ? reader.ReadSizedBytes() : Bytes(nullptr);
}

}  // namespace

void RuntimeBundle::Save(dmlc::Stream* stream) const {
  BinaryWriter writer(stream);
  writer.Write(kMagic);
  writer.Write(kVersion);
  writer.Write(layout_.sizes);
  writer.Write(layout_.alignment);
  writer.Write(layout_.contiguous);
  writer.WriteVector(symbols_, [&](const Symbol& symbol) {
    writer.WriteString(symbol.name);
    writer.Write(symbol.category);
    writer.Write<DLDataType>(symbol.dtype);
    writer.WriteVector(symbol.shape);
    writer.Write(symbol.offset);
    writer.Write(symbol.size);
    writer.Write(symbol.input);
    writer.Write(symbol.output);
    writer.Write(symbol.short_input);
    writer.WriteString(symbol.root);
    WriteOptional(writer, symbol.data.defined(), symbol.data);
  });
  WriteOptional(
      writer, constants_.defined(),
      constants_ ? std::string_view(constants_.data<char>(), constants_.byte_size()) : "");
}

RuntimeBundle RuntimeBundle::Load(dmlc::Stream* stream) {
  BinaryReader reader(stream);
  if (reader.Read<uint64_t>() != kMagic) Throw(kValueError, "the data is not a runtime bundle");
  if (const auto version = reader.Read<uint32_t>(); version != kVersion) {
    Throw(kNotImplementedError, "the bundle has version ", version, "; this release reads version ",
          kVersion);
  }
  const BundleLayout layout = {reader.Read<std::array<uint64_t, 3>>(), reader.Read<uint64_t>(),
                               ReadFlag(reader)};
  const auto read_symbol = [&] {
    return Symbol{reader.ReadString(),       reader.Read<SymbolCategory>(),
                  reader.Read<DLDataType>(), reader.ReadVector<int64_t>(),
                  reader.Read<uint64_t>(),   reader.Read<uint64_t>(),
                  ReadFlag(reader),          ReadFlag(reader),
                  reader.Read<ShortInput>(), reader.ReadString(),
                  ReadOptional(reader)};
  };
  RuntimeBundle bundle(reader.ReadVector(read_symbol), layout);
  if (const Bytes stored = ReadOptional(reader)) {
    const NDArray block = bundle.AllocateBytes(stored.size());
    CopyAndEvict(stored, block.data());
    bundle.AdoptConstants(block);
  }
  return bundle;
}

}  // namespace ferrule

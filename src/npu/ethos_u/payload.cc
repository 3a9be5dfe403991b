#include "npu/ethos_u/payload.h"

#include "ferrule/module/binary_io.h"

namespace ferrule::ethos_u {
namespace {

void Configure(uint32_t word, Payload& payload) {
  const uint32_t product = word >> 28;
  const uint32_t macs = 1U << (word & 15);
  if (product > 1) {
    Throw(kNotImplementedError,
          "the model is compiled for the Ethos-U85 or later, which is not emulated; compile it "
          "again with "
          "`vela --accelerator-config ethos-u55-128`, or another U55 or U65 configuration");
  }
  payload.is_u65 = product == 1;
  payload.cores = macs == 512 ? 2 : 1;
  payload.micro_block_depth = macs == 32 ? 4 : 8;
  payload.shared_ram_bytes = static_cast<int>(word >> 8 & 255) * 1024 / payload.cores;
  if (macs < 32 || macs > 512 || payload.shared_ram_bytes < 2048)
    Throw(kValueError, "no Ethos-U has the configuration word ", word);
}

// Tags, told apart by their low byte.
void ReadVersion1(BinaryReader& reader, Payload& payload) {
  constexpr uint8_t kConfiguration = 1;
  constexpr uint8_t kStream = 2;
  constexpr uint8_t kPadding = 5;
  while (true) {
    const auto tag = reader.Read<uint32_t>();
    const uint8_t kind = tag & 255;
    if (kind == kConfiguration) {
      Configure(reader.Read<uint32_t>(), payload);
      reader.Read<uint32_t>();  // The architecture's version.
    } else if (kind == kStream && payload.shared_ram_bytes != 0) {
      payload.commands = reader.ReadBytes(uint64_t{4} * ((tag >> 8 & 255) << 16 | tag >> 16));
      return;
    } else if (kind != kPadding) {
      Throw(kValueError, "the driver payload has an unexpected tag, ", kind);
    }
  }
}

// One entry: a type, a length, a block of metadata, and the stream.
void ReadVersion2(BinaryReader& reader, Payload& payload) {
  constexpr uint32_t kLocalAddressing = 2;
  const auto major = reader.Read<uint16_t>();
  reader.ReadBytes(10);  // The minor version and the total length.
  if (major != 1 || reader.Read<uint32_t>() != 1)
    Throw(kNotImplementedError, "this kind of COP2 payload is unknown");
  const auto length = reader.Read<uint32_t>();
  const auto metadata_length = reader.Read<uint32_t>();
  BinaryReader metadata(reader.ReadBytes(metadata_length));
  metadata.ReadBytes(12);  // A magic word, a version and a length.
  Configure(metadata.Read<uint32_t>(), payload);
  metadata.Read<uint32_t>();
  payload.separate_io = (metadata.Read<uint32_t>() & kLocalAddressing) != 0;
  payload.commands = reader.ReadBytes(uint64_t{length} - metadata_length - 4);
}

}  // namespace

Payload Payload::Parse(std::string_view bytes) {
  const bool is_version_1 = bytes.starts_with("COP1");
  if (!is_version_1 && !bytes.starts_with("COP2"))
    Throw(kValueError, "the driver payload begins with neither COP1 nor COP2");
  Payload payload;
  BinaryReader reader(Bytes::View(bytes.substr(4), nullptr));
  is_version_1 ? ReadVersion1(reader, payload) : ReadVersion2(reader, payload);
  return payload;
}

}  // namespace ferrule::ethos_u

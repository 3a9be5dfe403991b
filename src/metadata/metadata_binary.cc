#include "metadata/metadata_binary.h"

#include "ferrule/module/tensor_record.h"
#include "metadata/metadata_builder.h"

namespace ferrule {

void WriteMetadata(const Metadata& metadata, BinaryWriter& writer) {
  writer.Write(metadata->version());
  writer.WriteString(metadata->mod_name());
  for (const TensorInfos& tensors :
       {metadata->inputs(), metadata->outputs(), metadata->workspace_pools()}) {
    writer.WriteVector(tensors, [&](const TensorInfo& tensor) {
      writer.WriteString(tensor->name());
      writer.Write<DLDataType>(tensor->dtype());
      writer.WriteVector(tensor->shape());
      writer.Write(tensor->scale());
      writer.Write(tensor->zero_point());
      writer.WriteString(tensor->layout());
      writer.WriteVector(tensor->dimension_names(),
                         [&](const String& name) { writer.WriteString(name); });
      writer.Write(tensor->has_rank());
    });
  }
  writer.WriteVector(metadata->constant_pools(), [&](const ConstantInfo& constant) {
    writer.WriteString(constant->name_hint());
    writer.Write(constant->byte_offset());
    writer.WriteBlock(Bytes(WriteToString([&](dmlc::Stream* stream) {
      BinaryWriter record_writer(stream);
      constant->record().Write(record_writer);
    })));
  });
}

Metadata ReadMetadata(BinaryReader& reader) {
  const auto version = reader.Read<int64_t>();
  MetadataBuilder builder(reader.ReadString());
  for (const auto role :
       {MetadataBuilder::kInput, MetadataBuilder::kOutput, MetadataBuilder::kWorkspacePool}) {
    for (auto count = reader.Read<uint64_t>(); count > 0; --count) {
      builder.AddTensor(
          role, {reader.ReadString(), reader.Read<DLDataType>(), reader.ReadVector<int64_t>(),
                 reader.Read<double>(), reader.Read<int64_t>(), reader.ReadString(),
                 reader.ReadStrings(), reader.Read<uint8_t>() != 0});
    }
  }
  for (auto count = reader.Read<uint64_t>(); count > 0; --count) {
    const std::string name = reader.ReadString();
    const auto offset = reader.Read<int64_t>();
    builder.AddConstant(name, offset, reader.ReadBlock());
  }
  return builder.Finish(version);
}

}  // namespace ferrule

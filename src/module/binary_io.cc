#include "ferrule/module/binary_io.h"

#include <dmlc/io.h>

#include <algorithm>

#include "module/block_table.h"

namespace ferrule {
namespace {

// Stream::Write returns void in dmlc-core 0.5, and a size in later revisions.
using WriteResult = decltype(std::declval<dmlc::Stream>().Write(nullptr, size_t{0}));

class StringStream final : public dmlc::Stream {
 public:
  size_t Read(void* /*destination*/, size_t /*size*/) override { return 0; }
  WriteResult Write(const void* source, size_t size) override {
    text.append(static_cast<const char*>(source), size);
    return static_cast<WriteResult>(size);
  }

  std::string text;
  BlockTable* blocks = nullptr;
};

[[noreturn]] void ThrowTruncated(uint64_t wanted, uint64_t left) {
  Throw(kValueError, "the data is truncated or corrupt: ", wanted, " more bytes are needed but ",
        left, " are left");
}

}  // namespace

class MemoryStream final : public dmlc::Stream {
 public:
  MemoryStream(Bytes bytes, Dialect written_in, Bytes bulk)
      : dialect(written_in),
        blocks(std::move(bulk)),
        bytes_(std::move(bytes)),
        rest_(bytes_.view()) {}

  size_t Read(void* destination, size_t size) override {
    const size_t count = rest_.copy(static_cast<char*>(destination), size);
    rest_.remove_prefix(count);
    return count;
  }

  WriteResult Write(const void* /*source*/, size_t /*size*/) override {
    Throw(kValueError, "this stream is read-only");
  }

  Bytes Share(uint64_t size) {
    if (size > rest_.size()) ThrowTruncated(size, rest_.size());
    const std::string_view part = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return Bytes::View(part, bytes_);
  }

  const Dialect dialect;
  const Bytes blocks;

 private:
  Bytes bytes_;
  std::string_view rest_;
};

BinaryReader::BinaryReader(dmlc::Stream* stream)
    : stream_(stream), memory_(dynamic_cast<MemoryStream*>(stream)) {
  if (stream == nullptr) Throw(kValueError, "the stream is null");
}

BinaryReader::BinaryReader(Bytes bytes, Dialect dialect, Bytes blocks)
    : owned_(std::make_unique<MemoryStream>(std::move(bytes), dialect, std::move(blocks))),
      stream_(owned_.get()),
      memory_(owned_.get()) {}

BinaryReader::~BinaryReader() = default;

void BinaryReader::ReadInto(void* destination, size_t size) {
  for (size_t done = 0; done < size;) {
    const size_t count = stream_->Read(static_cast<char*>(destination) + done, size - done);
    if (count == 0) ThrowTruncated(size, done);
    done += count;
  }
}

Bytes BinaryReader::ReadBytes(uint64_t size) {
  if (memory_ != nullptr) return memory_->Share(size);
  constexpr uint64_t kChunk = 1 << 16;
  std::string bytes;
  while (bytes.size() < size) {
    const size_t done = bytes.size();
    bytes.resize(done + std::min(kChunk, size - done));
    ReadInto(bytes.data() + done, bytes.size() - done);
  }
  return Bytes(bytes);
}

Dialect BinaryReader::dialect() const {
  return memory_ != nullptr ? memory_->dialect : Dialect::kClassicTvm;
}

Bytes BinaryReader::ReadBlock() {
  if (!in_package()) return ReadSizedBytes();
  const auto size = Read<uint64_t>();
  const auto offset = Read<uint64_t>();
  if (offset > memory_->blocks.size() || size > memory_->blocks.size() - offset)
    Throw(kValueError, "the data is corrupt: a block lies outside the package");
  return memory_->blocks.Slice(offset, size);
}

void BinaryReader::ExpectEnd() {
  char extra = 0;
  if (stream_->Read(&extra, 1) != 0)
    Throw(kValueError, "the data is corrupt: bytes follow its end");
}

BinaryWriter::BinaryWriter(dmlc::Stream* stream) : stream_(stream) {
  const auto* ours = dynamic_cast<const StringStream*>(stream);
  blocks_ = ours != nullptr ? ours->blocks : nullptr;
}

void BinaryWriter::WriteBlock(const Bytes& block) {
  if (!in_package()) return WriteString(block);
  Write<uint64_t>(block.size());
  Write(blocks_->Place(block));
}

void BinaryWriter::WriteBytes(std::string_view bytes) {
  stream_->Write(bytes.data(), bytes.size());
}

std::string WriteToString(void (*write)(void*, dmlc::Stream*), void* context, BlockTable* blocks) {
  StringStream stream;
  stream.blocks = blocks;
  write(context, &stream);
  return std::move(stream.text);
}

}  // namespace ferrule

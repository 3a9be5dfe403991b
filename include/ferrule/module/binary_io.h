// Little-endian reading and writing on a dmlc::Stream, in the encoding that TVM uses: a string is
// a 64-bit length and bytes, and a vector a 64-bit count and items.
#ifndef FERRULE_MODULE_BINARY_IO_H_
#define FERRULE_MODULE_BINARY_IO_H_

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ferrule/core/string.h"

namespace dmlc {
class Stream;
}

namespace ferrule {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "Ferrule supports 64-bit little-endian machines");

class BlockTable;
class MemoryStream;

// Who wrote a stream, or is to read it.
enum class Dialect : uint8_t { kClassicTvm, kCurrentTvm, kPackage };

// Safe on untrusted bytes: running out is an error, and no length or count makes it allocate
// more than it has really read.
class FERRULE_API BinaryReader {
 public:
  explicit BinaryReader(dmlc::Stream* stream);
  // `blocks` is the bulk data of a package.
  explicit BinaryReader(Bytes bytes, Dialect dialect = Dialect::kClassicTvm,
                        Bytes blocks = nullptr);
  ~BinaryReader();

  dmlc::Stream* stream() const { return stream_; }
  Dialect dialect() const;
  bool in_package() const { return dialect() == Dialect::kPackage; }

  template <typename T>
    requires std::is_trivially_copyable_v<T>
  T Read() {
    T value;
    ReadInto(&value, sizeof(value));
    return value;
  }

  // A count, then that many results of `read_item()`, which must consume at least one byte.
  template <typename ReadItem>
  auto ReadVector(ReadItem read_item) {
    std::vector<decltype(read_item())> items;
    for (auto count = Read<uint64_t>(); count > 0; --count) items.push_back(read_item());
    return items;
  }
  template <typename T>
  std::vector<T> ReadVector() {
    return ReadVector([this] { return Read<T>(); });
  }

  // Bytes that are in memory already are shared, not copied.
  Bytes ReadBytes(uint64_t size);
  Bytes ReadSizedBytes() { return ReadBytes(Read<uint64_t>()); }
  std::string ReadString() { return std::string(ReadSizedBytes().view()); }
  std::vector<std::string> ReadStrings() {
    return ReadVector([this] { return ReadString(); });
  }

  // What WriteBlock wrote. In a package it is aligned, read-only and used where it is mapped.
  Bytes ReadBlock();

  // An error if anything is left.
  void ExpectEnd();

 private:
  void ReadInto(void* destination, size_t size);

  std::unique_ptr<MemoryStream> owned_;
  dmlc::Stream* stream_;
  MemoryStream* memory_;  // The stream again, if it is one of ours.
};

class FERRULE_API BinaryWriter {
 public:
  explicit BinaryWriter(dmlc::Stream* stream);

  bool in_package() const { return blocks_ != nullptr; }

  // For bulk data, such as weights. A package stores it once and apart; elsewhere it is a string.
  void WriteBlock(const Bytes& block);

  template <typename T>
    requires std::has_unique_object_representations_v<T> || std::is_floating_point_v<T>
  void Write(T value) {
    WriteBytes({reinterpret_cast<const char*>(&value), sizeof(value)});
  }

  template <typename Range, typename WriteItem>
  void WriteVector(const Range& items, WriteItem write_item) {
    Write<uint64_t>(items.size());
    for (const auto& item : items) write_item(item);
  }
  template <typename Range>
  void WriteVector(const Range& items) {
    WriteVector(items, [this](auto item) { this->Write(item); });
  }

  void WriteBytes(std::string_view bytes);
  void WriteString(std::string_view text) {
    Write<uint64_t>(text.size());
    WriteBytes(text);
  }
  void WriteStrings(std::span<const std::string> texts) {
    WriteVector(texts, [this](const std::string& text) { WriteString(text); });
  }

 private:
  dmlc::Stream* stream_;
  BlockTable* blocks_;
};

// What `write(stream)` writes. With `blocks`, the stream is part of a package.
FERRULE_API std::string WriteToString(void (*write)(void* context, dmlc::Stream*), void* context,
                                      BlockTable* blocks);

template <typename Write>
std::string WriteToString(Write write, BlockTable* blocks = nullptr) {
  return WriteToString(
      [](void* context, dmlc::Stream* stream) { (*static_cast<Write*>(context))(stream); }, &write,
      blocks);
}

}  // namespace ferrule

#endif  // FERRULE_MODULE_BINARY_IO_H_

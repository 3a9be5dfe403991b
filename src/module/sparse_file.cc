#include "module/sparse_file.h"

#include <algorithm>

#include "ferrule/device/tensor_layout.h"

namespace ferrule {

SparseFile SparseFile::Of(const Bytes& content, std::vector<std::string_view> holes) {
  std::erase_if(holes, [](std::string_view hole) { return hole.empty(); });
  holes.push_back(content.view().substr(content.size()));
  std::ranges::sort(holes, {}, [](std::string_view hole) { return hole.data(); });
  SparseFile file = {content.size(), {}};
  uint64_t done = 0;
  for (const std::string_view hole : holes) {
    const uint64_t start = hole.data() - content.data();
    if (start > done) file.pieces.push_back({done, content.Slice(done, start - done)});
    done = std::max(done, start + hole.size());
  }
  return file;
}

SparseFile SparseFile::Read(BinaryReader& reader) {
  const auto size = reader.Read<uint64_t>();
  uint64_t done = 0;
  const auto read_piece = [&] {
    Piece piece = {reader.Read<uint64_t>(), reader.ReadBlock()};
    if (size > kMaxTensorBytes || piece.offset < done || piece.offset > size ||
        piece.content.size() > size - piece.offset) {
      Throw(kValueError, "a stored file's pieces overlap or lie outside it");
    }
    done = piece.offset + piece.content.size();
    return piece;
  };
  return {size, reader.ReadVector(read_piece)};
}

void SparseFile::Write(BinaryWriter& writer) const {
  writer.Write(size);
  writer.WriteVector(pieces, [&](const Piece& piece) {
    writer.Write(piece.offset);
    writer.WriteBlock(piece.content);
  });
}

File SparseFile::ToMemory() const {
  File file = File::InMemory("ferrule-model");
  if (ftruncate(file.descriptor(), static_cast<off_t>(size)) != 0)
    ThrowSystemError("cannot size a file in memory");
  for (const Piece& piece : pieces) {
    lseek(file.descriptor(), static_cast<off_t>(piece.offset), SEEK_SET);
    WriteAndEvict(piece.content, file);
  }
  return file;
}

}  // namespace ferrule

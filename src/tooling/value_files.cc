#include "tooling/value_files.h"

#include <algorithm>

#include "module/file.h"

namespace ferrule {

ValueFiles::Cursor& ValueFiles::Open(char mode, const std::string& path) {
  const auto [entry, is_new] = cursors_.try_emplace(path);
  Cursor& cursor = entry->second;
  // A private, writable mapping for each rewind: a kernel may write to any argument.
  if (is_new || mode == '@') {
    cursor.content = File::OpenForReading(path).Content(Access::kPrivateCopy);
    cursor.offset = 0;
  }
  cursor.stepped |= mode != '@';
  return cursor;
}

std::vector<NamedArray> ValueFiles::ReadArrays(char mode, const std::string& path) {
  Cursor& cursor = Open(mode, path);
  if (IsNpz(cursor.content)) {
    if (mode == '+') Throw(kValueError, "a .npz archive is read whole; write @ instead of +");
    cursor.stepped = true;
    return ReadNpz(cursor.content);
  }
  if (!cursor.content.empty() && !IsNpy(cursor.content)) {
    Throw(kValueError,
          "the file is not a .npy or .npz file; for raw bytes, give the type, as in 2x3xf32=@FILE");
  }
  std::vector<NamedArray> arrays;
  while (cursor.offset < cursor.content.size() && (mode == '*' || arrays.empty())) {
    arrays.push_back({"", ReadNpy(cursor.content, &cursor.offset)});
  }
  if (mode != '*' && arrays.empty()) {
    Throw(kValueError, "expected 1 array but the file holds ",
          cursor.offset == 0 ? "0 arrays" : "no more");
  }
  cursor.furthest = std::max(cursor.furthest, cursor.offset);
  return arrays;
}

NDArray ValueFiles::ReadRaw(char mode, const std::string& path, const TensorType& type) {
  Cursor& cursor = Open(mode, path);
  if (IsNpy(cursor.content)) {
    Throw(kValueError,
          "this is a .npy file, whose header would be read as data; write @FILE with no type");
  }
  const size_t size = ByteSize(type.shape, type.dtype);
  const std::string_view rest = cursor.content.view().substr(cursor.offset);
  if (size > rest.size()) {
    Throw(kValueError, FormatTensorType(type.dtype, type.shape), " needs ", size,
          " bytes but the file has ", rest.size(), cursor.offset > 0 ? " left" : "");
  }
  cursor.raw = true;
  cursor.offset += size;
  cursor.furthest = std::max(cursor.furthest, cursor.offset);
  const DLTensor stored = CompactTensor(rest.data(), type.shape, type.dtype);
  return IsKernelReady(stored) ? NDArray::FromExternal(stored, cursor.content)
                               : NDArray::CopyOf(stored);
}

void ValueFiles::CheckLeftovers() {
  for (auto& [path, cursor] : cursors_) {
    if (cursor.furthest >= cursor.content.size()) continue;
    if (cursor.raw) {
      Throw(kValueError, Quote(path), " is too long: it has ", cursor.content.size(),
            " bytes but only ", cursor.furthest, " are used");
    }
    if (cursor.stepped) continue;
    const size_t count =
        1 + InContext([&] { return ReadArrays('*', path).size(); }, [&] { return Quote(path); });
    Throw(kValueError, Quote(path), " holds ", count,
          " arrays but only 1 is used; write +FILE for the next one or *FILE for all");
  }
}

}  // namespace ferrule

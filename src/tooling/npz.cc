#include <algorithm>
#include <deque>
#include <memory>

#include "ferrule/tooling/npy.h"
#include "tooling/libzip.h"

namespace ferrule {
namespace {

// Deflate cannot do better, so a member that claims to is lying about its size.
constexpr uint64_t kBestCompression = 1040;

using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

[[noreturn]] void ThrowZipError(zip_error_t* error) {
  Throw(kValueError, "the .npz archive is unusable: ", FERRULE_ZIP(zip_error_strerror)(error));
}

Source MemorySource(std::string_view content) {
  Source source(FERRULE_ZIP(zip_source_buffer_create)(content.data(), content.size(), 0, nullptr),
                FERRULE_ZIP(zip_source_free));
  if (!source) throw std::bad_alloc();
  return source;
}

Archive Open(const Source& source, int flags) {
  zip_error_t error;
  FERRULE_ZIP(zip_error_init)(&error);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> cleanup(
      &error, FERRULE_ZIP(zip_error_fini));
  Archive archive(FERRULE_ZIP(zip_open_from_source)(source.get(), flags, &error),
                  FERRULE_ZIP(zip_discard));
  if (!archive) ThrowZipError(&error);
  FERRULE_ZIP(zip_source_keep)(source.get());  // The archive has taken a reference.
  return archive;
}

// Aligned storage that the caller fills.
Bytes AllocateBytes(size_t size) {
  const NDArray storage = NDArray::Empty({static_cast<int64_t>(size)}, DataType::UInt(8));
  return Bytes::View({storage.data<char>(), size}, storage);
}

NDArray ReadMember(zip_t* archive, const zip_stat_t& member) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      FERRULE_ZIP(zip_fopen_index)(archive, member.index, 0), FERRULE_ZIP(zip_fclose));
  if (!file) ThrowZipError(FERRULE_ZIP(zip_get_error)(archive));
  const Bytes bytes = AllocateBytes(member.size);
  // Reading on to the end is what makes libzip verify the checksum.
  char extra = 0;
  if (FERRULE_ZIP(zip_fread)(file.get(), const_cast<char*>(bytes.data()), member.size) !=
          static_cast<zip_int64_t>(member.size) ||
      FERRULE_ZIP(zip_fread)(file.get(), &extra, 1) != 0) {
    Throw(kValueError, "the data is corrupt: its size or checksum is wrong");
  }
  size_t offset = 0;
  return ReadNpy(bytes, &offset);
}

}  // namespace

bool IsNpz(std::string_view content) {
  return content.starts_with("PK\3\4") || content.starts_with("PK\5\6");
}

std::vector<NamedArray> ReadNpz(const Bytes& content) {
  const Archive archive = Open(MemorySource(content), ZIP_RDONLY);
  std::vector<NamedArray> arrays;
  uint64_t budget = kBestCompression * content.size();
  for (zip_int64_t i = 0; i < FERRULE_ZIP(zip_get_num_entries)(archive.get(), 0); ++i) {
    zip_stat_t member;
    if (FERRULE_ZIP(zip_stat_index)(archive.get(), i, 0, &member) != 0)
      ThrowZipError(FERRULE_ZIP(zip_get_error)(archive.get()));
    if (member.size > budget)
      Throw(kValueError, "the .npz archive is corrupt: ", Quote(member.name), " claims ",
            member.size, " bytes");
    budget -= member.size;
    std::string_view name = member.name;
    if (name.ends_with(".npy")) name.remove_suffix(4);
    arrays.push_back(
        {std::string(name), InContext([&] { return ReadMember(archive.get(), member); },
                                      [&] { return "in " + Quote(member.name); })});
  }
  return arrays;
}

Bytes WriteNpz(const std::vector<NamedArray>& arrays) {
  // libzip writes nothing at all for an archive with no members.
  if (arrays.empty()) return Bytes(std::string("PK\5\6").append(18, '\0'));
  std::deque<std::string> members;
  const Source output = MemorySource({});
  Archive archive = Open(output, ZIP_TRUNCATE);
  for (const auto& [name, array] : arrays) {
    std::string& member = members.emplace_back(NpyHeader(array.dtype(), array.shape()));
    member.resize(member.size() + array.byte_size());
    array.CopyToBytes(member.data() + member.size() - array.byte_size(), array.byte_size());
    const Source source = MemorySource(member);
    const zip_int64_t index = FERRULE_ZIP(zip_file_add)(archive.get(), (name + ".npy").c_str(),
                                                        source.get(), ZIP_FL_ENC_GUESS);
    if (index < 0) ThrowZipError(FERRULE_ZIP(zip_get_error)(archive.get()));
    FERRULE_ZIP(zip_source_keep)(source.get());
    FERRULE_ZIP(zip_set_file_compression)(archive.get(), index, ZIP_CM_STORE, 0);
  }
  if (FERRULE_ZIP(zip_close)(archive.get()) != 0)
    ThrowZipError(FERRULE_ZIP(zip_get_error)(archive.get()));
  (void)archive.release();  // NOLINT(bugprone-unused-return-value): closing it has freed it.

  zip_stat_t written;
  if (FERRULE_ZIP(zip_source_stat)(output.get(), &written) != 0 ||
      FERRULE_ZIP(zip_source_open)(output.get()) != 0)
    ThrowZipError(FERRULE_ZIP(zip_source_error)(output.get()));
  Bytes content = AllocateBytes(written.size);
  if (FERRULE_ZIP(zip_source_read)(output.get(), const_cast<char*>(content.data()), written.size) <
      0)
    ThrowZipError(FERRULE_ZIP(zip_source_error)(output.get()));
  return content;
}

}  // namespace ferrule

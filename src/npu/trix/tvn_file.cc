#include "npu/trix/tvn_file.h"

#include "core/align.h"
#include "ferrule/core/registry.h"
#include "ferrule/npu/npu_module.h"

namespace ferrule {
namespace {

constexpr uint64_t kMetadataBytes = 4096;

class TvnNode final : public ModuleNode {
 public:
  explicit TvnNode(TvnFile file) : file_(std::move(file)) {}

  const char* type_key() const override { return "tvn"; }
  int GetPropertyMask() const override { return 0; }

  std::string UnsupportedReason() const override {
    return StrCat("this is a TRIX .tvn file of version ", file_.version, " (", kMetadataBytes,
                  " bytes of metadata, ", file_.extended_metadata_bytes, " of extended metadata, ",
                  file_.program_bytes, " of program and ", file_.weights.size(), " of weights); ",
                  file_.version == 3
                      ? "running it needs a TRIV2 board, and Ferrule built with the vendor's "
                        "npu-engine headers and libnpuhost"
                      : "only version 3 is supported, so compile it again for TRIV2");
  }

 private:
  TvnFile file_;
};

}  // namespace

TvnFile TvnFile::Parse(const Bytes& content) {
  if (!Recognize(content))
    Throw(kValueError, "the file is not a TRIX .tvn model: its magic number is wrong");
  if (content.size() < kMetadataBytes)
    Throw(kValueError, "the .tvn file is truncated: it has ", content.size(),
          " bytes but its metadata takes ", kMetadataBytes);
  TvnFile file = {LoadUnaligned<uint8_t>(content.data()),
                  LoadUnaligned<uint32_t>(content.data() + 188),
                  LoadUnaligned<uint64_t>(content.data() + 224)};
  if (file.version < 1 || file.version > 3)
    Throw(kValueError, ".tvn version ", file.version, " is unknown");
  if (file.extended_metadata_bytes == 0)
    file.extended_metadata_bytes = kMetadataBytes * LoadUnaligned<uint8_t>(content.data() + 1);
  const uint64_t rest = content.size() - kMetadataBytes;
  if (file.extended_metadata_bytes > rest ||
      file.program_bytes > rest - file.extended_metadata_bytes) {
    Throw(kValueError, "the .tvn file of version ", file.version,
          " is truncated or corrupt: ", file.extended_metadata_bytes,
          " bytes of extended metadata and ", file.program_bytes, " of program do not fit the ",
          rest, " that follow its metadata");
  }
  file.weights = Bytes::View(
      content.view().substr(kMetadataBytes + file.extended_metadata_bytes + file.program_bytes),
      content);
  return file;
}

Module LoadTvnModel(const Bytes& content) {
  const TvnFile file = TvnFile::Parse(content);
  const PackedFunc describe = Registry::Find("npu.trix.describe");
  if (file.version != 3 || !describe) return make_object<TvnNode>(file);
  return CreateNpuModule({describe(content), content, file.weights, "trix"});
}

}  // namespace ferrule

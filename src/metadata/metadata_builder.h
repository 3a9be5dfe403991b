#ifndef FERRULE_METADATA_METADATA_BUILDER_H_
#define FERRULE_METADATA_METADATA_BUILDER_H_

#include <deque>
#include <string>
#include <vector>

#include "ferrule/metadata/metadata.h"

namespace ferrule {

// Makes the C structs for a model that has none of its own.
class MetadataBuilder {
 public:
  enum Role : uint8_t { kInput, kOutput, kWorkspacePool };

  struct Tensor {
    std::string name;
    DataType dtype;
    std::vector<int64_t> shape;
    double scale = 0;
    int64_t zero_point = 0;
    std::string layout;
    std::vector<std::string> dimension_names;  // None, or one for each axis.
    bool has_rank = true;
  };

  explicit MetadataBuilder(std::string_view mod_name);
  ~MetadataBuilder();

  void AddTensor(Role role, std::string_view name, DataType dtype, ShapeView shape,
                 double scale = 0, int64_t zero_point = 0, std::string_view layout = "");
  void AddTensor(Role role, const Tensor& tensor);
  void AddConstant(std::string_view name, int64_t byte_offset, const Bytes& record);

  // Call it once, last.
  Metadata Finish(int64_t version = FERRULE_METADATA_VERSION);

 private:
  struct Storage;

  const char* Keep(std::string_view text);

  ObjectPtr<Storage> storage_;
};

}  // namespace ferrule

#endif  // FERRULE_METADATA_METADATA_BUILDER_H_

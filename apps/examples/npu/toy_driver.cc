// All that a vendor ships: a loader for its files and a driver. This "NPU" multiplies each input by
// a weight, and a `.toy` file lists the weights.
#include <fstream>

#include "ferrule/ferrule.h"
#include "ferrule/npu/npu_module.h"

namespace {

using ferrule::Bytes;
using ferrule::DataType;

class ToyProgram final : public ferrule::NpuProgramNode {
 public:
  // A real driver would hand `segments.addresses()` to its device here.
  void Run(const ferrule::SegmentTable& segments) const override {
    for (size_t i = 0; i < segments.weights().byte_size(); ++i) {
      segments.output(0).data<int32_t>()[i] =
          segments.input(0).data<int8_t>()[i] * segments.weights().data<int8_t>()[i];
    }
  }
};

ferrule::Module LoadToy(const std::string& path, const std::string& /*format*/) {
  std::ifstream file(path);
  std::string weights;
  for (int weight = 0; file >> weight;) weights.push_back(static_cast<char>(weight));
  if (!file.eof()) ferrule::Throw(ferrule::kValueError, path, " is not a list of integers");
  const int64_t count = std::ssize(weights);
  const ferrule::NpuDescription description = {
      .segment_sizes = {count, count, 4 * count},
      .weight_segment = 0,
      .inputs = {{.name = "x", .dtype = DataType::Int(8), .shape = {count}, .segment = 1}},
      .outputs = {{.name = "y", .dtype = DataType::Int(32), .shape = {count}, .segment = 2}}};
  return ferrule::CreateNpuModule({description.ToMetadata(), Bytes(), Bytes(weights), "toy"});
}

}  // namespace

FERRULE_REGISTER_GLOBAL("runtime.module.loadfile_toy").set_body(LoadToy);

// A real driver would check here that its program stays within the segments.
FERRULE_REGISTER_GLOBAL("npu.driver.toy")
    .set_body([](const ferrule::NpuMetadata&, const Bytes& /*program*/, const Bytes& /*weights*/) {
      return ferrule::NpuProgram(ferrule::make_object<ToyProgram>());
    });

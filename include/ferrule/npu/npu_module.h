#ifndef FERRULE_NPU_NPU_MODULE_H_
#define FERRULE_NPU_NPU_MODULE_H_

#include <string>
#include <string_view>

#include "ferrule/module/module.h"
#include "ferrule/npu/segment_table.h"

namespace ferrule {

// What a driver makes of one model. A driver is the global function `npu.driver.<name>`:
//   NpuProgram(NpuMetadata metadata, Bytes program, Bytes weights)
class FERRULE_API NpuProgramNode : public Object {
 public:
  FERRULE_OBJECT(NpuProgramNode, Object, "npu.Program");

  virtual ~NpuProgramNode() = default;

  // Where the segments are to be allocated; see DeviceAPI::Register.
  virtual Device device() const { return kCpu; }
  // The inputs are in place. Several threads may call this at once, each with its own table.
  virtual void Run(const SegmentTable& segments) const = 0;
};

using NpuProgram = Ref<NpuProgramNode>;

struct NpuModel {
  NpuMetadata metadata;
  Bytes program;  // Opaque to all but the driver.
  Bytes weights;
  std::string driver = "ethos-u";
  std::string name = "npu";
};

// A module of kind `npu`, which Model::FromModule takes like any other. Its function `name` takes
// the inputs and then the outputs; it also has `get_c_metadata` and `get_npu_metadata`.
FERRULE_API Module CreateNpuModule(NpuModel model);

}  // namespace ferrule

#endif  // FERRULE_NPU_NPU_MODULE_H_

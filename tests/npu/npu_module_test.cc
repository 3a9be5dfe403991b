#include "ferrule/npu/npu_module.h"

#include <dmlc/memory_io.h>

#include <cstring>
#include <new>

#include "ferrule/device/device_api.h"
#include "ferrule/ferrule.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

class AddWeights final : public NpuProgramNode {
 public:
  void Run(const SegmentTable& segments) const override {
    for (int i = 0; i < 2; ++i) {
      segments.output(0).data<int16_t>()[i] = static_cast<int16_t>(
          segments.input(0).data<int8_t>()[i] + segments.weights().data<int8_t>()[i]);
    }
  }
};

FERRULE_REGISTER_GLOBAL("npu.driver.add_weights")
    .set_body([](const NpuMetadata&, const Bytes&, const Bytes&) {
      return NpuProgram(make_object<AddWeights>());
    });

NpuDescription Described() {
  return {{2, 8, 4},
          0,
          {{"x", DataType::Int(8), {2}, 1, 6, 0.5, -1}},
          {{"y", DataType::Int(16), {2}, 2, 0, 0.25, 0}}};
}

Module Adder(const std::string& driver = "add_weights") {
  return CreateNpuModule({Described().ToMetadata(), Bytes("code"), Bytes("\x0A\x14"), driver});
}

std::vector<int16_t> Sums(const Module& module, float x) {
  return ValuesOf<int16_t>(Model::FromModule(module).CreateExecutor().Run({Floats({x, -x})})[0]);
}

TEST(NpuMetadata, ChecksIndicesFitAndOverflow) {
  const auto changed = [](auto change) {
    NpuDescription description = Described();
    change(description);
    return description.ToMetadata();
  };
  EXPECT_ERROR(changed([](auto& d) { d.weight_segment = 3; }), "segment 3 is out of range");
  EXPECT_ERROR(changed([](auto& d) { d.inputs[0].segment = -1; }), "out of range");
  EXPECT_ERROR(changed([](auto& d) { d.outputs[0].segment = 0; }), "weight segment");
  EXPECT_ERROR(changed([](auto& d) { d.outputs[0].offset = 1; }), "4 bytes at offset 1 do not fit");
  EXPECT_ERROR(changed([](auto& d) { d.inputs[0].offset = INT64_MAX; }), "do not fit");
  EXPECT_ERROR(changed([](auto& d) { d.inputs[0].shape = {INT64_MAX, 4}; }), "ValueError");
  EXPECT_ERROR(changed([](auto& d) { d.segment_sizes[1] = -8; }), "negative");
  EXPECT_ERROR(changed([](auto& d) { d.inputs[0].zero_point = 128; }), "zero point");
}

TEST(SegmentTable, SharesOnlyTheWeights) {
  const NpuMetadata metadata = Described().ToMetadata();
  const NDArray weights = SegmentTable::LoadWeights(metadata, Bytes("ab"), kCpu);
  const SegmentTable first(metadata, weights);
  const SegmentTable second(metadata, weights);
  EXPECT_EQ(first.addresses()[0], second.addresses()[0]);
  EXPECT_NE(first.addresses()[1], second.addresses()[1]);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(first.input(0).data()), first.addresses()[1] + 6);
  EXPECT_ERROR(first.output(1), "IndexError");
}

TEST(SegmentTable, ReleasesEverythingIfAnAllocationFails) {
  static struct SmallDevice final : DeviceAPI {
    void* Allocate(Device /*device*/, size_t bytes) override {
      if (live == 2) Throw(kRuntimeError, "the device is full");
      ++live;
      return operator new(bytes);
    }
    void Free(Device /*device*/, void* data) noexcept override {
      --live;
      operator delete(data);
    }
    void Copy(const DLTensor& from, const DLTensor& to, size_t bytes) override {
      std::memcpy(to.data, from.data, bytes);
    }
    int live = 0;
  } device;
  DeviceAPI::Register(kDLVPI, &device);
  const NpuMetadata metadata = Described().ToMetadata();
  const NDArray weights = SegmentTable::LoadWeights(metadata, Bytes("ab"), {kDLVPI, 0});
  EXPECT_ERROR(SegmentTable(metadata, weights), "allocating segment 2");
  EXPECT_EQ(device.live, 1);
}

TEST(NpuModule, ConvertsFloatsBothWays) {
  // 1.25 / 0.5 is a tie, which rounds away from zero.
  EXPECT_THAT(Sums(Adder(), 1.25F), ElementsAre(12, 16));
  const NDArray output = Floats({0, 0});
  Model::FromModule(Adder()).CreateExecutor().Run({Floats({1000, -1000})}, {output});
  EXPECT_THAT(ValuesOf(output), ElementsAre(137 / 4.0, -108 / 4.0));
}

TEST(NpuModule, IsCalledByNameFromGeneratedCode) {
  const Module library = Module::LoadFromFile(Fixture("kernels"));
  library.Import(CreateNpuModule(
      {Described().ToMetadata(), Bytes(), Bytes("\x0A\x14"), "add_weights", "test.hook"}));
  const NDArray output = NDArray::Empty({2}, DataType::Int(16));
  library.GetFunction("call_hook")(Floats({1, -1}), output);
  EXPECT_THAT(ValuesOf<int16_t>(output), ElementsAre(11, 17));
}

TEST(NpuModule, RunsOnSeveralThreads) {
  const Module module = Adder();
  RunOnThreads(4, [&](int i) {
    for (int run = 0; run < 200; ++run)
      ASSERT_THAT(Sums(module, i), ElementsAre(9 + 2 * i, 19 - 2 * i));
  });
}

TEST(NpuModule, SavesAndLoads) {
  const auto load = [](std::string bytes) {
    dmlc::MemoryStringStream stream(&bytes);
    return Module::LoadFromBinary("npu", &stream);
  };
  std::string bytes;
  dmlc::MemoryStringStream stream(&bytes);
  Adder()->SaveToBinary(&stream);
  EXPECT_THAT(Sums(load(bytes), 1), ElementsAre(11, 17));
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(load(bytes.substr(0, size)), Error);
  bytes[0] = 2;
  EXPECT_ERROR(load(bytes), "version 2");
}

TEST(NpuModule, NamesAMissingDriver) {
  EXPECT_ERROR(Sums(Adder("absent"), 1), "npu.driver.absent");
}

}  // namespace
}  // namespace ferrule::testing

// The TRIX driver against a stand-in for libnpuhost, whose "board" widens its input.
#include <libnpuhost.h>

#include <algorithm>
#include <cstdlib>

#include "ferrule/ferrule.h"
#include "npu/trix/trix_driver.h"
#include "npu/trix/tvn_file.h"
#include "support/expect.h"

namespace {

struct Board {
  npubin_meta meta = {.size = 4096 + 8,
                      .weight_size = 8,
                      .segment_num = 3,
                      .segment_size = {8, 2, 4},
                      .input_seg_num = 1,
                      .input_seg_idx = {1},
                      .input_seg_dims = {{1, 1, 1, 2}},
                      .output_seg_num = 1,
                      .output_seg_idx = {2},
                      .output_seg_dims = {{1, 1, 1, 2}},
                      .output_seg_quant_type = {DATA_TYPE_QSYMM16},
                      .input_seg_quant_s = {0.5F},
                      .output_seg_quant_s = {0.25F},
                      .input_seg_quant_z = {10}};
  int present = 1;
  int submit_status = 0;
  int devices = 0;
  int models = 0;
  int requests = 0;
  generic_buffer input{};
  generic_buffer output{};
} board;

int Count(int& counter, int change) {
  counter += change;
  return 0;
}

}  // namespace

npubin_meta* getNPUmodel_metadata(const char*, bool) {
  return new (std::malloc(sizeof(npubin_meta))) npubin_meta(board.meta);
}
int getnumNPUdeviceByType(dev_type) { return board.present; }
int getNPUdeviceByType(npudev_h* device, dev_type, uint32_t) {
  *device = &board;
  return Count(board.devices, 1);
}
void putNPUdevice(npudev_h) { --board.devices; }
int registerNPUmodel(npudev_h, generic_buffer*, uint32_t*) { return Count(board.models, 1); }
int unregisterNPUmodel(npudev_h, uint32_t) { return Count(board.models, -1); }
int createNPU_request(npudev_h, uint32_t, int*) { return Count(board.requests, 1); }
int removeNPU_request(npudev_h, int) { return Count(board.requests, -1); }
int setNPU_requestData(npudev_h, int, input_buffers* inputs, tensors_data_info*,
                       output_buffers* outputs, tensors_data_info*) {
  board.input = inputs->bufs[0];
  board.output = outputs->bufs[0];
  return 0;
}
int submitNPU_request(npudev_h, int) {
  std::copy_n(static_cast<uint8_t*>(board.input.addr), board.input.size,
              static_cast<int16_t*>(board.output.addr));
  return board.submit_status;
}

namespace ferrule {
namespace {

class Trix : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    ListTrixDriver([](std::string_view name, const PackedFunc& function) {
      Registry::Register(name, function);
    });
  }
  void SetUp() override { board = {}; }
  void TearDown() override {
    EXPECT_EQ(std::tuple(board.devices, board.models, board.requests), std::tuple(0, 0, 0));
  }

  static Model Load() {
    std::string content(4096 + 8, '\0');
    content[0] = 3;
    content.replace(3, 5, "UPNRS");
    return Model::FromModule(LoadTvnModel(Bytes(content)));
  }

  static NDArray Input() {
    NDArray input = NDArray::Empty({1, 1, 1, 2}, DataType::Float(32));
    std::fill_n(input.data<float>(), 2, 1.5F);
    return input;
  }
};

TEST_F(Trix, RunsWithTheRecordedNamesAndQuantization) {
  const Model model = Load();
  EXPECT_EQ(model.FindInput("tvn_input0"), 0U);
  EXPECT_EQ(model.FindOutput("tvn_out0"), 0U);
  EXPECT_EQ(model.CreateExecutor().Run({Input()})[0].data<int16_t>()[1], 13);
}

TEST_F(Trix, ReleasesAFailedRequest) {
  board.submit_status = -5;
  EXPECT_ERROR(Load().CreateExecutor().Run({Input()}), "submitNPU_request failed with status -5");
}

TEST_F(Trix, RefusesBadMetadataAndAMissingBoard) {
  const auto error_with = [](auto change) {
    board = {};
    change();
    return testing::ErrorOf(&Load);
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(error_with([] { board.present = 0; }), HasSubstr("TRIV2 board"));
  EXPECT_THAT(error_with([] { board.meta.weight_size = 9; }), HasSubstr("9 of weights"));
  EXPECT_THAT(error_with([] { board.meta.segment_num = 257; }), HasSubstr("257 segments"));
  EXPECT_THAT(error_with([] { board.meta.input_seg_num = 17; }), HasSubstr("17 inputs"));
  EXPECT_THAT(error_with([] { board.meta.segment_size[1] = 0; }), HasSubstr("is empty"));
  EXPECT_THAT(error_with([] { board.meta.segment_size[2] = 3; }),
              HasSubstr("4 bytes at offset 0 do not fit"));
  EXPECT_THAT(error_with([] { board.meta.input_seg_quant_type[0] = DATA_TYPE_FLOAT32; }),
              HasSubstr("data type"));
}

}  // namespace
}  // namespace ferrule

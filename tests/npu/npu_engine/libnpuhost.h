// A stand-in for the vendor's header, with only what the driver calls.
#ifndef FERRULE_TESTS_NPU_NPU_ENGINE_LIBNPUHOST_H_
#define FERRULE_TESTS_NPU_NPU_ENGINE_LIBNPUHOST_H_

#include <npubinfmt.h>

using npudev_h = void*;
enum dev_type { NPUCOND_TRIV2_CONN_SOCIP };
enum buffer_types { BUFFER_FILE, BUFFER_MAPPED };

struct generic_buffer {
  buffer_types type;
  const char* filepath;
  void* addr;
  uint64_t size;
};

struct generic_buffers {
  uint32_t num_buffers;
  generic_buffer bufs[16];
};
using input_buffers = generic_buffers;
using output_buffers = generic_buffers;

struct tensors_data_info {
  uint32_t num_info;
  struct {
    data_layout layout;
    data_type type;
  } info[16];
};

npubin_meta* getNPUmodel_metadata(const char*, bool);
int getnumNPUdeviceByType(dev_type);
int getNPUdeviceByType(npudev_h*, dev_type, uint32_t);
void putNPUdevice(npudev_h);
int registerNPUmodel(npudev_h, generic_buffer*, uint32_t*);
int unregisterNPUmodel(npudev_h, uint32_t);
int createNPU_request(npudev_h, uint32_t, int*);
int setNPU_requestData(npudev_h, int, input_buffers*, tensors_data_info*, output_buffers*,
                       tensors_data_info*);
int submitNPU_request(npudev_h, int);
int removeNPU_request(npudev_h, int);

#endif  // FERRULE_TESTS_NPU_NPU_ENGINE_LIBNPUHOST_H_

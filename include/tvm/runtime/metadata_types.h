// The structs in which a model compiled by TVM's AOT compiler describes itself.
#ifndef FERRULE_TVM_RUNTIME_METADATA_TYPES_H_
#define FERRULE_TVM_RUNTIME_METADATA_TYPES_H_

#include "tvm/runtime/c_runtime_api.h"

#define TVM_METADATA_VERSION 1

struct TVMTensorInfo {
  const char* name;
  const int64_t* shape;
  int64_t num_shape;
  DLDataType dtype;  // In classic TVM's numbering.
};

struct TVMConstantInfo {
  const char* name_hint;
  int64_t byte_offset;  // In the constant pool.
  int64_t data_len;
  const void* data_bytes;  // A whole serialised tensor, header included.
};

struct TVMMetadata {
  int64_t version;
  const struct TVMTensorInfo* inputs;
  int64_t num_inputs;
  const struct TVMTensorInfo* outputs;
  int64_t num_outputs;
  const struct TVMTensorInfo* workspace_pools;
  int64_t num_workspace_pools;
  const struct TVMConstantInfo* constant_pools;  // One for each constant; all share one pool.
  int64_t num_constant_pools;
  const char* mod_name;
};

#endif  // FERRULE_TVM_RUNTIME_METADATA_TYPES_H_

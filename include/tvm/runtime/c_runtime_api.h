// The C interface of classic TVM (0.9 to 0.19), as Ferrule implements it. Generated C and programs
// written for libtvm_runtime include it by this path.
//
// Functions return 0, or -1 with a message in TVMGetLastError().
#ifndef FERRULE_TVM_RUNTIME_C_RUNTIME_API_H_
#define FERRULE_TVM_RUNTIME_C_RUNTIME_API_H_

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#include "tvm/runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int64_t tvm_index_t;

// Says which member of a TVMValue holds the value.
typedef enum {
  kTVMArgInt = 0,
  kTVMArgFloat = 2,
  kTVMOpaqueHandle = 3,
  kTVMNullptr = 4,
  kTVMDataType = 5,
  kDLDevice = 6,
  kTVMDLTensorHandle = 7,
  kTVMObjectHandle = 8,
  kTVMModuleHandle = 9,
  kTVMPackedFuncHandle = 10,
  kTVMStr = 11,
  kTVMBytes = 12,
  kTVMNDArrayHandle = 13,
  kTVMObjectRValueRefArg = 14,
  kTVMArgBool = 15,
} TVMArgTypeCode;

typedef union {
  int64_t v_int64;
  double v_float64;
  void* v_handle;
  const char* v_str;
  DLDataType v_type;
  DLDevice v_device;
} TVMValue;

typedef struct {
  const char* data;
  size_t size;
} TVMByteArray;

typedef DLTensor* TVMArrayHandle;
typedef void* TVMFunctionHandle;
typedef void* TVMModuleHandle;
typedef void* TVMObjectHandle;
typedef void* TVMRetValueHandle;
typedef void* TVMStreamHandle;

// Errors belong to the calling thread.
TVM_DLL const char* TVMGetLastError(void);
TVM_DLL void TVMAPISetLastError(const char* message);

// An empty `format` means the file's suffix.
TVM_DLL int TVMModLoadFromFile(const char* path, const char* format, TVMModuleHandle* out);
// A function that is not found is success, with a null handle.
TVM_DLL int TVMModGetFunction(TVMModuleHandle module, const char* name, int query_imports,
                              TVMFunctionHandle* out);
TVM_DLL int TVMModImport(TVMModuleHandle module, TVMModuleHandle imported);
TVM_DLL int TVMModFree(TVMModuleHandle module);

// The caller owns a resulting object, module, function or NDArray. A resulting string or byte
// array lasts until the thread's next call.
TVM_DLL int TVMFuncCall(TVMFunctionHandle function, TVMValue* args, int* codes, int count,
                        TVMValue* result, int* result_code);
TVM_DLL int TVMFuncFree(TVMFunctionHandle function);

// It has nothing to do, since a resulting byte array is only lent.
TVM_DLL int TVMByteArrayFree(TVMByteArray* bytes);
// A function that is not found is success, with a null handle.
TVM_DLL int TVMFuncGetGlobal(const char* name, TVMFunctionHandle* out);
TVM_DLL int TVMFuncRegisterGlobal(const char* name, TVMFunctionHandle function, int can_override);
TVM_DLL int TVMFuncRemoveGlobal(const char* name);

// The names last until the thread lists them again.
TVM_DLL int TVMFuncListGlobalNames(int* count, const char*** names);

// A callback borrows its arguments, and sets a result with TVMCFuncSetReturn.
typedef int (*TVMPackedCFunc)(TVMValue* args, int* codes, int count, TVMRetValueHandle result,
                              void* resource);
typedef void (*TVMPackedCFuncFinalizer)(void* resource);

TVM_DLL int TVMFuncCreateFromCFunc(TVMPackedCFunc callback, void* resource,
                                   TVMPackedCFuncFinalizer finalizer, TVMFunctionHandle* out);
// `count` must be 1.
TVM_DLL int TVMCFuncSetReturn(TVMRetValueHandle result, TVMValue* value, int* code, int count);
// Makes a callback the owner of a reference to an argument.
TVM_DLL int TVMCbArgToReturn(TVMValue* value, int* code);

TVM_DLL int TVMArrayAlloc(const tvm_index_t* shape, int ndim, int dtype_code, int dtype_bits,
                          int dtype_lanes, int device_type, int device_id, TVMArrayHandle* out);
TVM_DLL int TVMArrayFree(TVMArrayHandle array);
TVM_DLL int TVMArrayCopyFromBytes(TVMArrayHandle array, void* data, size_t size);
TVM_DLL int TVMArrayCopyToBytes(TVMArrayHandle array, void* data, size_t size);
TVM_DLL int TVMArrayCopyFromTo(TVMArrayHandle from, TVMArrayHandle to, TVMStreamHandle stream);
TVM_DLL int TVMArrayFromDLPack(DLManagedTensor* managed, TVMArrayHandle* out);
TVM_DLL int TVMArrayToDLPack(TVMArrayHandle array, DLManagedTensor** out);

TVM_DLL void TVMDLManagedTensorCallDeleter(DLManagedTensor* managed);

// Memory is aligned to 128 bytes, and `alignment` may not ask for more.
TVM_DLL int TVMDeviceAllocDataSpace(DLDevice device, size_t bytes, size_t alignment,
                                    DLDataType type_hint, void** out);
// `scope` must be null, empty or "global".
TVM_DLL int TVMDeviceAllocDataSpaceWithScope(DLDevice device, int ndim, const int64_t* shape,
                                             DLDataType dtype, const char* scope, void** out);
TVM_DLL int TVMDeviceFreeDataSpace(DLDevice device, void* data);
TVM_DLL int TVMDeviceCopyDataFromTo(DLTensor* from, DLTensor* to, TVMStreamHandle stream);

// Every device is synchronous, so these only check that it is supported.
TVM_DLL int TVMSynchronize(int device_type, int device_id, TVMStreamHandle stream);
TVM_DLL int TVMStreamCreate(int device_type, int device_id, TVMStreamHandle* out);
TVM_DLL int TVMStreamFree(int device_type, int device_id, TVMStreamHandle stream);
TVM_DLL int TVMSetStream(int device_type, int device_id, TVMStreamHandle stream);
TVM_DLL int TVMStreamStreamSynchronize(int device_type, int device_id, TVMStreamHandle from,
                                       TVMStreamHandle to);
TVM_DLL int TVMObjectRetain(TVMObjectHandle object);
TVM_DLL int TVMObjectFree(TVMObjectHandle object);

// Indices differ from TVM's, so get them from keys. The caller frees a key with free().
TVM_DLL int TVMObjectGetTypeIndex(TVMObjectHandle object, unsigned* index);
TVM_DLL int TVMArrayGetTypeIndex(TVMArrayHandle array, unsigned* index);
TVM_DLL int TVMObjectTypeKey2Index(const char* key, unsigned* index);
TVM_DLL int TVMObjectTypeIndex2Key(unsigned index, char** key);
TVM_DLL int TVMObjectDerivedFrom(uint32_t child, uint32_t parent, int* is_derived);

#ifdef __cplusplus
}
#endif

#endif  // FERRULE_TVM_RUNTIME_C_RUNTIME_API_H_

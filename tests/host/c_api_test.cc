#include "ferrule/core/registry.h"
#include "host/half_float.h"
#include "support/support.h"
#include "tvm/runtime/c_backend_api.h"

namespace ferrule::testing {
namespace {

using ::testing::HasSubstr;

struct Returned {
  TVMValue value;
  int code;
};

Returned CallWithoutArguments(const PackedFunc& function) {
  Returned returned{};
  EXPECT_EQ(TVMFuncCall(const_cast<FunctionNode*>(function.get()), nullptr, nullptr, 0,
                        &returned.value, &returned.code),
            0);
  return returned;
}

TEST(CApi, ErrorsReadBackAsTheyWereSet) {
  for (const char* text : {"plain", "ValueError: bad", "RuntimeError: bad", "Assert fail: x"}) {
    TVMAPISetLastError(text);
    EXPECT_STREQ(TVMGetLastError(), text);
  }
  RunOnThreads(1, [](int) { EXPECT_STREQ(TVMGetLastError(), ""); });
}

TEST(CApi, BadArgumentsAreErrors) {
  TVMModuleHandle module = nullptr;
  DLTensor* array = nullptr;
  const int64_t extent = 2;
  EXPECT_EQ(TVMModLoadFromFile("no/such.so", "", &module), -1);
  EXPECT_THAT(TVMGetLastError(), HasSubstr("OSError: loading 'no/such.so'"));
  EXPECT_EQ(TVMFuncCall(nullptr, nullptr, nullptr, 0, nullptr, nullptr), -1);
  EXPECT_EQ(TVMModGetFunction(nullptr, "f", 0, &module), -1);
  EXPECT_EQ(TVMArrayAlloc(&extent, 1, kDLFloat, 300, 1, kDLCPU, 0, &array), -1);
  EXPECT_EQ(TVMArrayAlloc(&extent, 1, kDLFloat, 32, 1, 99, 0, &array), -1);
  EXPECT_EQ(TVMSynchronize(kDLOpenCL, 0, nullptr), -1);
  EXPECT_THAT(TVMGetLastError(), HasSubstr("OpenCL device is unsupported"));
}

TEST(CApi, CallbacksAreRegisteredListedAndFinalised) {
  const auto echo = [](TVMValue* args, int* codes, int, TVMRetValueHandle result, void*) {
    return TVMCFuncSetReturn(result, args, codes, 1);
  };
  int finalised = 0;
  TVMFunctionHandle handle = nullptr;
  ASSERT_EQ(TVMFuncCreateFromCFunc(
                echo, &finalised, [](void* count) { ++*static_cast<int*>(count); }, &handle),
            0);
  ASSERT_EQ(TVMFuncRegisterGlobal("test.echo", handle, 0), 0);
  EXPECT_EQ(TVMFuncRegisterGlobal("test.echo", handle, 0), -1);
  TVMFuncFree(handle);

  const NDArray x = Floats({1});
  EXPECT_TRUE(Registry::Require("test.echo")(x).As<NDArray>().same_as(x));
  EXPECT_TRUE(x.unique());
  int count = 0;
  const char** names = nullptr;
  ASSERT_EQ(TVMFuncListGlobalNames(&count, &names), 0);
  EXPECT_THAT(std::vector<std::string>(names, names + count), ::testing::Contains("test.echo"));

  EXPECT_EQ(finalised, 0);
  Registry::Remove("test.echo");
  EXPECT_EQ(finalised, 1);
  EXPECT_EQ(TVMFuncGetGlobal("test.echo", &handle), 0);
  EXPECT_EQ(handle, nullptr);
}

TEST(CApi, ResultsHaveTheClassicForms) {
  EXPECT_STREQ(CallWithoutArguments([] { return DataType::Int(8); }).value.v_str, "int8");
  EXPECT_EQ(CallWithoutArguments([] { return true; }).code, kTVMArgInt);
  EXPECT_EQ(
      static_cast<TVMByteArray*>(CallWithoutArguments([] { return Bytes("abc"); }).value.v_handle)
          ->size,
      3);

  NDArray flags = NDArray::Zeros({2}, DataType::Bool());
  Returned tensor = CallWithoutArguments([&] { return flags; });
  ASSERT_EQ(tensor.code, kTVMNDArrayHandle);
  auto* handle = static_cast<DLTensor*>(tensor.value.v_handle);
  EXPECT_EQ(handle->dtype.bits, 1);
  EXPECT_EQ(handle->data, flags.data());
  ASSERT_EQ(TVMCbArgToReturn(&tensor.value, &tensor.code), 0);
  TVMArrayFree(handle);
  EXPECT_FALSE(flags.unique());
  TVMArrayFree(handle);
  EXPECT_TRUE(flags.unique());
}

TEST(CApi, TensorsCrossDLPack) {
  const NDArray x = Floats({1, 2});
  const NDArray y = Floats({0, 0});
  DLTensor* imported = nullptr;
  DLManagedTensor* exported = nullptr;
  ASSERT_EQ(TVMArrayFromDLPack(x.ToDLPack(), &imported), 0);
  ASSERT_EQ(TVMArrayToDLPack(imported, &exported), 0);
  TVMArrayFree(imported);
  EXPECT_EQ(TVMArrayCopyFromTo(&exported->dl_tensor, Any(y).As<DLTensor*>(), nullptr), 0);
  exported->deleter(exported);
  EXPECT_EQ(ValuesOf(y), ValuesOf(x));
  EXPECT_TRUE(x.unique());
}

TEST(CApi, TypesHaveTheirClassicKeys) {
  const Shape shape = {1};
  unsigned index = 0;
  unsigned by_key = 0;
  char* key = nullptr;
  int is_derived = 0;
  ASSERT_EQ(TVMObjectGetTypeIndex(const_cast<ShapeNode*>(shape.get()), &index), 0);
  ASSERT_EQ(TVMObjectTypeIndex2Key(index, &key), 0);
  EXPECT_STREQ(key, "runtime.ShapeTuple");
  std::free(key);
  ASSERT_EQ(TVMObjectTypeKey2Index("runtime.Object", &by_key), 0);
  ASSERT_EQ(TVMObjectDerivedFrom(index, by_key, &is_derived), 0);
  EXPECT_EQ(is_derived, 1);
  EXPECT_EQ(TVMObjectTypeKey2Index("no.Such", &by_key), -1);
}

TEST(CApi, RawMemoryIsAlignedAndUnscoped) {
  const int64_t extent = 5;
  void* data = nullptr;
  EXPECT_EQ(TVMDeviceAllocDataSpaceWithScope(kCpu, 1, &extent, DataType::Int(8), "texture", &data),
            -1);
  ASSERT_EQ(TVMDeviceAllocDataSpace(kCpu, 5, 64, DataType::Int(8), &data), 0);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(data) % 64, 0);
  EXPECT_EQ(TVMDeviceFreeDataSpace(kCpu, data), 0);
}

TEST(CApi, RunOnceRunsOnceUnderARace) {
  void* flag = nullptr;
  int runs = 0;
  RunOnThreads(4, [&](int) {
    TVMBackendRunOnce(&flag, [](void* count) { return ++*static_cast<int*>(count) - 1; }, &runs, 0);
  });
  EXPECT_EQ(runs, 1);
}

TEST(CApi, HalfFloatsConvert) {
  EXPECT_EQ(__gnu_f2h_ieee(-2.5F), 0xC100);
  EXPECT_EQ(__gnu_h2f_ieee(0xC100), -2.5F);
#if defined(__x86_64__)
  EXPECT_EQ(__truncdfhf2(-2.5).integer, 0xC100);
  EXPECT_EQ(std::bit_cast<uint64_t>(__truncdfhf2(-2.5).vector), 0xC100);
#endif
}

}  // namespace
}  // namespace ferrule::testing

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#include <fstream>

#include "device/kernel_thread.h"
#include "ferrule/core/registry.h"
#include "ferrule/module/module.h"
#include "support/support.h"
#include "tvm/runtime/c_backend_api.h"

namespace ferrule::testing {
namespace {

using ::testing::ElementsAre;

class HookNode : public ModuleNode {
 public:
  explicit HookNode(int value) : value_(value) {}
  const char* type_key() const override { return "hook"; }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    return name == "test.hook" ? PackedFunc([value = value_] { return value; }) : nullptr;
  }

 private:
  int value_;
};

// Once for each way in which generated code reaches the runtime.
class Kernels : public ::testing::TestWithParam<const char*> {
 protected:
  static Module Load() { return Module::LoadFromFile(Fixture(GetParam())); }
  static PackedFunc Function(std::string_view name) { return Load().RequireFunction(name); }
  void TearDown() override { Registry::Remove("test.hook"); }
};

INSTANTIATE_TEST_SUITE_P(Targets, Kernels, ::testing::Values("kernels", "kernels_slots"));

TEST_P(Kernels, RunOnAnyLayout) {
  for (const auto make : {Floats, MisalignedFloats, StridedFloats}) {
    const NDArray y = make({0, 0, 0});
    Function("add_one")(make({1, 2, 3}), y);
    EXPECT_THAT(ValuesOf(y), ElementsAre(2, 3, 4));
  }
}

TEST_P(Kernels, NeverWriteToAStagedInput) {
  void* page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const NDArray y = Floats({0, 0});
  const DLTensor x = CompactTensor(static_cast<float*>(page) + 1, y.shape(), y.dtype());
  Function("add_one")(&x, y);
  EXPECT_THAT(ValuesOf(y), ElementsAre(1, 1));
  munmap(page, 4096);
}

TEST_P(Kernels, ValuesCrossBothWays) {
  const PackedFunc identity = Function("identity");
  EXPECT_EQ(identity(-5).As<int>(), -5);
  EXPECT_EQ(identity(0.5).As<double>(), 0.5);
  EXPECT_EQ(identity("text").As<std::string>(), "text");
  EXPECT_EQ(identity(Bytes("raw")).As<Bytes>().view(), "raw");
  EXPECT_EQ(identity(DataType::Bool()).As<DataType>(), DataType::Bool());
  const NDArray x = Floats({1});
  EXPECT_TRUE(identity(x).As<NDArray>().same_as(x));
  EXPECT_EQ(Function("dtype_bits")(NDArray::Empty({1}, DataType::Bool())).As<int>(), 1);
}

TEST_P(Kernels, OnlyTheLibrarysOwnFunctionsAreFound) {
  EXPECT_EQ(Function("__tvm_main__")().As<int>(), 1);
  for (const char* name : {"printf", "__tvm_module_ctx", "_init", ""})
    EXPECT_FALSE(Load().GetFunction(name));
  EXPECT_THAT(Load()->ListFunctions(), ::testing::Contains("add_one"));
}

TEST_P(Kernels, FailuresKeepTheirMessageAndLeakNoWorkspace) {
  EXPECT_ERROR(Function("fail")("IndexError: too far"), "IndexError: too far");
  EXPECT_ERROR(Function("fail")("Assert fail: ndim"),
               "ValueError: calling 'fail': Assert fail: ndim");
  TVMAPISetLastError("stale");
  EXPECT_ERROR(Function("fail")(), "fail failed with status -1 and gave no message");
  EXPECT_EQ(KernelThread::Current().workspace.taken(), 0);
  EXPECT_EQ(Function("workspace_address")(2000).As<int64_t>() % 128, 0);
  EXPECT_ERROR(Function("workspace_address")(INT64_MAX), "MemoryError");
}

TEST_P(Kernels, CallsByNameFollowTheRegistry) {
  const PackedFunc call_hook = Function("call_hook");
  EXPECT_ERROR(call_hook(), "no global function is named 'test.hook'");
  Registry::Register("test.hook", [](int x) { return x + 1; });
  EXPECT_EQ(call_hook(1).As<int>(), 2);
  Registry::Register("test.hook", [](int) { Throw(kKeyError, "from the hook"); }, true);
  EXPECT_ERROR(call_hook(1), "KeyError: from the hook");
}

TEST_P(Kernels, EachLoadOfOnePathHasItsOwnImports) {
  std::vector<PackedFunc> callers;
  for (const int value : {1, 2}) {
    const Module library = Load();
    library.Import(make_object<HookNode>(value));
    callers.push_back(library.GetFunction("call_hook"));
  }
  EXPECT_EQ(callers[0]().As<int>(), 1);
  callers[0] = nullptr;
  EXPECT_EQ(callers[1]().As<int>(), 2);
}

TEST_P(Kernels, AreUnloadedWithTheirLastFunction) {
  const TempFolder folder;
  const std::string path = folder.Write("copy.so", ContentOf(Fixture(GetParam())));
  const auto is_mapped = [&] {
    return ContentOf("/proc/self/maps").find(path) != std::string::npos;
  };
  PackedFunc version = Module::LoadFromFile(path).GetFunction("version");
  EXPECT_TRUE(is_mapped());
  version = nullptr;
  EXPECT_FALSE(is_mapped());
}

TEST(Library, ConstructorsReachTheRuntimeThoughItIsNotGlobal) {
  ASSERT_EQ(dlsym(RTLD_DEFAULT, "TVMSynchronize"), nullptr);
  EXPECT_EQ(Module::LoadFromFile(Fixture("kernels")).GetFunction("constructed")().As<int>(), 1);
}

TEST(Library, ARenameGivesNewCodeAndKeepsTheOld) {
  const TempFolder folder;
  std::vector<PackedFunc> versions;
  for (const char* name : {"kernels", "kernels_v2", "kernels"}) {
    std::filesystem::rename(folder.Write("next", ContentOf(Fixture(name))),
                            folder.Path("model.so"));
    versions.push_back(Module::LoadFromFile(folder.Path("model.so")).GetFunction("version"));
  }
  for (const int i : {0, 1, 2}) EXPECT_EQ(versions[i]().As<int>(), 1 + i % 2);
}

TEST(Library, OneThatRegistersFunctionsStaysLoaded) {
  Module::LoadFromFile(Fixture("registers_global"));
  EXPECT_EQ(Registry::Require("test.answer")().As<int>(), 42);
}

TEST(Library, BadFilesAreRefusedByCause) {
  const TempFolder folder;
  const std::string good = ContentOf(Fixture("kernels"));
  const auto load = [&](std::string_view content) {
    return Module::LoadFromFile(folder.Write("bad.so", content));
  };
  const auto patched = [&](size_t at, char value) {
    return std::string(good).replace(at, 1, 1, value);
  };
  EXPECT_ERROR(Module::LoadFromFile(folder.Path("none.so")), "No such file");
  EXPECT_ERROR(Module::LoadFromFile(folder.Path("")), "is a folder");
  EXPECT_ERROR(Module::LoadFromFile("/dev/null"), "not a regular file");
  EXPECT_ERROR(Module::LoadFromFile(Fixture("kernels"), "ptx"), "unknown format 'ptx'");
  EXPECT_ERROR(load(""), "bad.so': the file is empty");
  EXPECT_ERROR(load("some text"), "not a shared library");
  EXPECT_ERROR(load(patched(offsetof(Elf64_Ehdr, e_machine), EM_ARM)),
               "built for the Arm architecture");
  EXPECT_ERROR(load(patched(EI_CLASS, ELFCLASS32)), "32-bit");
  EXPECT_ERROR(load(patched(offsetof(Elf64_Ehdr, e_type), ET_REL)), "unlinked object");
  for (size_t size = 4; size < good.size(); size += 211)
    EXPECT_ERROR(load(good.substr(0, size)), "truncated");
  EXPECT_ERROR(Module::LoadFromFile(Fixture("needs_unknown")),
               "needs the symbol 'TVMBackendUnheardOf'");
  EXPECT_ERROR(Module::LoadFromFile(Fixture("from_tvm_0_21")), "from TVM 0.21");
}

template <int kValue>
int Constant(TVMValue* /*args*/, int* /*codes*/, int /*count*/, TVMValue* result, int* code,
             void* /*resource*/) {
  result->v_int64 = kValue;
  *code = kTVMArgInt;
  return 0;
}

TEST(SystemLibrary, PrefixesKeepLibrariesApart) {
  TVMBackendRegisterSystemLibSymbol("one_value", reinterpret_cast<void*>(&Constant<1>));
  TVMBackendRegisterSystemLibSymbol("two_value", reinterpret_cast<void*>(&Constant<2>));
  EXPECT_EQ(Module::SystemLib("one_").GetFunction("value")().As<int>(), 1);
  EXPECT_EQ(Module::SystemLib("two_").GetFunction("two_value")().As<int>(), 2);
  EXPECT_TRUE(Registry::Require("runtime.SystemLib")("one_").As<Module>().same_as(
      Module::SystemLib("one_")));

  TVMBackendRegisterSystemLibSymbol("clash", reinterpret_cast<void*>(&Constant<1>));
  TVMBackendRegisterSystemLibSymbol("clash", reinterpret_cast<void*>(&Constant<2>));
  EXPECT_ERROR(Module::SystemLib("one_").GetFunction("clash"),
               "two linked libraries define 'clash'");
}

}  // namespace
}  // namespace ferrule::testing

// Hand-assembled Relax bytecode, for what the real compiler never writes.
#include "executor/vm/bytecode.h"

#include <gmock/gmock.h>

#include <random>

#include "executor/vm/block_pool.h"
#include "executor/vm/routine.h"
#include "ferrule/ferrule.h"
#include "host/ffi_function.h"
#include "support/expect.h"
#include "support/support.h"

namespace ferrule::testing {
namespace {

using vm::Function;

constexpr int64_t Immediate(int64_t value) { return int64_t{1} << 56 | value; }
constexpr int64_t Constant(int64_t index) { return int64_t{2} << 56 | index; }

using Words = std::vector<std::vector<int64_t>>;

// main(x), followed by the functions that it calls.
vm::Executable Assemble(const Words& code, int64_t registers,
                        const std::vector<std::string>& callees) {
  vm::Executable executable;
  executable.functions = {{Function::kBytecode, "main", 0, std::ssize(code), 1, registers, {"x"}}};
  for (const std::string& name : callees)
    executable.functions.push_back(
        {Function::kExternal, name.starts_with("test.") ? name : "vm.builtin." + name});
  executable.constants = {DataType::Float(32)};
  for (const auto& words : code) {
    executable.offsets.push_back(std::ssize(executable.words));
    executable.words.insert(executable.words.end(), words.begin(), words.end());
  }
  return executable;
}

// main(x) takes x's length from the heap and makes a tensor that long.
vm::Executable Sample() {
  enum : int64_t { kHeap = 1, kMatch, kShape, kStorage, kTensor };
  const Words code = {{1, 1, kHeap, 2, vm::kVoidRegister + 1, Immediate(1)},
                      {1, vm::kVoidRegister, kMatch, 6, 0, 1, Immediate(1), Immediate(1),
                       Immediate(0), vm::kVoidRegister},
                      {1, 2, kShape, 4, 1, Immediate(1), Immediate(1), Immediate(0)},
                      {1, 3, kStorage, 4, vm::kVoidRegister + 1, 2, Immediate(0), Constant(0)},
                      {3, 1},
                      {1, 3, kTensor, 4, 3, Immediate(0), 2, Constant(0)},
                      {2, 3}};
  return Assemble(
      code, 4, {"alloc_shape_heap", "match_shape", "make_shape", "alloc_storage", "alloc_tensor"});
}

Model Load(const vm::Executable& executable) {
  const Bytes stored(WriteToString([&](dmlc::Stream* stream) {
    BinaryWriter writer(stream);
    executable.Write(writer);
  }));
  return Model::FromModule(
      Module::LoadFromBinary("relax.VMExecutable", BinaryReader(stored).stream()));
}

vm::Executable WithWord(size_t instruction, size_t word, int64_t value) {
  vm::Executable executable = Sample();
  executable.words[executable.offsets[instruction] + word] = value;
  return executable;
}

TEST(Bytecode, TheSampleRuns) {
  EXPECT_EQ(Load(Sample()).CreateExecutor().Run({Floats({1, 2, 3})})[0].shape(), ShapeView{3});
}

TEST(Bytecode, EveryIndexIsCheckedAtLoad) {
  EXPECT_ERROR(Load(WithWord(0, 0, 9)), "unknown opcode 9");
  EXPECT_ERROR(Load(WithWord(0, 1, 4)), "instruction 0: it uses register 4 of 4");
  EXPECT_ERROR(Load(WithWord(0, 2, -1)), "function -1 of 6");
  EXPECT_ERROR(Load(WithWord(0, 2, 0)), "it gives 'main' 2 arguments");
  EXPECT_ERROR(Load(WithWord(0, 3, int64_t{1} << 40)), "cut short");
  EXPECT_ERROR(Load(WithWord(3, 7, Constant(1))), "constant 1 of 1");
  EXPECT_ERROR(Load(WithWord(4, 1, 3)), "jumps out");
  vm::Executable endless = Sample();
  --endless.functions[0].end;
  EXPECT_ERROR(Load(endless), "runs past its end");
}

TEST(Bytecode, BuiltInsCheckWhatIsKnownOnlyInARun) {
  const auto run = [](const vm::Executable& code) {
    return Load(code).CreateExecutor().Run({Floats({1})});
  };
  EXPECT_ERROR(run(WithWord(1, 8, Immediate(1))), "it uses size 1 of int64[1]");
  EXPECT_ERROR(run(WithWord(5, 5, Immediate(4))), "does not fit its storage");
}

TEST(Bytecode, AnyChangedWordRunsOrIsRefused) {
  std::mt19937 random(1);
  int runs = 0;
  for (int round = 0; round < 3000; ++round) {
    vm::Executable executable = Sample();
    const size_t at = random() % executable.words.size();
    executable.words[at] = static_cast<int64_t>(random() % 4) << 56 | (random() % 6 + 1);
    runs += ErrorOf([&] { Load(executable).CreateExecutor().Run({Floats({1, 2})}); }) ==
                    "nothing was thrown"
                ? 1
                : 0;
  }
  EXPECT_GT(runs, 100);
}

// Kernels that number the tensors they are given. The second also holds on to them.
class KeptTensors : public ::testing::Test {
 protected:
  enum : int64_t { kStorage = 1, kView, kClear, kCopy, kStamp, kHold };

  static int Stamp(void* /*self*/, const AnyView* args, int32_t /*count*/, Any* /*result*/) {
    if (args[0].Is<NDArray>()) *args[0].As<NDArray>().data<float>() = ++stamps;
    return 0;
  }
  static int Hold(void* self, const AnyView* args, int32_t count, Any* result) {
    if (args[0].Is<NDArray>()) held.push_back(args[0].As<NDArray>());
    return Stamp(self, args, count, result);
  }

  void SetUp() override {
    const Module library = Module::LoadFromFile(Fixture("kernels"));
    for (const auto& [name, code] : {std::pair("test.stamp", &Stamp), {"test.hold", &Hold}})
      Registry::Register(
          name, PackedFunc(make_object<FfiFunction>(reinterpret_cast<void*>(code), library)), true);
  }

  static Words RandomCode(std::mt19937& random) {
    Words code;
    int64_t used = 1;
    const auto any = [&] { return static_cast<int64_t>(random() % used); };
    const auto fresh = [&] { return random() % 8 == 0 ? any() : used++; };
    code.push_back(
        {1, used++, kStorage, 4, vm::kVoidRegister, Constant(1), Immediate(0), Constant(0)});
    for (int step = 0; step < 10; ++step) {
      const int64_t source = std::max<int64_t>(any(), 1);
      const auto choice = random() % 10;
      if (choice < 2) {
        code.push_back(
            {1, fresh(), kStorage, 4, vm::kVoidRegister, Constant(1), Immediate(0), Constant(0)});
      } else if (choice < 5) {
        code.push_back({1, fresh(), kView, 4, source, Immediate(0), Constant(1), Constant(0)});
      } else if (choice < 7) {
        code.push_back(choice == 5 ? Words::value_type{1, source, kClear, 0}
                                   : Words::value_type{1, fresh(), kCopy, 1, source});
      } else {
        code.push_back({1, vm::kVoidRegister, choice == 7 ? kHold : kStamp, 1, source});
      }
    }
    const int64_t result = std::max<int64_t>(any(), 1);
    code.push_back({1, vm::kVoidRegister, kStamp, 1, result});
    code.push_back({2, result});
    return code;
  }

  // What the results and the held tensors contain after three runs.
  static std::string Observe(const Words& code) {
    vm::Executable executable = Assemble(
        code, 12,
        {"alloc_storage", "alloc_tensor", "null_value", "copy", "test.stamp", "test.hold"});
    executable.constants.emplace_back(Shape{1});
    Executor executor = Load(executable).CreateExecutor();
    stamps = 0;
    std::string seen;
    for (int run = 0; run < 3; ++run)
      seen += ErrorOf([&] { held.push_back(executor.Run({Floats({0})})[0]); });
    for (const NDArray& tensor : std::exchange(held, {}))
      seen += " " + std::to_string(ValuesOf(tensor)[0]);
    return seen;
  }

  static inline float stamps = 0;
  static inline std::vector<NDArray> held;
};

TEST_F(KeptTensors, ChangeNothingThatAKernelOrACallerSees) {
  std::mt19937 random(1);
  int successes = 0;
  for (int round = 0; round < 2000; ++round) {
    Words code = RandomCode(random);
    const std::string seen = Observe(code);
    successes += seen.starts_with("nothing was thrown") ? 1 : 0;
    code.insert(code.begin(), {3, 1});  // Code with a jump keeps nothing.
    ASSERT_EQ(seen, Observe(code)) << round;
  }
  EXPECT_GT(successes, 500);
}

TEST(Routine, KeepsOnlyAFewSmallStorages) {
  const auto kept = [](int64_t storages, int64_t bytes) {
    vm::Executable executable = Assemble({}, storages + 1, {"alloc_storage"});
    executable.constants.emplace_back(Shape{bytes});
    const std::vector<vm::Operand> operands = {{vm::Operand::kNone}, {vm::Operand::kConstant, 1}};
    for (int64_t reg = 1; reg <= storages; ++reg)
      executable.instructions.push_back({vm::Instruction::kCall, reg, 1, operands});
    executable.instructions.push_back({vm::Instruction::kReturn, 1});
    executable.functions[0].end = storages + 1;
    return vm::Routine::Of(executable, executable.functions[0], std::vector<PackedFunc>(2, [] {}))
        .kept;
  };
  EXPECT_EQ(kept(3, 100), 2);  // The first is the result.
  EXPECT_EQ(kept(3, 1 << 20), 0);
  EXPECT_EQ(kept(1000, 100), 31);
}

TEST(BlockPool, TensorsAreReleasedOnAnyThreadBeforeOrAfterThePoolIsGone) {
  std::vector<NDArray> tensors(4000);
  auto pool = std::make_unique<vm::BlockPool>();
  for (size_t i = 0; i < tensors.size(); ++i) {
    const vm::BlockPool::Use use(*pool);
    tensors[i] = vm::PooledCopy(Floats(std::vector<float>(i % 300 + 1, static_cast<float>(i))));
  }
  RunOnThreads(3, [&](int thread) {
    if (thread == 2) return pool.reset();
    for (size_t i = thread; i < tensors.size(); i += 2)
      EXPECT_EQ(ValuesOf(std::exchange(tensors[i], nullptr)).back(), i);
  });
}

}  // namespace
}  // namespace ferrule::testing

// libFuzzer targets for every parser; FERRULE_FUZZ_TARGET chooses one. None runs fuzzed native
// code.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "executor/glow/glow_factory.h"
#include "executor/graph/graph_factory.h"
#include "executor/vm/bytecode.h"
#include "ferrule/c_api.h"
#include "ferrule/ferrule.h"
#include "ferrule/memory/planner.h"
#include "ferrule/npu/npu_module.h"
#include "ferrule/tooling/buffer_table.h"
#include "ferrule/tooling/npy.h"
#include "ferrule/tooling/values.h"
#include "model/checksum.h"
#include "model/open_model.h"
#include "model/package_format.h"
#include "model/stored_library.h"
#include "model/tar_archive.h"
#include "model/tflite_file.h"
#include "module/module_blob.h"
#include "npu/ethos_u/payload.h"

namespace ferrule {
namespace {

// It has every kernel that anyone asks for, and they do nothing.
class AnyKernels final : public ModuleNode {
 public:
  const char* type_key() const override { return "any_kernels"; }

 protected:
  PackedFunc FindFunction(std::string_view name) override {
    for (const char* prefix : {"vm.", "relax.", "tvm.contrib.", "runtime.TVM", "get_", "_lookup"}) {
      if (name.starts_with(prefix)) return nullptr;
    }
    return [](PackedArgs, Any*) {};
  }
};

Module Kernels() { return make_object<AnyKernels>(); }

void Run(const Model& model) {
  std::vector<NDArray> inputs;
  for (const TensorInfo& input : model.inputs()) {
    std::vector<int64_t> shape(input->shape().begin(), input->shape().end());
    std::ranges::replace(shape, -1, 2);
    inputs.push_back(
        NDArray::Zeros(shape, input->has_dtype() ? input->dtype() : DataType::Float(32)));
  }
  model.CreateExecutor().Run(inputs);
}

void SaveAndRun(const Module& root) {
  const Model model = Model::FromModule(root);
  WriteToString([&](dmlc::Stream* stream) { root->SaveToBinary(stream); });
  Run(model);
}

// A model is free to loop for ever.
bool MayLoop(const vm::Executable& code) {
  const auto is_own = [&](int64_t function) {
    return code.functions[function].kind != vm::Function::kExternal;
  };
  return std::ranges::any_of(code.instructions, [&](const vm::Instruction& step) {
    if (step.opcode == vm::Instruction::kJump || step.opcode == vm::Instruction::kBranch)
      return step.target <= &step - code.instructions.data();
    return step.opcode == vm::Instruction::kCall &&
           (is_own(step.target) ||
            std::ranges::any_of(step.operands, [&](const vm::Operand& operand) {
              return operand.kind == vm::Operand::kFunction && is_own(operand.value);
            }));
  });
}

void Bytecode(const Bytes& data) {
  const Module root = Module::LoadFromBinary("relax.VMExecutable",
                                             BinaryReader(data, Dialect::kCurrentTvm).stream());
  root.Import(Kernels());
  BinaryReader again(data);
  MayLoop(vm::Executable::Read(again)) ? (void)Model::FromModule(root) : SaveAndRun(root);
}

// The size and the checksum are put right, or nothing past them would be reached.
void Package(const Bytes& data) {
  if (data.size() < 64 || data.view().find(ELFMAG) != std::string_view::npos) return;
  std::string content(data.view());
  const uint64_t size = content.size();
  std::memcpy(&content[kPackageMagic.size() + offsetof(PackageHeader, file_size)], &size,
              sizeof(size));
  const uint64_t checksum = ChecksumOf(std::string_view(content).substr(0, size - sizeof(size)));
  std::memcpy(&content[size - sizeof(size)], &checksum, sizeof(checksum));
  const Model model = Model::LoadFromMemory({{"a.frl", Bytes(content)}, {"b", Bytes()}});
  SavePackageToMemory(model.module());
  if (content.find("relax.VM") == std::string::npos) Run(model);
}

// The data is the size of the weights, the weights, and the driver's payload.
void CommandStream(const Bytes& data) {
  BinaryReader reader(data);
  const Bytes weights = reader.ReadSizedBytes();
  const NpuDescription description = {{std::ssize(weights), 1 << 15, 1 << 15, 1 << 10, 1 << 10}, 0};
  const size_t used = sizeof(uint64_t) + weights.size();
  Run(Model::FromModule(
      CreateNpuModule({description.ToMetadata(), data.Slice(used, data.size() - used), weights})));
}

void Npy(const Bytes& data) {
  size_t offset = 0;
  IsNpz(data) ? (void)ReadNpz(data) : (void)FormatValue(Any(ReadNpy(data, &offset)), 100);
}

void ValueSyntax(const Bytes& data) {
  if (data.view().find_first_of("@+*") != std::string_view::npos) return;  // These name files.
  for (const ParsedValue& value : ParseValues(std::vector{std::string(data.view())})) {
    if (value.value.Is<NDArray>() && value.value.As<NDArray>().byte_size() > 4096) continue;
    FormatValue(value.value, 4096);
  }
}

void Manifest(const Bytes& data) {
  static const Bytes library = ReadFile(FERRULE_FIXTURES "/aot_model.so");
  Run(Model::LoadFromMemory({{"metadata/MANIFEST", data}, {"m.so", library}}));
}

int GlowEntry(uint8_t* /*constants*/, uint8_t* /*placeholders*/, uint8_t* /*activations*/) {
  return 0;
}

void Glow(const Bytes& data) {
  static const std::vector<uint8_t> weights(64);
  const GlowHeader header = GlowHeader::Parse(data);
  if (!header.entries.front().returns_status) return;
  Run(Model::FromGlow({data, &GlowEntry, weights},
                      {.output_names = {header.placeholders.back().name}}));
}

const std::map<std::string_view, void (*)(const Bytes&)> kTargets = {
    {"bundle", [](const Bytes& data) { RuntimeBundle::Load(BinaryReader(data).stream()).Clone(); }},
    {"bytecode", Bytecode},
    {"classic_blob",
     [](const Bytes& data) { Model::FromModule(ReadClassicBlob(data, Kernels())); }},
    {"command_stream", CommandStream},
    {"current_blob",
     [](const Bytes& data) { Model::FromModule(ReadCurrentBlob(data, Kernels())); }},
    {"glow_header", Glow},
    {"graph_json", [](const Bytes& data) { SaveAndRun(MakeGraphFactory({data}, Kernels())); }},
    {"library",
     [](const Bytes& data) {
       const Module root = LoadLibraryModule(MakeStoredLibrary(ElfFile(data), true));
       FindProgram(root);
       SavePackageToMemory(root);
     }},
    {"manifest", Manifest},
    {"npu_container",
     [](const Bytes& data) { Run(Model::LoadFromMemory({{"a.tflite", data}, {"b", Bytes()}})); }},
    {"npy", Npy},
    {"package", Package},
    {"params", [](const Bytes& data) { ReadParams(data); }},
    {"plan_csv",
     [](const Bytes& data) {
       const BufferTable table = BufferTable::Parse(data);
       table.FormatPlan(PlanMemory(table.buffers()).offsets);
     }},
    {"tar", [](const Bytes& data) { ReadTar(data); }},
    {"value_syntax", ValueSyntax},
};

}  // namespace
}  // namespace ferrule

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = [] {
    // A file may honestly describe a huge model, which is then out of memory and not a finding.
    const FerruleAllocator small = {
        [](void*, size_t bytes, size_t alignment) {
          void* memory = nullptr;
          return bytes <= 1 << 20 && posix_memalign(&memory, alignment, bytes) == 0 ? memory
                                                                                    : nullptr;
        },
        [](void*, void* memory) { std::free(memory); }, nullptr};
    FerruleSetAllocator(&small);
    const char* name = std::getenv("FERRULE_FUZZ_TARGET");
    return ferrule::kTargets.at(name != nullptr ? name : "");
  }();
  try {
    target(ferrule::Bytes::View({reinterpret_cast<const char*>(data), size}, nullptr));
  } catch (const ferrule::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is the right answer.
  }
  return 0;
}

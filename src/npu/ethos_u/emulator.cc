#include "npu/ethos_u/emulator.h"

#include <cstring>

#include "device/kernel_thread.h"
#include "ferrule/npu/npu_module.h"
#include "npu/ethos_u/operation_decoder.h"

namespace ferrule {
namespace ethos_u {
namespace {

enum Opcode : uint16_t {
  kStop = 0x00,
  kInterrupt = 0x01,
  kConvolve = 0x02,
  kDepthwise = 0x03,
  kPool = 0x05,
  kElementwise = 0x06,
  kDma = 0x10,
  kDmaWait = 0x11,
  kKernelWait = 0x12,
  kCounterMask = 0x13,
};

struct DmaOperation final : Operation {
  size_t scratch_bytes() const override { return 0; }
  void Run(Memory memory, void* /*scratch*/) const override {
    std::memmove(reinterpret_cast<char*>(memory[to_region]) + to,
                 reinterpret_cast<const char*>(memory[from_region]) + from, size);
  }

  int from_region = 0;
  int to_region = 0;
  int64_t from = 0;
  int64_t to = 0;
  int64_t size = 0;
};

// Commands run in order, so the waits between them mean nothing here.
class StreamDecoder {
 public:
  StreamDecoder(const Payload& payload, MemoryMap& memory)
      : payload_(payload), memory_(memory), decoder_(payload, registers_, memory) {}

  void Decode() {
    for (bool more = true; more;) {
      const size_t start = next_;
      more = InContext([&] { return DecodeCommand(); },
                       [&] { return StrCat("in the Ethos-U command at byte ", start); });
    }
  }

  std::vector<std::unique_ptr<Operation>> TakeOperations() {
    for (size_t id = 0; id < copies_.size(); ++id) {
      if (memory_.IsNeedless(id)) operations_[copies_[id]].reset();
    }
    std::erase(operations_, nullptr);
    return std::move(operations_);
  }

 private:
  uint32_t NextWord() {
    uint32_t word = 0;
    if (payload_.commands.size() - next_ < sizeof(word))
      Throw(kValueError, "the stream ends without a stop command");
    std::memcpy(&word, payload_.commands.data() + next_, sizeof(word));
    next_ += sizeof(word);
    return word;
  }

  // False after the last.
  bool DecodeCommand() {
    const uint32_t word = NextWord();
    const uint16_t opcode = word & 0x3FF;
    const uint16_t parameter = word >> 16;
    if ((word & 0x4000) != 0) {
      registers_.longs[opcode] = {NextWord(), parameter};
    } else if (opcode >= 0x100) {
      registers_.shorts[opcode] = parameter;
    } else if (opcode == kStop) {
      return false;
    } else {
      DecodeAction(opcode, parameter);
    }
    return true;
  }

  void DecodeAction(uint16_t opcode, uint16_t mode) {
    using Kind = WindowSpec::Kind;
    if (opcode == kConvolve || opcode == kDepthwise) {
      operations_.push_back(
          decoder_.Window(opcode == kConvolve ? Kind::kConvolution : Kind::kDepthwise));
    } else if (opcode == kPool && mode <= 2) {
      operations_.push_back(
          decoder_.Window(std::array{Kind::kMax, Kind::kAverage, Kind::kSumOfChannels}[mode]));
    } else if (opcode == kElementwise &&
               mode <= static_cast<int>(ElementwiseSpec::Kind::kShiftLeft)) {
      operations_.push_back(decoder_.Elementwise(static_cast<ElementwiseSpec::Kind>(mode)));
    } else if (opcode == kDma) {
      DecodeDma();
    } else if (opcode != kInterrupt && opcode != kDmaWait && opcode != kKernelWait &&
               opcode != kCounterMask) {
      Throw(kValueError, "unknown operation ", opcode, " with mode ", mode);
    }
  }

  void DecodeDma() {
    auto dma = std::make_unique<DmaOperation>();
    dma->from_region = registers_.shorts[kDmaSourceRegion];
    dma->to_region = registers_.shorts[kDmaTargetRegion];
    if ((dma->from_region | dma->to_region) >> 9 != 0)
      Throw(kNotImplementedError, "strided DMA is unsupported");
    // With this bit set, the rest chooses cores and not a region.
    if ((dma->to_region & 0x100) != 0) dma->to_region = MemoryMap::kSharedRam;
    dma->from = decoder_.Address(kDmaSource);
    dma->to = decoder_.Address(kDmaTarget);
    dma->size = decoder_.Address(kDmaLength);
    memory_.NoteCopy(copies_.size(), dma->from_region, dma->from, dma->to_region, dma->to,
                     dma->size);
    copies_.push_back(operations_.size());
    operations_.push_back(std::move(dma));
  }

  const Payload& payload_;
  MemoryMap& memory_;
  Registers registers_;
  OperationDecoder decoder_;
  size_t next_ = 0;
  std::vector<std::unique_ptr<Operation>> operations_;
  std::vector<size_t> copies_;  // Positions of the DMA operations.
};

class Emulator final : public NpuProgramNode {
 public:
  Emulator(const NpuMetadata& metadata, const Bytes& program, const Bytes& weights)
      : constants_(weights) {
    if (metadata->weight_segment() != kConstants)
      Throw(kValueError, "an Ethos-U model's weights must be in segment 0");
    const Payload payload = Payload::Parse(program);
    const auto sizes = metadata->segment_sizes();
    MemoryMap memory({sizes.begin(), sizes.end()}, payload.shared_ram_bytes, constants_);
    StreamDecoder decoder(payload, memory);
    decoder.Decode();
    for (const NpuTensorInfo& output : metadata->outputs()) {
      memory.NoteRead(
          static_cast<int>(output->segment()),
          {output->offset(),
           output->offset() + static_cast<int64_t>(ByteSize(output->shape(), output->dtype()))});
    }
    operations_ = decoder.TakeOperations();
    for (const auto& operation : operations_)
      scratch_bytes_ = std::max(scratch_bytes_, operation->scratch_bytes());
  }

  void Run(const SegmentTable& segments) const override {
    Workspace& workspace = KernelThread::Current().workspace;
    void* scratch = workspace.Take(kCpu, scratch_bytes_);
    for (const auto& operation : operations_) operation->Run(segments.addresses(), scratch);
    workspace.Give(scratch);
  }

 private:
  Bytes constants_;  // Tables point into it.
  std::vector<std::unique_ptr<Operation>> operations_;
  size_t scratch_bytes_ = 0;
};

}  // namespace
}  // namespace ethos_u

void ListEthosUDriver(const AddBuiltin& add) {
  add("npu.driver.ethos-u",
      [](const NpuMetadata& metadata, const Bytes& program, const Bytes& weights) {
        return NpuProgram(make_object<ethos_u::Emulator>(metadata, program, weights));
      });
}

}  // namespace ferrule

#include "executor/vm/block_pool.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "device/compact_layout.h"
#include "host/ffi_function.h"

namespace ferrule::vm {
namespace {

constinit thread_local BlockPool* current = nullptr;

// Eight classes for each doubling, so at most an eighth of a block is spare.
constexpr size_t kSmallestBlock = 256;
size_t ClassOf(size_t bytes) {
  const size_t last = std::max(bytes, kSmallestBlock) - 1;
  const size_t shift = std::bit_width(last) - 4;
  return 8 * shift + (last >> shift & 7);
}
size_t BytesOfClass(size_t size_class) { return (9 + size_class % 8) << size_class / 8; }

struct TensorNode final : NDArrayNode {
  TensorNode() {}  // NOLINT(modernize-use-equals-default): a default would zero the tensor.
  ObjectRef owner;
};

ObjectPtr<TensorNode> MakeTensor(ShapeView shape, DataType dtype, size_t extra) {
  auto node = MakePooled<TensorNode>(2 * shape.size_bytes() + extra);
  node->tensor = LayOutCompactly(shape, dtype, kCpu, reinterpret_cast<int64_t*>(node.get() + 1));
  return node;
}

}  // namespace

struct alignas(16) BlockPool::Block {
  void Free() {
    DeviceAPI* const from = api;
    this->~Block();
    from->Free(kCpu, this);
  }

  ObjectPtr<Inbox> home;  // Null if no pool gave it.
  DeviceAPI* api;
  size_t size_class;
  uint64_t last_run = 0;
  Block* next = nullptr;
};

// Where blocks come back from outside a run.
struct BlockPool::Inbox final : Object {
  Block* closed() { return reinterpret_cast<Block*>(this); }
  std::atomic<Block*> first = nullptr;
};

BlockPool::Use::Use(BlockPool& pool) : pool_(pool), outer_(std::exchange(current, &pool)) {}

BlockPool::Use::~Use() {
  current = outer_;
  pool_.EndRun();
}

BlockPool::BlockPool() : inbox_(make_object<Inbox>()) {}

BlockPool::~BlockPool() {
  Trim();
  for (Block* block = inbox_->first.exchange(inbox_->closed()); block != nullptr;)
    std::exchange(block, block->next)->Free();
}

void* BlockPool::Take(size_t bytes) {
  if (bytes > 2 * kMaxTensorBytes) Throw(kMemoryError, "cannot allocate ", bytes, " bytes");
  const size_t size_class = ClassOf(sizeof(Block) + bytes);
  BlockPool* const pool = current;
  if (pool != nullptr && pool->idle_[size_class] == nullptr) pool->EmptyInbox();
  Block* block = pool != nullptr ? pool->idle_[size_class] : nullptr;
  if (block != nullptr) {
    pool->idle_[size_class] = block->next;
  } else {
    DeviceAPI& api = DeviceAPI::Get(kCpu);
    block = new (api.Allocate(kCpu, BytesOfClass(size_class))) Block{nullptr, &api, size_class};
    if (pool == nullptr) return block + 1;
    block->home = pool->inbox_;
    pool->held_bytes_ += BytesOfClass(size_class);
  }
  if (std::exchange(block->last_run, pool->run_) != pool->run_)
    pool->run_bytes_ += BytesOfClass(size_class);
  return block + 1;
}

void BlockPool::Give(void* memory) {
  Block* const block = static_cast<Block*>(memory) - 1;
  Inbox* const home = block->home.get();
  if (home == nullptr) return block->Free();
  if (BlockPool* const pool = current; pool != nullptr && pool->inbox_.get() == home)
    return pool->Shelve(block);
  Block* first = home->first;
  do {
    if (first == home->closed()) return block->Free();
    block->next = first;
  } while (!home->first.compare_exchange_weak(first, block));
}

void BlockPool::Shelve(Block* block) {
  block->next = std::exchange(idle_[block->size_class], block);
}

void BlockPool::EmptyInbox() {
  for (Block* block = inbox_->first.exchange(nullptr); block != nullptr;)
    Shelve(std::exchange(block, block->next));
}

// With varying shapes, blocks of every size would pile up.
void BlockPool::EndRun() {
  most_run_bytes_ = std::max(most_run_bytes_, std::exchange(run_bytes_, 0));
  if (held_bytes_ > 2 * most_run_bytes_) FreeIdle(true);
  ++run_;
}

void BlockPool::Trim() {
  FreeIdle(false);
  most_run_bytes_ = 0;
}

void BlockPool::FreeIdle(bool keep_recent) {
  EmptyInbox();
  for (Block*& shelf : idle_) {
    for (Block* block = std::exchange(shelf, nullptr); block != nullptr;) {
      Block* const idle = std::exchange(block, block->next);
      if (keep_recent && idle->last_run == run_) {
        Shelve(idle);
      } else {
        held_bytes_ -= BytesOfClass(idle->size_class);
        idle->Free();
      }
    }
  }
}

NDArray PooledTensor(ShapeView shape, DataType dtype) {
  auto node = MakeTensor(shape, dtype, ByteSize(shape, dtype) + kAlignment);
  char* end = reinterpret_cast<char*>(node->tensor.strides + shape.size());
  node->tensor.data = end + (-reinterpret_cast<uintptr_t>(end) % kAlignment);
  return node;
}

NDArray PooledCopy(const DLTensor& tensor) {
  NDArray copy = PooledTensor(ShapeOf(tensor), tensor.dtype);
  copy.CopyFrom(tensor);
  return copy;
}

NDArray PooledView(ObjectRef owner, char* data, ShapeView shape, DataType dtype) {
  auto node = MakeTensor(shape, dtype, 0);
  node->owner = std::move(owner);
  // Kernels take alignment on trust but check the offset, so a misaligned view shows as one.
  node->tensor.byte_offset = reinterpret_cast<uintptr_t>(data) % kFfiAlignment;
  node->tensor.data = data - node->tensor.byte_offset;
  return node;
}

Shape PooledShape(size_t rank, int64_t** extents) {
  auto node = MakePooled<ShapeNode>(rank * sizeof(int64_t));
  node->data = *extents = reinterpret_cast<int64_t*>(node.get() + 1);
  node->size = rank;
  return Shape(std::move(node));
}

Shape PooledShape(ShapeView extents) {
  int64_t* storage = nullptr;
  Shape shape = PooledShape(extents.size(), &storage);
  std::ranges::copy(extents, storage);
  return shape;
}

ObjectPtr<ArrayNode> PooledArray(size_t capacity) {
  return MakePooled<ArrayNode>(capacity * sizeof(Any), capacity);
}

}  // namespace ferrule::vm

#ifndef FERRULE_EXECUTOR_VM_BLOCK_POOL_H_
#define FERRULE_EXECUTOR_VM_BLOCK_POOL_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "ferrule/core/array.h"
#include "ferrule/device/ndarray.h"

namespace ferrule::vm {

// Recycles the memory of the tensors, shapes and tuples that a run makes. One thread at a time
// takes from it; what it gave may be released anywhere, and may outlive it.
class BlockPool {
 public:
  // The functions below use the pool while this lives, and the heap if there is none.
  class Use {
   public:
    explicit Use(BlockPool& pool);
    Use(const Use&) = delete;
    ~Use();

   private:
    BlockPool& pool_;
    BlockPool* outer_;
  };

  BlockPool();
  BlockPool(const BlockPool&) = delete;
  ~BlockPool();

  // Frees all that is not in use.
  void Trim();

  static void* Take(size_t bytes);
  static void Give(void* memory);

 private:
  struct Block;
  struct Inbox;

  void Shelve(Block* block);
  void EmptyInbox();
  void EndRun();
  void FreeIdle(bool keep_recent);

  ObjectPtr<Inbox> inbox_;
  std::array<Block*, 8 * 48> idle_{};  // By size class.
  uint64_t run_ = 1;
  size_t held_bytes_ = 0;
  size_t run_bytes_ = 0;
  size_t most_run_bytes_ = 0;
};

// As make_object, with `extra` bytes behind the node. Its constructor must not throw.
template <typename Node, typename... Args>
ObjectPtr<Node> MakePooled(size_t extra, const Args&... args) {
  using Access = detail::ObjectAccess;
  return Access::Own(new (BlockPool::Take(sizeof(Node) + extra)) Node(args...),
                     Node::RuntimeTypeIndex(), &Access::DeleteWith<Node, &BlockPool::Give>);
}

// Uninitialised, compact and aligned.
NDArray PooledTensor(ShapeView shape, DataType dtype);
NDArray PooledCopy(const DLTensor& tensor);

// A compact view from `data` on, which keeps `owner` alive.
NDArray PooledView(ObjectRef owner, char* data, ShapeView shape, DataType dtype);

// The caller fills in `*extents`.
Shape PooledShape(size_t rank, int64_t** extents);
Shape PooledShape(ShapeView extents);

// Empty, with room for `capacity` items.
ObjectPtr<ArrayNode> PooledArray(size_t capacity);

// Uninitialised items that last as long as it does.
template <typename T>
class Scratch {
 public:
  explicit Scratch(size_t count)
      : items(static_cast<T*>(BlockPool::Take(count * sizeof(T))), count) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { BlockPool::Give(items.data()); }

  const std::span<T> items;
};

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_BLOCK_POOL_H_

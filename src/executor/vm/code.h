#ifndef FERRULE_EXECUTOR_VM_CODE_H_
#define FERRULE_EXECUTOR_VM_CODE_H_

#include <memory>
#include <vector>

#include "executor/vm/bytecode.h"
#include "executor/vm/routine.h"
#include "ferrule/memory/runtime_bundle.h"
#include "ferrule/module/module.h"

namespace ferrule::vm {

// An executable whose tensors have been collected into one block, which all who run it share.
struct Image {
  // `home` is the block in which they lie already, if they come from a package.
  Image(Executable stored, const Bytes& home);

  Executable executable;  // Its tensors point into the block.
  RuntimeBundle bundle;
  std::vector<Any> constants;
};

// An image with every function that it calls found.
struct Code final : Object {
  // Throws if one is in neither `imports` nor the registry.
  Code(std::shared_ptr<const Image> linked, const Array<Module>& imports);

  std::shared_ptr<const Image> image;
  std::vector<PackedFunc> callees;  // By function: what an external or compiled one is.
  std::vector<Routine> routines;    // By function: what one in bytecode is.
  // Might a tensor be handed to something that keeps it, such as a Python function?
  bool calls_out = false;
};

}  // namespace ferrule::vm

#endif  // FERRULE_EXECUTOR_VM_CODE_H_

#ifndef FERRULE_MEMORY_CONSTANT_BLOCK_H_
#define FERRULE_MEMORY_CONSTANT_BLOCK_H_

#include <span>

#include "ferrule/memory/runtime_bundle.h"

namespace ferrule {

// Copies each of `constants`, which are in order of offset, to its place. The gaps are zeroed, so
// that a saved bundle is reproducible and leaks nothing.
void FillConstantBlock(std::span<Symbol* const> constants, std::span<char> block);

}  // namespace ferrule

#endif  // FERRULE_MEMORY_CONSTANT_BLOCK_H_

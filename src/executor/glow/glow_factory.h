#ifndef FERRULE_EXECUTOR_GLOW_GLOW_FACTORY_H_
#define FERRULE_EXECUTOR_GLOW_GLOW_FACTORY_H_

#include <string>
#include <vector>

#include "executor/glow/glow_header.h"
#include "ferrule/module/module.h"

namespace ferrule {

// The `N_config` object of the dynamic API.
struct GlowConfig {
  struct Entry {
    const char* name;
    uint64_t offset;
    uint64_t elements;
    char is_mutable;
  };

  std::array<uint64_t, 3> sizes;
  uint64_t alignment;
  uint64_t symbol_count;
  const Entry* symbols;
};

// The parts of a Glow bundle.
struct GlowSource {
  GlowHeader header;
  GlowHeader::Entry entry;
  void* entry_address = nullptr;
  std::optional<GlowConfig> config;
  Bytes weights;
  std::vector<std::string> output_names;
  ObjectRef code;  // Keeps the entry loaded.
};

// The entry called `name`; if that is empty, the only one or the one named after the model.
GlowHeader::Entry ChooseGlowEntry(const GlowHeader& header, std::string_view name);

Module MakeGlowFactory(GlowSource source);

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GLOW_GLOW_FACTORY_H_

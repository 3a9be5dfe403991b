#ifndef FERRULE_EXECUTOR_GLOW_GLOW_FACTORY_H_
#define FERRULE_EXECUTOR_GLOW_GLOW_FACTORY_H_

#include <optional>
#include <string>
#include <vector>

#include "core/builtins.h"
#include "executor/glow/glow_header.h"
#include "executor/program.h"
#include "ferrule/module/module.h"

namespace ferrule {

inline constexpr const char* kGlowKind = "GlowBundle";

// The parts of a Glow bundle, apart from its code.
struct GlowSource {
  Bytes header;
  std::string entry;  // If empty, the only one or the one named after the model.
  std::vector<std::string> output_names;
  Bytes weights;
};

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

struct GlowCode {
  GlowHeader::Entry entry;
  void* address = nullptr;
  std::optional<GlowConfig> config;
  ObjectRef owner;  // Keeps the entry loaded.
};

ObjectPtr<Program> MakeGlowProgram(const GlowSource& source, GlowHeader header, GlowCode code);

// For code in a module from MakePlainCodeModule.
Module MakeGlowFactory(GlowSource source, const Module& code);

// For code that is linked into the program. `config` may be null.
Module MakeGlowFactory(GlowSource source, void* entry, const void* config);

void ListGlowLoader(const AddBuiltin& add);

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_GLOW_GLOW_FACTORY_H_

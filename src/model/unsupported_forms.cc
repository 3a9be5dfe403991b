#include "model/unsupported_forms.h"

#include <algorithm>

#include "module/builtin_loader.h"

namespace ferrule {

void RefuseRelayVm() {
  Throw(kNotImplementedError,
        "this is a Relay VM model, which cannot be run; compile it again for the graph or AOT "
        "executor, with relay.build or `tvmc compile --executor graph`");
}

void RefuseUnlinkedObjects() {
  Throw(kNotImplementedError,
        "this is unlinked object code or C source; link it into a shared library first, as in "
        "`cc -shared -fPIC -o model.so *.o`, or link it into your program");
}

void RefuseKnownContent(std::string_view content) {
  if (content.starts_with("!<arch>\n")) RefuseUnlinkedObjects();
  if (content.starts_with("\x1f\x8b")) {
    Throw(
        kNotImplementedError,
        "this is a gzip archive; unpack it with `tar xf` and name the folder. If it holds unlinked "
        "objects, as export_library(\"x.tar\") writes, link them with `cc -shared -fPIC -o "
        "model.so *.o`");
  }
}

void RefuseKnownArchive(const std::map<std::string, Bytes>& files) {
  if (files.contains("mod.so")) return;
  if (files.contains("lib.so") || files.contains("lib.tar")) RefuseRelayVm();
  if (files.contains("metadata.json")) {
    Throw(kNotImplementedError,
          "this is a Model Library Format archive, which holds unlinked code for a firmware build; "
          "export the model as a shared library instead");
  }
  const auto is_unlinked = [](const auto& file) {
    return file.first == "mod.tar" || file.first.ends_with(".o") || file.first.ends_with(".c");
  };
  if (std::any_of(files.begin(), files.end(), is_unlinked)) RefuseUnlinkedObjects();
}

void RefuseCInterface(const Module& library) {
  for (const String& function : library->ListFunctions()) {
    const std::string_view name = function;
    if (!name.starts_with("tvmgen_") ||
        !(name.ends_with("___tvm_main__") || name.ends_with("_run")))
      continue;
    Throw(kNotImplementedError,
          "this AOT model has no get_c_metadata: it was built for the C runtime or the C-only "
          "interface; "
          "compile it again with Runtime(\"cpp\"), interface-api=packed and unpacked-api=0");
  }
}

void ListRefusingLoaders(const AddBuiltin& add) {
  AddLoader(add, "VMExecutable", [](BinaryReader& /*reader*/) -> Module { RefuseRelayVm(); });
  AddLoader(add, "relax.Executable", [](BinaryReader& /*reader*/) -> Module {
    Throw(kNotImplementedError,
          "this is a Relax model from classic TVM; compile it again with TVM 0.22 or later");
  });
}

}  // namespace ferrule

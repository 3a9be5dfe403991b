#include <cstdio>

#include "common.h"
#include "ferrule/tooling/buffer_table.h"
#include "module/file.h"

namespace ferrule::cli {

ExitStatus PlanCommand(const Settings& settings) {
  const Bytes csv = ReadFile(settings.path);
  const BufferTable table =
      InContext([&] { return BufferTable::Parse(csv); }, [&] { return Quote(settings.path); });
  const Plan plan = PlanMemory(table.buffers(), settings.planning);
  const std::string summary =
      StrCat(CountOf(plan.offsets.size(), "buffer"), ", height ", plan.height,
             ", peak of live bytes ", plan.peak_live_bytes, "\n");
  if (plan.outcome != Plan::Outcome::kPlanned) {
    const char* verdict = plan.outcome == Plan::Outcome::kImpossible
                              ? "no plan fits in "
                              : "the search gave up before finding a plan in ";
    std::fputs(StrCat("ferrule: ", verdict, settings.planning.capacity.value_or(0),
                      " bytes; the best has ", summary)
                   .c_str(),
               stderr);
    return kDiffers;
  }
  if (settings.output_path.empty()) {
    Print(table.FormatPlan(plan.offsets));
  } else {
    WriteFile(settings.output_path, table.FormatPlan(plan.offsets));
  }
  std::fputs(summary.c_str(), settings.output_path.empty() ? stderr : stdout);
  return kSuccess;
}

}  // namespace ferrule::cli

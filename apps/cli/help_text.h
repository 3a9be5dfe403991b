#ifndef FERRULE_APPS_CLI_HELP_TEXT_H_
#define FERRULE_APPS_CLI_HELP_TEXT_H_

namespace ferrule::cli {

inline constexpr const char* kMainHelp = R"(Examples:
  ferrule inspect model.so
  ferrule run model.so --input=@image.npy --output=@scores.npy
  ferrule bench model.so --profile
  ferrule compare old.so new.so

MODEL is a file or a folder. --flagfile=FILE reads one --name=value from each line of FILE.
`--name value` is the same as `--name=value`, and _ in a name is the same as -.

Exit status: 0 success; 1 results differ from those expected, or no plan fits; 2 anything else.)";

inline constexpr const char* kRunHelp = R"(Values, in order or as NAME=VALUE:
  2x3xf32=1 2 3 4 5 6   a tensor; one item fills it, and none gives zeros
  1 2 3                 items alone, typed by the model
  @x.npy  @x.npz        an array, or all the arrays of an archive
  +x.npy  *x.npy        the next array in the file; all the rest
  2x3xf32=@x.bin        raw bytes
  &2x3xf32              with --function: storage that it writes, reported as a result

Examples:
  ferrule run model.so --input=@image.npy
  ferrule run model.so --input="x=1 2 3" --input=y=@y.npy --output=@out.npy
  ferrule run model.so --input=@in.npy --expected_output=@out.npy
  ferrule run kernels.so --function=add_one --input="3xf32=1 2 3" --input="&3xf32")";

inline constexpr const char* kCallHelp =
    R"(The values follow the name, and are written as for `run`; text is str=TEXT.

Examples:
  ferrule call
  ferrule call runtime.NumThreads
  ferrule call --module=plugin.so demo.add 1 2)";

inline constexpr const char* kInspectHelp = R"(Examples:
  ferrule inspect model.so
  ferrule inspect model_folder --json)";

inline constexpr const char* kBenchHelp = R"(Inputs that are not given are random.

Examples:
  ferrule bench model.so
  ferrule bench model.so --threads=1 --executors=4 --json
  ferrule bench model.so --profile --trace=trace.json)";

inline constexpr const char* kCompareHelp =
    R"(The first model's results are the expected ones. Inputs that are not given are random.

Examples:
  ferrule compare old.so new.so
  ferrule compare old.so new.so --input=@image.npy --expected_f32_threshold=1e-3)";

inline constexpr const char* kPackHelp =
    R"(The package holds the code, the weights and the description, under a checksum.

Examples:
  ferrule pack model.so -o model.frl
  ferrule pack model_folder --cpu-features=avx2,fma -o model.frl)";

inline constexpr const char* kPlanHelp =
    R"(The CSV has the columns id, lower, upper and size, and optionally alignment. A buffer is live
from lower up to but not including upper. The plan adds an offset column.

Examples:
  ferrule plan buffers.csv -o plan.csv
  ferrule plan buffers.csv --capacity=1048576 -o plan.csv)";

}  // namespace ferrule::cli

#endif  // FERRULE_APPS_CLI_HELP_TEXT_H_

// One model, loaded by Ferrule or by classic TVM's runtime, behind one interface.
#ifndef FERRULE_APPS_BENCH_DEPLOYMENT_H_
#define FERRULE_APPS_BENCH_DEPLOYMENT_H_

#include <functional>
#include <string>

namespace bench {

// Runs the model once on inputs that stay the same.
using Run = std::function<void()>;

// Loads the model in `folder` up to a ready executor. The result gives it its inputs, the folder's
// in0.npy and so on. `runtime` is "ferrule", "ferrule_c" or the path of a libtvm_runtime.so, which
// is opened by this call so that it is not part of the load.
using Load = std::function<std::function<Run()>()>;
Load PrepareToLoad(const std::string& runtime, const std::string& folder);

}  // namespace bench

#endif  // FERRULE_APPS_BENCH_DEPLOYMENT_H_

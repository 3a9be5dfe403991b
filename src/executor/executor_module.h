#ifndef FERRULE_EXECUTOR_EXECUTOR_MODULE_H_
#define FERRULE_EXECUTOR_EXECUTOR_MODULE_H_

#include <vector>

#include "executor/session.h"
#include "ferrule/core/map.h"
#include "ferrule/module/module.h"

namespace ferrule {

// An executor with classic TVM's function table: set_input, run, get_output and the rest. As in
// TVM, get_input and get_output give the live buffers, which the next run uses again.
class ExecutorModuleNode : public ModuleNode {
 public:
  ExecutorModuleNode(const char* type_key, ObjectPtr<Program> program);

  const char* type_key() const override { return type_key_; }

 protected:
  std::span<const ModuleFunction> functions() const override;

  const Program& program() const { return session_.program(); }
  // These two are for callers that hold a Session::Turn.
  void CopyInput(size_t index, const DLTensor& tensor);
  void UseInput(size_t index, NDArray tensor, bool owned);

  // What a port is bound to. It is `owned` if this executor allocated it and may write to it.
  struct Buffer {
    NDArray tensor;
    bool owned = false;
  };

  Session session_;
  std::vector<Buffer> inputs_;

 private:
  using InfoMap = Map<String, Map<String, Any>>;

  void SetInput(AnyView key, const DLTensor* tensor);
  void SetInputZeroCopy(AnyView key, AnyView tensor);
  void SetOutputZeroCopy(AnyView key, AnyView tensor);
  void Run();
  void RunFromInputs(PackedArgs args, Any* result);
  NDArray GetInput(AnyView key);
  void GetOutput(PackedArgs args, Any* result);
  size_t GetNumInputs() const { return program().inputs().size(); }
  size_t GetNumOutputs() const { return program().outputs().size(); }
  int64_t GetInputIndex(std::string_view name) const { return program().inputs().Find(name); }
  int64_t GetOutputIndex(std::string_view name) const { return program().outputs().Find(name); }
  std::string_view GetInputName(AnyView key) const {
    return program().inputs()[program().inputs().Require(key)].name;
  }
  InfoMap GetInputInfo() const { return Describe(program().inputs()); }
  InfoMap GetOutputInfo() const { return Describe(program().outputs()); }
  Metadata GetMetadata() const { return program().metadata(); }

  static InfoMap Describe(const Ports& ports);
  const NDArray& Output(size_t index);
  void RunInTurn();

  const char* type_key_;
  std::vector<Buffer> outputs_;
  // The caller's memory for weights that are bound without a copy but that kernels cannot use.
  std::vector<std::pair<size_t, NDArray>> unready_weights_;
  bool outputs_are_private_ = true;
};

}  // namespace ferrule

#endif  // FERRULE_EXECUTOR_EXECUTOR_MODULE_H_

#include "ferrule/core/function.h"

#include <algorithm>

#include "core/argument_buffer.h"
#include "core/foreign.h"
#include "ferrule/core/status.h"

namespace ferrule {

std::string_view FunctionNode::name() const {
  const StringNode* name = __atomic_load_n(&name_, __ATOMIC_ACQUIRE);
  return name != nullptr ? name->text.view() : "";
}

void FunctionNode::NameIfAnonymous(std::string_view name) const {
  String text(name);
  const StringNode* none = nullptr;
  if (__atomic_compare_exchange_n(&name_, &none, text.get(), false, __ATOMIC_RELEASE,
                                  __ATOMIC_RELAXED)) {
    text.release();
  }
}

int FunctionNode::CallAndCatch(void* self, const AnyView* args, int32_t count,
                               Any* result) noexcept {
  const auto* function = static_cast<const FunctionNode*>(static_cast<Object*>(self));
  const int status = CatchAsStatus([&] {
    if (std::all_of(args, args + count, IsSharedWithForeign)) {
      function->throwing_entry(function, args, count, result);
    } else {
      ArgumentBuffer<Any> converted(count);
      std::transform(args, args + count, converted.data(), FromForeign);
      function->throwing_entry(function, converted.data(), count, result);
    }
    if (!IsSharedWithForeign(*result)) CheckForForeign(*result);
  });
  if (status != 0) *result = Any();
  return status;
}

void detail::ThrowBadCall(const FunctionNode* function, const AnyView* args, int32_t count) {
  const std::span<const ParameterInfo> parameters = function->signature->parameters;
  const std::string callee =
      StrCat(function->name().empty() ? "<anonymous>" : function->name(), "(",
             Join(parameters, [](const ParameterInfo& parameter) { return parameter.type_name(); }),
             ") -> ", function->signature->result_name());
  if (static_cast<size_t>(count) == parameters.size()) {
    for (int32_t i = 0; i < count; ++i) {
      if (parameters[i].accepts(args[i])) continue;
      const bool too_big = args[i].type_index() == TypeIndex::kInt && parameters[i].accepts(Any(0));
      Throw(too_big ? kOverflowError : kTypeError, callee, ": argument ", i, " must be ",
            parameters[i].type_name(), " but is ", args[i].Describe(),
            too_big ? ", which does not fit" : "");
    }
  }
  Throw(kTypeError, callee, ": expected ", CountOf(parameters.size(), "argument"), " but got ",
        count);
}

void detail::ThrowNullCall() { Throw(kValueError, "called a null PackedFunc"); }

}  // namespace ferrule

// Read-only access to an object's fields by name.
#ifndef FERRULE_CORE_REFLECTION_H_
#define FERRULE_CORE_REFLECTION_H_

#include <span>
#include <string_view>

#include "ferrule/core/any.h"

namespace ferrule {
namespace detail {

template <typename Member, typename Class>
Any ReadMember(Member Class::* member, const Object* object) {
  const auto* self = static_cast<const Class*>(object);
  if constexpr (std::is_function_v<Member>) {
    return (self->*member)();
  } else {
    return self->*member;
  }
}

}  // namespace detail

// Describes a data member, or a const method with no arguments, to FERRULE_OBJECT.
template <auto kMember>
constexpr FieldInfo Field(std::string_view name) {
  return {name, [](const Object* object) { return detail::ReadMember(kMember, object); }};
}

FERRULE_API std::span<const FieldInfo> ListFields(const ObjectRef& object);
FERRULE_API Any GetField(const ObjectRef& object, std::string_view name);

}  // namespace ferrule

#endif  // FERRULE_CORE_REFLECTION_H_

#include "ferrule/core/reflection.h"

namespace ferrule {

std::span<const FieldInfo> ListFields(const ObjectRef& object) {
  if (!object) Throw(kAttributeError, "a null object has no fields");
  return GetTypeInfo(object->type_index()).fields;
}

Any GetField(const ObjectRef& object, std::string_view name) {
  const std::span<const FieldInfo> fields = ListFields(object);
  // From the back, so that a field hides an inherited one of the same name.
  for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
    if (field->name == name) return field->get(object.get());
  }
  Throw(kAttributeError, object->GetTypeKey(), " has no field ", Quote(name), "; it has ",
        fields.empty() ? "none" : Join(fields, [](const FieldInfo& field) { return field.name; }));
}

}  // namespace ferrule

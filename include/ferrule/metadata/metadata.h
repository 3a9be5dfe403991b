// Objects over the C structs in which a model describes itself. Nothing is copied: each node
// points into the structs and keeps their owner alive.
#ifndef FERRULE_METADATA_METADATA_H_
#define FERRULE_METADATA_METADATA_H_

#include <cstdint>
#include <string_view>

#include "ferrule/core/data_type.h"
#include "ferrule/core/index_iterator.h"
#include "ferrule/core/reflection.h"
#include "ferrule/core/shape.h"
#include "ferrule/core/string.h"
#include "ferrule/device/ndarray.h"
#include "ferrule/metadata/c_metadata.h"

namespace ferrule {

class FERRULE_API MetadataBaseNode : public Object {
 public:
  FERRULE_OBJECT(MetadataBaseNode, Object, "metadata.MetadataBase");

  virtual ~MetadataBaseNode() = default;
  virtual const char* c_struct_name() const = 0;
  const ObjectRef& owner() const { return owner_; }

 protected:
  explicit MetadataBaseNode(ObjectRef owner) : owner_(std::move(owner)) {}

 private:
  ObjectRef owner_;
};

using MetadataBase = Ref<MetadataBaseNode>;

enum class MetadataKind : uint8_t { kInt64, kString, kStruct };

// A C array whose element type is known only at run time, as reflection sees it.
class FERRULE_API MetadataArrayNode : public MetadataBaseNode {
 public:
  FERRULE_OBJECT(MetadataArrayNode, MetadataBaseNode, "metadata.MetadataArray");

  virtual MetadataKind kind() const = 0;
  virtual size_t size() const = 0;
  virtual Any at(size_t index) const = 0;
  // c_struct_name() is the C type of the elements.

 protected:
  using MetadataBaseNode::MetadataBaseNode;
};

using MetadataArray = Ref<MetadataArrayNode, MetadataBase>;

// A C array of `Raw` seen as a sequence of `Element`: structs as their nodes' handles,
// `const char*` as String, or int64_t as itself.
template <typename Raw, typename Element>
class ArrayAccessor {
 public:
  using value_type = Element;
  using iterator = IndexIterator<ArrayAccessor, Element>;
  using const_iterator = iterator;

  // `details` runs beside an array of TVMTensorInfo, if there are any.
  ArrayAccessor(const Raw* data, int64_t size, ObjectRef owner,
                const FerruleTensorDetails* details = nullptr)
      : data_(data),
        size_(static_cast<size_t>(size)),
        owner_(std::move(owner)),
        details_(details) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  iterator begin() const { return {this, 0}; }
  iterator end() const { return {this, size_}; }

  Element operator[](size_t index) const { return ItemAt(index); }
  Element ItemAt(size_t index) const {
    CheckIndex(index, size_);
    if constexpr (std::is_same_v<Raw, int64_t>) {
      return data_[index];
    } else if constexpr (std::is_same_v<Raw, const char*>) {
      return String::View(data_[index] != nullptr ? data_[index] : "", owner_);
    } else if constexpr (std::is_same_v<Raw, TVMTensorInfo>) {
      return make_object<typename Element::NodeType>(
          data_ + index, owner_, details_ != nullptr ? details_ + index : nullptr);
    } else {
      return make_object<typename Element::NodeType>(data_ + index, owner_);
    }
  }

  MetadataArray ToArray() const { return make_object<Erased>(*this); }

 private:
  class Erased final : public MetadataArrayNode {
   public:
    explicit Erased(const ArrayAccessor& items) : MetadataArrayNode(items.owner_), items_(items) {}

    MetadataKind kind() const override {
      if (std::is_class_v<Raw>) return MetadataKind::kStruct;
      return std::is_pointer_v<Raw> ? MetadataKind::kString : MetadataKind::kInt64;
    }
    const char* c_struct_name() const override {
      if constexpr (std::is_class_v<Raw>) return Element::NodeType::kCStructName;
      return std::is_pointer_v<Raw> ? "const char*" : "int64_t";
    }
    size_t size() const override { return items_.size(); }
    Any at(size_t index) const override { return items_[index]; }

   private:
    ArrayAccessor items_;
  };

  const Raw* data_;
  size_t size_;
  ObjectRef owner_;
  const FerruleTensorDetails* details_;
};

// An accessor can be a result or a field, and arrives as a MetadataArray.
template <typename Raw, typename Element>
struct TypeTraits<ArrayAccessor<Raw, Element>> {
  static std::string Name() { return "MetadataArray"; }
  static Any Make(const ArrayAccessor<Raw, Element>& items) { return items.ToArray(); }
};

class FERRULE_API TensorInfoNode final : public MetadataBaseNode {
 public:
  static constexpr const char* kCStructName = "TVMTensorInfo";
  FERRULE_OBJECT(TensorInfoNode, MetadataBaseNode, "metadata.TensorInfo",
                 Field<&TensorInfoNode::name>("name"), Field<&TensorInfoNode::extents>("shape"),
                 Field<&TensorInfoNode::dtype>("dtype"), Field<&TensorInfoNode::scale>("scale"),
                 Field<&TensorInfoNode::zero_point>("zero_point"),
                 Field<&TensorInfoNode::layout>("layout"),
                 Field<&TensorInfoNode::dimension_names>("dimension_names"),
                 Field<&TensorInfoNode::has_rank>("has_rank"));

  TensorInfoNode(const TVMTensorInfo* raw, ObjectRef owner,
                 const FerruleTensorDetails* details = nullptr)
      : MetadataBaseNode(std::move(owner)),
        raw_(raw),
        details_(details != nullptr ? details : &kNoDetails) {}

  const char* c_struct_name() const override { return kCStructName; }
  const TVMTensorInfo* raw() const { return raw_; }

  String name() const { return String::View(raw_->name, owner()); }
  ShapeView shape() const { return {raw_->shape, static_cast<size_t>(raw_->num_shape)}; }
  DataType dtype() const { return FromClassic(raw_->dtype); }

  // A model with dynamic shapes may leave these open. An extent that varies is -1.
  bool has_rank() const { return details_->rank_is_unknown == 0; }
  bool has_dtype() const { return raw_->dtype.bits != 0; }
  bool is_fixed() const;

  // Does a tensor of this shape agree with what is known?
  bool Allows(ShapeView extents) const;

  // "[1, seq, 384]", or "[unknown]".
  std::string ShapeText() const;
  std::string DataTypeText() const { return has_dtype() ? dtype().name() : "unknown"; }
  std::string TypeText() const { return DataTypeText() + ShapeText(); }

  bool quantized() const { return scale() != 0; }
  double scale() const { return details_->scale; }
  int64_t zero_point() const { return details_->zero_point; }
  // These two are empty if the model does not tell.
  String layout() const {
    return String::View(details_->layout != nullptr ? details_->layout : "", owner());
  }
  ArrayAccessor<const char*, String> dimension_names() const {
    return {details_->dimension_names, details_->dimension_names != nullptr ? raw_->num_shape : 0,
            owner()};
  }

 private:
  static constexpr FerruleTensorDetails kNoDetails{};

  ArrayAccessor<int64_t, int64_t> extents() const {
    return {raw_->shape, raw_->num_shape, owner()};
  }

  const TVMTensorInfo* raw_;
  const FerruleTensorDetails* details_;
};

using TensorInfo = Ref<TensorInfoNode, MetadataBase>;
using TensorInfos = ArrayAccessor<TVMTensorInfo, TensorInfo>;

struct TensorRecord;

class FERRULE_API ConstantInfoNode final : public MetadataBaseNode {
 public:
  static constexpr const char* kCStructName = "TVMConstantInfo";
  FERRULE_OBJECT(ConstantInfoNode, MetadataBaseNode, "metadata.ConstantInfo",
                 Field<&ConstantInfoNode::name_hint>("name_hint"),
                 Field<&ConstantInfoNode::byte_offset>("byte_offset"),
                 Field<&ConstantInfoNode::CopyData>("data"));

  ConstantInfoNode(const TVMConstantInfo* raw, ObjectRef owner)
      : MetadataBaseNode(std::move(owner)), raw_(raw) {}

  const char* c_struct_name() const override { return kCStructName; }
  const TVMConstantInfo* raw() const { return raw_; }

  String name_hint() const { return String::View(raw_->name_hint, owner()); }
  int64_t byte_offset() const { return raw_->byte_offset; }
  TensorRecord record() const;
  // The values where they lie: unaligned, and not to be written.
  NDArray data() const;

 private:
  // Whoever reads a field does not know that they must not write to it.
  NDArray CopyData() const { return NDArray::CopyOf(data()); }

  const TVMConstantInfo* raw_;
};

using ConstantInfo = Ref<ConstantInfoNode, MetadataBase>;

class FERRULE_API MetadataNode final : public MetadataBaseNode {
 public:
  FERRULE_OBJECT(MetadataNode, MetadataBaseNode, "metadata.Metadata",
                 Field<&MetadataNode::version>("version"), Field<&MetadataNode::inputs>("inputs"),
                 Field<&MetadataNode::outputs>("outputs"),
                 Field<&MetadataNode::workspace_pools>("workspace_pools"),
                 Field<&MetadataNode::constant_pools>("constant_pools"),
                 Field<&MetadataNode::mod_name>("mod_name"));

  // Checks the version, and every count, pointer and shape, so that the accessors need not.
  MetadataNode(const TVMMetadata* raw, ObjectRef owner);

  const char* c_struct_name() const override {
    return extended_ != nullptr ? "FerruleMetadata" : "TVMMetadata";
  }
  const TVMMetadata* raw() const { return raw_; }

  int64_t version() const { return raw_->version; }
  String mod_name() const { return String::View(raw_->mod_name, owner()); }
  TensorInfos inputs() const {
    return {raw_->inputs, raw_->num_inputs, owner(),
            extended_ != nullptr ? extended_->input_details : nullptr};
  }
  TensorInfos outputs() const {
    return {raw_->outputs, raw_->num_outputs, owner(),
            extended_ != nullptr ? extended_->output_details : nullptr};
  }
  TensorInfos workspace_pools() const {
    return {raw_->workspace_pools, raw_->num_workspace_pools, owner()};
  }
  ArrayAccessor<TVMConstantInfo, ConstantInfo> constant_pools() const {
    return {raw_->constant_pools, raw_->num_constant_pools, owner()};
  }

 private:
  const TVMMetadata* raw_;
  const FerruleMetadata* extended_ = nullptr;
};

class Metadata : public Ref<MetadataNode, MetadataBase> {
 public:
  using Ref::Ref;
  Metadata() = default;
  // `owner` keeps the structs alive; static ones need none.
  explicit Metadata(const TVMMetadata* raw, ObjectRef owner = nullptr)
      : Ref(make_object<MetadataNode>(raw, std::move(owner))) {}
};

}  // namespace ferrule

#endif  // FERRULE_METADATA_METADATA_H_

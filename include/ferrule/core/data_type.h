// Element types and devices, as DLPack describes them.
#ifndef FERRULE_CORE_DATA_TYPE_H_
#define FERRULE_CORE_DATA_TYPE_H_

#include <dlpack/dlpack.h>

#include <string>
#include <string_view>

#include "ferrule/core/any.h"

namespace ferrule {

struct FERRULE_API DataType : DLDataType {
  // DLPack 1.1's codes, which older headers lack.
  enum Code : uint8_t {
    kInt = 0,
    kUInt = 1,
    kFloat = 2,
    kHandle = 3,
    kBFloat = 4,
    kComplex = 5,
    kBool = 6,
    kFloat8E4M3FN = 10,
    kFloat8E4M3FNUZ = 11,
    kFloat8E5M2 = 12,
    kFloat8E5M2FNUZ = 13,
    kFloat8E8M0FNU = 14,
  };

  constexpr DataType() : DLDataType{kHandle, 0, 0} {}
  // Classic TVM's bool, a one-bit unsigned integer stored in a byte, becomes DLPack's.
  constexpr DataType(DLDataType type) : DLDataType(type) {
    if (code == kUInt && bits == 1) {
      code = kBool;
      bits = 8;
    }
  }
  constexpr DataType(uint8_t type_code, uint8_t type_bits, uint16_t type_lanes = 1)
      : DataType(DLDataType{type_code, type_bits, type_lanes}) {}

  static constexpr DataType Int(uint8_t width) { return {kInt, width}; }
  static constexpr DataType UInt(uint8_t width) { return {kUInt, width}; }
  static constexpr DataType Float(uint8_t width) { return {kFloat, width}; }
  static constexpr DataType BFloat(uint8_t width) { return {kBFloat, width}; }
  static constexpr DataType Bool() { return {kBool, 8}; }

  // Reads "float32", "int8x4", "bool" and the like, in the spelling of either TVM generation.
  static DataType Parse(std::string_view name);
  std::string name() const;

  // Bytes per element. Narrow types take a whole byte.
  constexpr size_t bytes() const { return (size_t{bits} * lanes + 7) / 8; }

  friend constexpr bool operator==(DataType a, DataType b) {
    return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
  }
};

// Classic TVM numbers bool and the 8-bit floats differently from today's DLPack.
constexpr DataType FromClassic(DLDataType type) {
  if (type.code == 6) return {DataType::kFloat8E4M3FN, type.bits, type.lanes};
  if (type.code == 7) return {DataType::kFloat8E5M2, type.bits, type.lanes};
  return type;
}

constexpr DLDataType ToClassic(DLDataType type) {
  if (type.code == DataType::kBool) return {DataType::kUInt, 1, type.lanes};
  if (type.code == DataType::kFloat8E4M3FN) return {6, type.bits, type.lanes};
  if (type.code == DataType::kFloat8E5M2) return {7, type.bits, type.lanes};
  return type;
}

using Device = DLDevice;
inline constexpr Device kCpu = {kDLCPU, 0};

template <typename T>
  requires std::is_base_of_v<DLDataType, T>
struct TypeTraits<T> {
  static std::string Name() { return "DataType"; }
  // Classic TVM sends data types as strings.
  static bool Check(const AnyView& value) {
    return value.type_index() == TypeIndex::kDataType || value.is_string();
  }
  static T Get(const AnyView& value) {
    return value.is_string() ? DataType::Parse(value.text())
                             : DataType(value.payload<DLDataType>());
  }
  static AnyView Make(DLDataType type) { return AnyView::FromPayload(TypeIndex::kDataType, type); }
};

template <>
struct TypeTraits<Device> {
  static std::string Name() { return "Device"; }
  static bool Check(const AnyView& value) { return value.type_index() == TypeIndex::kDevice; }
  static Device Get(const AnyView& value) { return value.payload<Device>(); }
  static AnyView Make(Device device) { return AnyView::FromPayload(TypeIndex::kDevice, device); }
};

}  // namespace ferrule

#endif  // FERRULE_CORE_DATA_TYPE_H_

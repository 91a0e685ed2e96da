// Avro's binary encoding. Malformed bytes throw kInvalidInput.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "analyze/readers/avro_schema.h"
#include "common/bytes.h"

namespace statstore::analyze {

inline int64_t ReadAvroLong(ByteReader& in) {
  const uint64_t bits = in.Varint();
  return static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
}

// One value, still encoded. It points into its block and its schema. The default is null.
class AvroValue {
 public:
  AvroValue() = default;
  // Reads past it. Of a union, it is the value in the branch.
  static AvroValue Take(const AvroType& type, ByteReader& in);
  // Reads past a record, and gives its fields.
  static void TakeFields(const AvroType& record, ByteReader& in, std::vector<AvroValue>& fields);

  bool is_null() const { return type_ == nullptr || type_->kind == AvroType::Kind::kNull; }
  // Unless it is null.
  const AvroType& type() const { return *type_; }

  // Of a boolean, an int or a long.
  int64_t Integer() const;
  int64_t IntegerOr(int64_t usual) const { return is_null() ? usual : Integer(); }
  double Real() const;
  // Of bytes, a string, a fixed type or an enum.
  std::string_view Bytes() const;
  // Of a record.
  void Fields(std::vector<AvroValue>& fields) const;
  // Of an array. Null has none, and so has an array of empty values.
  std::vector<AvroValue> Items() const;

 private:
  void Expect(bool is_right_kind) const;

  const AvroType* type_ = nullptr;
  std::string_view bytes_;
};

// A record's values, by Iceberg's field id. One that it lacks is null.
class AvroRecord {
 public:
  void Take(const AvroType& type, ByteReader& in) {
    type_ = &type;
    AvroValue::TakeFields(type, in, values_);
  }
  void Load(const AvroValue& record) {
    record.Fields(values_);
    type_ = &record.type();
  }

  AvroValue operator[](int32_t id) const {
    const auto found = std::ranges::find(type_->fields, id, &AvroType::Field::id);
    return found == type_->fields.end() ? AvroValue() : values_[found - type_->fields.begin()];
  }

 private:
  const AvroType* type_ = nullptr;
  std::vector<AvroValue> values_;
};

}  // namespace statstore::analyze

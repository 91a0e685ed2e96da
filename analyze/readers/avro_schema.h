#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statstore::analyze {

struct AvroType {
  enum class Kind {
    kNull,
    kBoolean,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kString,
    kFixed,
    kEnum,
    kArray,
    kMap,
    kUnion,
    kRecord
  };
  struct Field {
    std::string name;
    // Iceberg's.
    std::optional<int32_t> id;
    const AvroType* type = nullptr;
    bool has_aliases = false;
    // Text as it is, and anything else as JSON. Absent if there is none, or it is null.
    std::optional<std::string> default_value;
  };

  // Of a union with null, the one other branch. Otherwise the type itself.
  const AvroType& WithoutNull() const;

  Kind kind = Kind::kNull;
  // Such as "date".
  std::string logical;
  int scale = 0;
  // Of a fixed type.
  size_t size = 0;
  std::vector<std::string> symbols;
  std::vector<Field> fields;
  // A union's branches, or the one type of an array's or a map's values.
  std::vector<const AvroType*> parts;
  // Whether its values take no bytes.
  bool is_empty = false;
};

class AvroSchema {
 public:
  // Throws kInvalidInput unless it is the schema of a record.
  explicit AvroSchema(std::string_view json);
  AvroSchema(const AvroSchema&) = delete;

  const AvroType& root() const { return types_.front(); }

 private:
  class Parser;

  std::list<AvroType> types_;
};

}  // namespace statstore::analyze

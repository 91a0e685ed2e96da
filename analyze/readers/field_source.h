#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stats/cell.h"

namespace statstore::analyze {

// Iceberg's types that Hive lacks. A UUID and a time are read as strings that are in the same
// order, and nanoseconds as microseconds.
enum class ValueForm : uint8_t { kPlain, kUuid, kTime, kNanos };

// As Spark and Trino print them.
std::string SpellUuid(std::string_view bytes);
std::string SpellTime(int64_t micros);
// Back from such a text, as Iceberg serializes the value.
std::string BytesOfSpelled(std::string_view text, ValueForm form);

// Where the files of an Iceberg or Delta table have a column, or a struct's member.
struct FieldSource {
  int32_t id = 0;
  // For files that are not matched by id.
  std::vector<std::string> names;
  // The value of all rows where a file lacks it.
  std::optional<Cell> initial;
  // Whether its files' own values are passed over, as for a partition's value.
  bool is_constant = false;
  // Set for a struct too, which has no `initial`.
  bool has_default = false;
  ValueForm form = ValueForm::kPlain;
  // Of a struct, in order.
  std::vector<FieldSource> members;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(id, names, initial, is_constant, has_default, form, members);
  }
};

}  // namespace statstore::analyze

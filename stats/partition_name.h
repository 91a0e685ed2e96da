// Partition names, such as "ds=2024-01-02/country=a%2Fb", and the values in them. Every part of
// statstore reads them here, so that all agree on which rows a partition holds.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.h"
#include "stats/cell.h"

namespace statstore {

// Stands for a null or empty value.
inline constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

// Throws kFailed unless there is one value for each key.
std::string JoinPartitionName(const std::vector<std::string_view>& keys,
                              const std::vector<std::string>& values);
// The same for keys that have a `name`.
template <typename Key>
std::string MakePartitionName(const std::vector<Key>& keys,
                              const std::vector<std::string>& values) {
  std::vector<std::string_view> names;
  names.reserve(keys.size());
  for (const Key& key : keys) names.push_back(key.name);
  return JoinPartitionName(names, values);
}

// A key or value as a directory spells it, less the escapes.
std::string UnescapePathName(std::string_view text);
// The unescaped key and value of one directory. Nothing unless it is of the form key=value.
std::optional<std::pair<std::string, std::string>> ParsePartitionTerm(std::string_view directory);
// Throws kFailed for a malformed name.
std::vector<std::pair<std::string, std::string>> ParsePartitionName(std::string_view name);
std::vector<std::string> PartitionValuesOf(std::string_view name);

// The name as stored: with its keys in lower case. Any text is accepted.
std::string NormalizePartitionName(std::string_view name);

// What an engine reads from a value. A decimal is rounded half up. Nothing for NULL, for a number
// that is too large, and for text that is not of the type.
std::optional<Cell> PartitionCell(std::string_view value, const ColumnType& type);
// Whether all engines read that from it. Each has its own way with text such as "1.5" for an int.
bool IsUnderstoodPartitionValue(std::string_view value, const ColumnType& type);

// A cell for each key, which has a `type`. A key of an unknown type is read as text. Throws
// kInvalidInput unless the name has a value for each key.
template <typename Key>
std::vector<std::optional<Cell>> PartitionCells(const std::vector<Key>& keys,
                                                std::string_view name) {
  const std::vector<std::string> values = PartitionValuesOf(name);
  if (values.size() != keys.size()) {
    throw Error(ErrorCode::kInvalidInput, "'{}' is not the name of a partition with {} keys", name,
                keys.size());
  }
  std::vector<std::optional<Cell>> cells(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    cells[i] = PartitionCell(values[i], ColumnType::Parse(keys[i].type).value_or(ColumnType()));
  }
  return cells;
}

}  // namespace statstore

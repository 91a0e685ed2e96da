// The partitions of an Iceberg or Delta table, which the catalog does not list.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stats/cell.h"

namespace statstore {

// What a partition's values tell of one column that it is partitioned by. The default tells
// nothing.
struct SourceValues {
  bool may_be_null = true;
  bool may_have_value = true;
  // Both are included.
  std::optional<Cell> low;
  std::optional<Cell> high;
  // If there are any buckets, all values have this one. See iceberg_hash.h.
  int32_t buckets = 0;
  int32_t bucket = 0;

  // Makes it true of the other's rows too.
  void Widen(const SourceValues& other);
  auto operator<=>(const SourceValues&) const = default;
};

struct HiddenPartition {
  // By the column's name, in lower case.
  std::map<std::string, SourceValues> columns;
  // At most.
  int64_t rows = 0;
  // How many partitions it stands for.
  int64_t count = 1;
};

// Joins neighbours, if there are more than 4,096. docs/architecture.md gives the format.
std::string SerializeHiddenPartitions(std::vector<HiddenPartition> partitions);
// None for damaged bytes, and for a later format version.
std::vector<HiddenPartition> ParseHiddenPartitions(std::string_view bytes);

inline constexpr size_t kMostHiddenPartitionBytes = 1 << 20;

}  // namespace statstore

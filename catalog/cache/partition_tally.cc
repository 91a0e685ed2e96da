#include "catalog/cache/partition_tally.h"

#include <algorithm>

#include "stats/partition_name.h"

namespace statstore::catalog {
namespace {

// Returns whether the key has come or gone.
template <typename Key>
bool CountKey(std::map<Key, int64_t>& counts, const Key& key, int sign) {
  const auto [entry, is_new] = counts.try_emplace(key, 0);
  entry->second += sign;
  if (entry->second != 0) return is_new;
  counts.erase(entry);
  return true;
}

}  // namespace

void SizeTally::Sum::Count(std::optional<int64_t> figure, int sign) {
  known += __int128{figure.value_or(0)} * sign;
  unknown += figure ? 0 : sign;
}

std::optional<int64_t> SizeTally::Sum::Total() const {
  if (unknown > 0) return std::nullopt;
  return static_cast<int64_t>(std::min<__int128>(known, INT64_MAX));
}

void SizeTally::Count(const storage::PartitionSummary& partition, int sign) {
  rows_.Count(partition.size.rows, sign);
  bytes_.Count(partition.size.bytes, sign);
  CountKey(by_rows_version_, partition.rows_version, sign);
}

bool SizeTally::AllHaveRowsAfter(int64_t version) const {
  return rows_.unknown == 0 && !by_rows_version_.empty() &&
         by_rows_version_.begin()->first > version;
}

void KeyTally::Count(const storage::PartitionSummary& partition, int sign) {
  if (!type_) return;
  const std::string value = std::move(PartitionValuesOf(partition.name).at(position_));
  if (value == kDefaultPartition) {
    nulls_.Count(partition, sign);
  } else if (partition.size.rows != 0 && CountKey(values_, value, sign)) {
    const auto cell = PartitionCell(value, *type_);
    if (const auto bound = cell ? CellToBound(*cell, *type_) : std::nullopt)
      CountKey(bounds_, *bound, sign);
    CountKey<int64_t>(lengths_, std::ssize(value), sign);
  }
}

std::optional<ColumnStats> KeyTally::Stats() const {
  if (!type_) return std::nullopt;
  ColumnStats stats{.kind = type_->kind, .nulls = nulls_.Total().rows};
  stats.distinct = IsDiscrete(type_->kind) ? std::ssize(bounds_) : std::ssize(values_);
  if (!bounds_.empty()) {
    stats.low = bounds_.begin()->first;
    stats.high = bounds_.rbegin()->first;
  }
  if (type_->kind == ValueKind::kString && !values_.empty()) {
    int64_t total_length = 0;
    for (const auto& [length, values] : lengths_) total_length += length * values;
    stats.max_length = lengths_.rbegin()->first;
    stats.average_length = static_cast<double>(total_length) / static_cast<double>(values_.size());
  }
  return stats;
}

size_t KeyTally::ApproximateBytes() const {
  constexpr size_t kBytesPerNode = 112;
  return (values_.size() + bounds_.size()) * kBytesPerNode;
}

}  // namespace statstore::catalog

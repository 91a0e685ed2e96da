#include "catalog/blocks/key_totals.h"

#include <algorithm>
#include <cmath>

#include "stats/cell_hash.h"
#include "stats/merge.h"
#include "stats/partition_name.h"

namespace statstore::catalog {

KeyTotals::KeyTotals(const storage::TableRecord& table, size_t position,
                     std::span<const storage::PartitionSummary> partitions) {
  const ColumnType type =
      ColumnType::Parse(table.table.partitionKeys.at(position).type).value_or(ColumnType());
  for (const storage::PartitionSummary& partition : partitions) {
    const std::string value = std::move(PartitionValuesOf(partition.name).at(position));
    const auto cell = PartitionCell(value, type);
    AddSpelling(value, cell, type);
    if (!cell && IsUnderstoodPartitionValue(value, type)) {
      null_rows_ = AddCounts(null_rows_, partition.size.rows);
    } else if (partition.size.rows != 0 && (cell || !IsDiscrete(type.kind))) {
      ++with_values_;
      const auto bound = cell ? CellToBound(*cell, type) : std::nullopt;
      AddBounds(bound, bound);
      max_length_ = std::max<int64_t>(max_length_, std::ssize(value));
      if (IsDiscrete(type.kind)) {
        values_.emplace_back(HashCell(cell.value()), 0);
      } else {
        values_.emplace_back(HashCell(Abbreviate(value)), value.size());
      }
    }
  }
  std::ranges::sort(values_);
  values_.erase(std::ranges::unique(values_).begin(), values_.end());
}

void KeyTotals::AddSpelling(const std::string& value, const std::optional<Cell>& cell,
                            const ColumnType& type) {
  if (value == kDefaultPartition) {
    has_default_partition_ = true;
    return;
  }
  canonical_ &= cell && FormatCell(*cell, type) == value;
  digits_ &= cell && type.kind == ValueKind::kInteger &&
             value.find_first_not_of("0123456789") == std::string::npos;
  shortest_ = std::min(shortest_, value.size());
  longest_ = std::max(longest_, value.size());
}

void KeyTotals::AddBounds(const std::optional<Bound>& low, const std::optional<Bound>& high) {
  if (low && (!low_ || *low < *low_)) low_ = low;
  high_ = std::max(high_, high);
}

void KeyTotals::Merge(const KeyTotals& other) {
  null_rows_ = AddCounts(null_rows_, other.null_rows_);
  with_values_ += other.with_values_;
  decltype(values_) both;
  both.reserve(values_.size() + other.values_.size());
  std::ranges::set_union(values_, other.values_, std::back_inserter(both));
  sampled_ |= other.sampled_ || both.size() > kMostValues;
  both.resize(std::min(both.size(), kMostValues));
  values_ = std::move(both);
  AddBounds(other.low_, other.high_);
  max_length_ = std::max(max_length_, other.max_length_);
  has_default_partition_ |= other.has_default_partition_;
  canonical_ &= other.canonical_;
  digits_ &= other.digits_;
  shortest_ = std::min(shortest_, other.shortest_);
  longest_ = std::max(longest_, other.longest_);
}

std::optional<ColumnStats> KeyTotals::Stats(const storage::TableRecord& table,
                                            size_t position) const {
  const auto type = ColumnType::Parse(table.table.partitionKeys.at(position).type);
  if (!type) return std::nullopt;
  ColumnStats stats{.kind = type->kind, .low = low_, .high = high_, .nulls = null_rows_};
  auto distinct = static_cast<double>(values_.size());
  if (sampled_) {
    const auto most = static_cast<double>(with_values_);
    const bool one_each = table.table.partitionKeys.size() == 1 && SpellsValuesOneWay();
    const double sampled_share = static_cast<double>(values_.back().first) * 0x1p-64;
    distinct = one_each ? most : std::clamp((distinct - 1) / sampled_share, distinct, most);
    if (IsDiscrete(type->kind)) {
      distinct = std::min(distinct, BoundToDouble(high_.value()) - BoundToDouble(low_.value()) + 1);
    }
  }
  stats.distinct = std::llround(distinct);
  if (type->kind == ValueKind::kString && !values_.empty()) {
    int64_t total_length = 0;
    for (const auto& [hash, length] : values_) total_length += length;
    stats.max_length = max_length_;
    stats.average_length = static_cast<double>(total_length) / static_cast<double>(values_.size());
  }
  return stats;
}

}  // namespace statstore::catalog

#include "catalog/blocks/partition_totals.h"

#include <algorithm>

#include "stats/archive.h"

namespace statstore::catalog {
namespace {

constexpr std::string_view kTotalsHeader = "TOT\x01";

}  // namespace

void SizeTotals::Add(const storage::PartitionSummary& partition) {
  const std::optional<int64_t> count = partition.size.rows;
  Merge({.partitions = 1,
         .bytes = partition.size.bytes,
         .counted = count ? 1 : 0,
         .counted_rows = count.value_or(0),
         .oldest_count_version = count ? partition.rows_version : INT64_MAX});
}

void SizeTotals::Merge(const SizeTotals& other) {
  partitions += other.partitions;
  bytes = AddCounts(bytes, other.bytes);
  counted += other.counted;
  counted_rows = AddCounts(counted_rows, other.counted_rows).value();
  oldest_count_version = std::min(oldest_count_version, other.oldest_count_version);
}

void AnalysisTotals::Merge(const AnalysisTotals& other) {
  partitions += other.partitions;
  rows = AddCounts(rows, other.rows);
  oldest_version = std::min(oldest_version, other.oldest_version);
  newest_version = std::max(newest_version, other.newest_version);
  if (doubt.empty()) doubt = other.doubt;
}

PartitionTotals::PartitionTotals(const storage::TableRecord& table,
                                 std::span<const storage::PartitionSummary> partitions) {
  for (const storage::PartitionSummary& partition : partitions) sizes.Add(partition);
  for (size_t position = 0; position < table.table.partitionKeys.size(); ++position) {
    keys.emplace_back(table, position, partitions);
  }
}

void PartitionTotals::Merge(const PartitionTotals& other) {
  sizes.Merge(other.sizes);
  keys.resize(other.keys.size());
  for (size_t position = 0; position < keys.size(); ++position) {
    keys[position].Merge(other.keys[position]);
  }
  for (const auto& [name, column] : other.columns) {
    columns.try_emplace(name, name.second).first->second.Merge(column);
  }
  analyses.Merge(other.analyses);
}

AggregateColumns PartitionTotals::Aggregate(const std::vector<SparkField>& wanted) const {
  AggregateColumns aggregate;
  for (const SparkField& column : wanted) {
    const auto kind = KindOfType(column.type);
    const auto found = kind ? columns.find({Lower(column.name), *kind}) : columns.end();
    if (found == columns.end()) continue;
    aggregate.emplace(found->first.first, found->second.Finish(sizes.partitions, sizes.rows()));
  }
  return aggregate;
}

size_t PartitionTotals::ApproximateBytes() const {
  size_t bytes = sizeof(PartitionTotals);
  for (const KeyTotals& key : keys) bytes += sizeof(key) + key.HeapBytes();
  for (const auto& [name, column] : columns) bytes += sizeof(name) + column.ApproximateBytes();
  return bytes;
}

std::string PartitionTotals::Serialize() const {
  return ToArchive(kTotalsHeader, sizes, keys, columns, analyses);
}

std::optional<PartitionTotals> PartitionTotals::Parse(std::string_view bytes) {
  PartitionTotals totals;
  if (!FromArchive(kTotalsHeader, bytes, totals.sizes, totals.keys, totals.columns,
                   totals.analyses)) {
    return std::nullopt;
  }
  return totals;
}

}  // namespace statstore::catalog

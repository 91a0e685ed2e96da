#include "catalog/aggregation.h"

#include <limits>
#include <set>
#include <unordered_map>

#include "catalog/partition_name.h"
#include "stats/merge.h"

namespace statstore::catalog {
namespace {

struct ColumnAggregator {
  ValueKind kind;
  StatsMerger merger;
  AggregateStats::Column result{.oldest_version = std::numeric_limits<int64_t>::max()};
  std::optional<int64_t> rows_covered = 0;
};

}  // namespace

AggregateStats Aggregate(storage::Connection& db, int64_t table_id,
                         const std::vector<storage::PartitionSummary>& partitions,
                         const std::vector<SparkField>& columns, const std::string& engine) {
  storage::StatisticsSelection selection{.table_id = table_id,
                                         .partition_ids = {},
                                         .columns = std::vector<std::string>(),
                                         .engine = engine,
                                         .with_fine_sketches = partitions.size() > 1};
  std::map<std::string, ColumnAggregator> aggregators;
  std::set<std::string> names;
  for (const SparkField& column : columns) {
    const auto kind = KindOfType(column.type);
    if (names.insert(Lower(column.name)).second && kind) {
      selection.columns->push_back(Lower(column.name));
      aggregators.emplace(Lower(column.name), ColumnAggregator{*kind, StatsMerger(*kind)});
    }
  }
  struct Visited {
    std::optional<int64_t> rows;
    size_t columns = 0;
  };
  std::unordered_map<int64_t, Visited> visited;
  for (const storage::PartitionSummary& partition : partitions) {
    selection.partition_ids.push_back(partition.id);
    visited[partition.id].rows = partition.size.rows;
  }

  AggregateStats aggregate;
  if (aggregators.empty()) return aggregate;
  storage::ScanStatistics(db, selection, [&](storage::StatisticsRecord& record) {
    ColumnAggregator& column = aggregators.at(record.column);
    if (record.stats.kind != column.kind) return;
    Visited& partition = visited.at(record.partition_id);
    column.merger.Add(record.stats, partition.rows);
    column.rows_covered = AddCounts(column.rows_covered, partition.rows);
    column.result.type = std::move(record.type);
    column.result.largest_distinct =
        std::max(column.result.largest_distinct, record.stats.distinct);
    column.result.oldest_version = std::min(column.result.oldest_version, record.version);
    if (++partition.columns == names.size()) ++aggregate.complete_partitions;
  });

  const std::optional<int64_t> rows = TotalSize(partitions).rows;
  for (auto& [name, column] : aggregators) {
    if (column.merger.parts() == 0) continue;
    const double scale =
        rows && column.rows_covered > 0
            ? static_cast<double>(*rows) / static_cast<double>(*column.rows_covered)
            : static_cast<double>(partitions.size()) / static_cast<double>(column.merger.parts());
    column.result.complete = static_cast<size_t>(column.merger.parts()) == partitions.size();
    column.result.stats = column.merger.Finish(scale);
    aggregate.columns.emplace(name, std::move(column.result));
  }
  return aggregate;
}

storage::SizeSummary TotalSize(const std::vector<storage::PartitionSummary>& partitions) {
  storage::SizeSummary total{.rows = 0, .bytes = 0};
  for (const storage::PartitionSummary& partition : partitions) {
    total.rows = AddCounts(total.rows, partition.size.rows);
    total.bytes = AddCounts(total.bytes, partition.size.bytes);
  }
  return total;
}

std::optional<ColumnStats> PartitionKeyStats(
    const wire::FieldSchema& key, size_t position,
    const std::vector<storage::PartitionSummary>& partitions) {
  const auto kind = KindOfType(key.type);
  if (!kind) return std::nullopt;
  ColumnStats stats{.kind = *kind, .nulls = 0};
  std::set<std::string> values;
  for (const storage::PartitionSummary& partition : partitions) {
    std::string value = std::move(PartitionValuesOf(partition.name).at(position));
    if (value == kDefaultPartition) {
      stats.nulls = AddCounts(stats.nulls, partition.size.rows);
    } else if (partition.size.rows != 0) {
      values.insert(std::move(value));
    }
  }
  std::set<Bound> typed_values;
  double total_length = 0;
  int64_t max_length = 0;
  for (const std::string& value : values) {
    if (const auto bound = ParseBound(value, *kind)) typed_values.insert(*bound);
    total_length += static_cast<double>(value.size());
    max_length = std::max(max_length, std::ssize(value));
  }
  stats.distinct = IsDiscrete(*kind) ? std::ssize(typed_values) : std::ssize(values);
  if (!typed_values.empty()) {
    stats.low = *typed_values.begin();
    stats.high = *typed_values.rbegin();
  }
  if (kind == ValueKind::kString && !values.empty()) {
    stats.max_length = max_length;
    stats.average_length = total_length / static_cast<double>(values.size());
  }
  return stats;
}

}  // namespace statstore::catalog

#include "catalog/statistics/trino_statistics.h"

#include "catalog/core/records.h"
#include "stats/merge.h"

namespace statstore::catalog {
namespace {

using storage::PartitionSummary;
using Columns = std::vector<NamedStats>;

// Trino writes no sketch, so a count with one is not its own.
bool HasSketch(const NamedStats& column) { return !column.stats.ndv_sketch.empty(); }

// Raises one partition's count to that of all together, as far as its rows allow: Trino takes no
// count above them. The others stay as they are, since Trino caches each for later queries.
void RaiseLargest(const std::vector<PartitionSummary>& partitions, std::vector<Columns>& served) {
  struct Total {
    StatsMerger merger;
    ColumnStats* largest = nullptr;
    int64_t values = 0;
  };
  std::map<std::string, Total> totals;
  for (size_t i = 0; i < served.size(); ++i) {
    const std::optional<int64_t> rows = partitions[i].size.rows;
    for (NamedStats& column : served[i]) {
      ColumnStats& stats = column.stats;
      if (!HasSketch(column) || !rows || !stats.nulls || !stats.distinct) continue;
      Total& total = totals.try_emplace(column.column, StatsMerger(stats.kind)).first->second;
      if (total.largest != nullptr && total.largest->kind != stats.kind) continue;
      total.merger.Add(stats, rows);
      if (total.largest != nullptr && *rows - *stats.nulls <= total.values) continue;
      total.largest = &stats;
      total.values = *rows - *stats.nulls;
    }
  }
  for (auto& [name, total] : totals) {
    const int64_t all = total.merger.Finish().distinct.value_or(0);
    total.largest->distinct =
        std::max(total.largest->distinct.value(), std::min(all, total.values));
  }
}

std::vector<Columns> Serve(const Metastore& metastore, storage::Connection& db,
                           const storage::TableRecord& table, const StatsQuery& query,
                           const std::vector<PartitionSummary>& owners) {
  std::vector<Columns> served(owners.size());
  VisitServedStatistics(metastore, db, table, query, owners,
                        [&](size_t owner, Columns columns) { served[owner] = std::move(columns); });
  if (owners.size() > 1) RaiseLargest(owners, served);
  for (Columns& columns : served) {
    for (NamedStats& column : columns) {
      ColumnStats& stats = column.stats;
      const bool leaves_out_null = HasSketch(column) || column.is_translation;
      if (leaves_out_null && stats.nulls > 0) stats.distinct = AddCounts(stats.distinct, 1);
    }
  }
  return served;
}

}  // namespace

std::vector<NamedStats> GetTableStatisticsForTrino(Metastore& metastore, const StatsQuery& query) {
  return metastore.pool.Read([&](storage::Connection& db) {
    return Serve(metastore, db, RequireTable(db, query.table), query, {{storage::kTableLevel}})[0];
  });
}

StatsByPartition GetPartitionStatisticsForTrino(Metastore& metastore, const StatsQuery& query,
                                                const std::vector<std::string>& partition_names) {
  return metastore.pool.Read([&](storage::Connection& db) {
    const storage::TableRecord table = RequireTable(db, query.table);
    const std::vector<PartitionSummary> partitions = NamedPartitions(db, table, partition_names);
    std::vector<Columns> served = Serve(metastore, db, table, query, partitions);
    StatsByPartition result;
    for (size_t i = 0; i < served.size(); ++i) {
      if (!served[i].empty()) result[partitions[i].name] = std::move(served[i]);
    }
    return result;
  });
}

}  // namespace statstore::catalog

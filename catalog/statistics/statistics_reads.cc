#include "catalog/statistics/statistics_reads.h"

#include <set>

#include "catalog/cache/aggregation.h"
#include "catalog/cache/shared_images.h"
#include "catalog/core/records.h"
#include "catalog/core/schema.h"
#include "catalog/state/bridge.h"
#include "catalog/state/shares.h"
#include "stats/basic_stats.h"
#include "stats/partition_name.h"
#include "stats/spark_histogram.h"

namespace statstore::catalog {
namespace {

using storage::Connection;
using storage::StatisticsRecord;
using storage::TableRecord;
using StatsByColumn = std::map<std::string, NamedStats>;

constexpr size_t kMostPartitionsReadAlone = 100;

std::vector<NamedStats> InOrder(StatsByColumn& found, const std::vector<std::string>& columns) {
  std::vector<NamedStats> ordered;
  ordered.reserve(found.size());
  for (const std::string& column : columns) {
    if (auto node = found.extract(column)) ordered.push_back(std::move(node.mapped()));
  }
  return ordered;
}

void Keep(StatsByColumn& found, StatisticsRecord& record) {
  found.try_emplace(record.column, record.column, std::move(record.type), std::move(record.stats));
}

}  // namespace

std::vector<storage::PartitionSummary> NamedPartitions(Connection& db, const TableRecord& table,
                                                       const std::vector<std::string>& names) {
  std::vector<std::string> stored_names;
  std::ranges::transform(names, std::back_inserter(stored_names), NormalizePartitionName);
  return storage::FindPartitionSummaries(db, table.id, stored_names);
}

StatsByColumn TranslatedColumns(const Metastore& metastore, const TableRecord& table) {
  StatsByColumn translated;
  if (table.provenance.columns.empty() || !IsBridged(metastore, table.table)) return translated;
  if (!SparkTotalsAreCurrent(table)) return translated;
  const std::vector<SparkField> columns = DataColumns(table.table);
  auto facts = SparkColumnFacts(table.table.parameters, table.provenance, columns);
  for (const SparkField& column : columns) {
    const std::string name = Lower(column.name);
    const auto fact = facts.find(name);
    if (fact == facts.end() || SourceOfColumn(table.provenance, name) != stored::Source::SPARK) {
      continue;
    }
    ColumnStats& stats = fact->second;
    stats.kll_sketch = KllFromHistogram(stats);
    // Hive's form has no distinct count for these.
    if (stats.kind == ValueKind::kBoolean || stats.kind == ValueKind::kBinary) {
      stats.distinct.reset();
    }
    translated.try_emplace(name, name, column.type, std::move(stats), true);
  }
  return translated;
}

StatsByColumn SharedColumns(const Metastore& metastore, const TableRecord& table,
                            StatsByColumn translated, const storage::PartitionSummary& partition) {
  std::optional<int64_t> rows = ServedShare(metastore, table, partition);
  if (!rows) rows = partition.size.rows;
  const auto table_rows = ReadCount(table.table.parameters, kSparkNumRows);
  if (rows.value_or(0) == 0 || !table_rows) return {};
  for (auto& [name, column] : translated) {
    column.stats = ShareOfColumn(column.stats, *table_rows, *rows);
  }
  return translated;
}

std::vector<std::string> WantedColumns(const StatsQuery& query) {
  std::vector<std::string> columns;
  std::set<std::string> seen;
  for (const std::string& column : query.columns) {
    if (seen.insert(Lower(column)).second) columns.push_back(Lower(column));
  }
  return columns;
}

void VisitServedStatistics(const Metastore& metastore, Connection& db, const TableRecord& table,
                           const StatsQuery& query,
                           const std::vector<storage::PartitionSummary>& owners,
                           const std::function<void(size_t, std::vector<NamedStats>)>& visit) {
  const std::vector<std::string> columns = WantedColumns(query);
  StatsByColumn translated;
  if (query.engine == kHiveEngine) translated = TranslatedColumns(metastore, table);
  std::erase_if(translated,
                [&](const auto& entry) { return std::ranges::count(columns, entry.first) == 0; });
  storage::StatisticsSelection selection{table.id, {}, columns, query.engine};
  for (const storage::PartitionSummary& owner : owners) selection.partition_ids.push_back(owner.id);
  size_t next = 0;
  StatsByColumn stored;
  // A partition's own figures may be flagged, so no share is served in their place while they hold.
  StatsByColumn current;
  const auto finish_owner = [&] {
    const storage::PartitionSummary& owner = owners[next];
    StatsByColumn found = translated;
    if (!found.empty() && owner.id != storage::kTableLevel) {
      found = SharedColumns(metastore, table, std::move(found), owner);
    }
    StatsByColumn served = std::exchange(current, {});
    served.merge(found);
    served.merge(std::exchange(stored, {}));
    visit(next++, InOrder(served, columns));
  };
  storage::ScanStatistics(db, selection, [&](StatisticsRecord& record) {
    while (owners.at(next).id != record.partition_id) finish_owner();
    const bool is_current = record.partition_id != storage::kTableLevel &&
                            record.version > table.provenance.stale_through_version &&
                            !ServedShare(metastore, table, owners[next]);
    Keep(is_current ? current : stored, record);
  });
  while (next < owners.size()) finish_owner();
}

std::vector<NamedStats> GetTableStatistics(Metastore& metastore, const StatsQuery& query) {
  std::vector<NamedStats> result;
  metastore.pool.Read([&](Connection& db) {
    VisitServedStatistics(
        metastore, db, RequireTable(db, query.table), query, {{storage::kTableLevel}},
        [&](size_t /*owner*/, std::vector<NamedStats> columns) { result = std::move(columns); });
  });
  return result;
}

StatsByPartition GetPartitionStatistics(Metastore& metastore, const StatsQuery& query,
                                        const std::vector<std::string>& partition_names) {
  return metastore.pool.Read([&](Connection& db) {
    const TableRecord table = RequireTable(db, query.table);
    const auto partitions = NamedPartitions(db, table, partition_names);
    StatsByPartition result;
    VisitServedStatistics(metastore, db, table, query, partitions,
                          [&](size_t owner, std::vector<NamedStats> columns) {
                            if (!columns.empty()) {
                              result[partitions[owner].name] = std::move(columns);
                            }
                          });
    return result;
  });
}

AggregateResult GetAggregateStatistics(Metastore& metastore, const StatsQuery& query,
                                       const std::vector<std::string>& partition_names) {
  const std::vector<std::string> columns = WantedColumns(query);
  AggregateResult result;
  const IfBusy if_busy =
      partition_names.size() > kMostPartitionsReadAlone ? IfBusy::kWait : IfBusy::kReadAlone;
  ReadImage(metastore, query.table, if_busy, [&](TableImage& image) {
    result = {};
    const TableRecord& table = image.table();
    SlotSet partitions;
    for (const Slot slot : image.Find(partition_names)) partitions.Add(slot);
    const auto count = static_cast<int64_t>(partitions.Count());
    if (count == 0 || columns.empty()) return;

    // Spark's statistics are about the whole table, so they answer for all partitions or none.
    StatsByColumn found;
    if (query.engine == kHiveEngine) found = TranslatedColumns(metastore, table);
    if (!found.empty() &&
        std::ssize(storage::ListPartitionNames(image.db(), table.id, count + 1)) > count) {
      found.clear();
    }
    Parameters types;
    for (const SparkField& column : DataColumns(table.table)) {
      types[Lower(column.name)] = column.type;
    }
    std::vector<SparkField> to_merge;
    for (const std::string& column : columns) {
      if (!found.contains(column)) to_merge.push_back({column, types[column]});
    }
    AggregateStats aggregate = Aggregate(image, partitions, to_merge, query.engine);
    for (auto& [name, column] : aggregate.columns) {
      found.try_emplace(name, name, std::move(column.type), std::move(column.stats));
    }
    result = {InOrder(found, columns), to_merge.empty() ? count : aggregate.complete_partitions};
  });
  return result;
}

}  // namespace statstore::catalog

#include "catalog/state/shares.h"

#include <algorithm>
#include <cmath>

#include "catalog/statistics/served_table.h"
#include "stats/basic_stats.h"
#include "stats/merge.h"

namespace statstore::catalog {

std::vector<int64_t> DivideRows(int64_t total,
                                const std::vector<std::optional<int64_t>>& old_rows) {
  long double old_total = 0;
  long double uncounted = 0;
  for (const std::optional<int64_t>& rows : old_rows) {
    old_total += rows.value_or(0);
    uncounted += rows > 0 ? 0 : 1;
  }
  const long double counted = static_cast<long double>(old_rows.size()) - uncounted;
  long double uncounted_weight = 1;
  if (uncounted > 0 && counted > 0) {
    uncounted_weight = total > old_total ? (total - old_total) / uncounted : old_total / counted;
  }
  const long double total_weight = old_total + uncounted * uncounted_weight;

  // Rounding the running sum, and not each share, keeps the total exact.
  std::vector<int64_t> shares;
  long double weight = 0;
  int64_t given = 0;
  for (const std::optional<int64_t>& rows : old_rows) {
    weight += rows > 0 ? static_cast<long double>(*rows) : uncounted_weight;
    const bool last = shares.size() + 1 == old_rows.size();
    const int64_t due = last ? total : std::llround(std::min(weight / total_weight, 1.0L) * total);
    shares.push_back(due - std::exchange(given, due));
  }
  return shares;
}

void ShareOutRows(storage::Connection& db, storage::TableRecord& table) {
  const std::optional<int64_t> total = ReadCount(table.table.parameters, kSparkNumRows);
  if (!total) return;
  const auto partitions = storage::ListPartitionSummaries(db, table.id);
  stored::Provenance& provenance = table.provenance;
  const auto is_current = [&](const storage::PartitionSummary& partition) {
    return partition.size.rows && partition.rows_version > provenance.stale_through_version;
  };
  int64_t current_rows = 0;
  for (const storage::PartitionSummary& partition : partitions) {
    if (is_current(partition)) current_rows = *AddCounts(current_rows, partition.size.rows);
    provenance.last_shared_partition = std::max(provenance.last_shared_partition, partition.id);
  }
  if (current_rows > *total ||
      (current_rows < *total && std::ranges::all_of(partitions, is_current))) {
    provenance.stale_through_version = table.version;
    current_rows = 0;
  }

  std::vector<int64_t> ids;
  std::vector<std::optional<int64_t>> old_rows;
  for (const storage::PartitionSummary& partition : partitions) {
    if (is_current(partition)) continue;
    ids.push_back(partition.id);
    old_rows.push_back(partition.size.rows);
  }
  storage::SetRowShares(db, table.id, ids, DivideRows(*total - current_rows, old_rows));
}

std::optional<int64_t> ServedShare(const Metastore& metastore, const storage::TableRecord& table,
                                   const storage::PartitionSummary& partition) {
  const bool served = partition.share_of_rows && IsBridged(metastore, table.table) &&
                      table.table.parameters.contains(kSparkNumRows);
  return served ? partition.share_of_rows : std::nullopt;
}

bool RemoveEchoedShare(Parameters& parameters) {
  const auto share = ReadCount(parameters, kShareParameter);
  parameters.erase(kShareParameter);
  const bool echo =
      share && ReadCount(parameters, kNumRows) == share && !Accuracy::Read(parameters).basic;
  if (echo) parameters.erase(kNumRows);
  return echo;
}

ColumnStats ShareOfColumn(const ColumnStats& whole, int64_t table_rows, int64_t rows) {
  ColumnStats share = whole;
  share.histogram.reset();
  share.kll_sketch.clear();
  const long double fraction = table_rows > rows ? static_cast<long double>(rows) / table_rows : 1;
  for (auto* count : {&share.nulls, &share.trues, &share.falses}) {
    if (*count) *count = static_cast<int64_t>(**count * fraction);
  }
  if (share.distinct) share.distinct = std::min(*share.distinct, rows - share.nulls.value_or(0));
  return share;
}

}  // namespace statstore::catalog

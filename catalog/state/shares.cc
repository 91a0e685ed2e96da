#include "catalog/state/shares.h"

#include <algorithm>
#include <cmath>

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

Division DivideTotal(int64_t total, std::span<const PartitionCount> partitions,
                     int64_t stale_through) {
  const auto is_current = [&](const PartitionCount& partition) {
    return partition.rows && partition.rows_version > stale_through;
  };
  int64_t current_rows = 0;
  for (const PartitionCount& partition : partitions) {
    if (is_current(partition)) current_rows = *AddCounts(current_rows, partition.rows);
  }
  Division division{.contradicts_counts =
                        current_rows > total ||
                        (current_rows < total && std::ranges::all_of(partitions, is_current))};
  std::vector<std::optional<int64_t>> old_rows;
  for (const PartitionCount& partition : partitions) {
    if (is_current(partition) && !division.contradicts_counts) continue;
    division.ids.push_back(partition.id);
    old_rows.push_back(partition.rows);
  }
  division.shares =
      DivideRows(division.contradicts_counts ? total : total - current_rows, old_rows);
  return division;
}

void LayShareOver(Parameters& served, int64_t share) {
  served[kNumRows] = served[kShareParameter] = std::to_string(share);
  served.erase(kAccuracyParameter);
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

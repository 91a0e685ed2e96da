#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "stats/column_stats.h"
#include "stats/synopsis.h"

namespace statstore {

struct HiddenPartition;

// What `analyze` keeps of a table's partitions, merged.
struct MergedSynopsis {
  // With a smaller part of the partitions, a synopsis says less than plain statistics do.
  static constexpr double kLeastCoverage = 0.8;

  Synopsis synopsis;
  // The size of its stored form.
  int64_t bytes = 0;
  // Whether it covers every partition. Only then are its counts and proofs those of the table.
  bool complete = false;
};

// The statistics of a table, or of the partitions that a query reads.
struct ScanStats {
  struct Column {
    ColumnStats stats;
    // False when only some partitions have statistics. Counts are then scaled up to all of them,
    // while the distinct count and bounds are only those seen.
    bool complete = true;
    // The largest distinct count of any one partition, which is what Hive plans with.
    std::optional<int64_t> largest_partition_distinct;
    // Where the figures come from, for people: "Spark's parameters".
    std::string source;
    // The relative standard deviation of the distinct count, when the writer's method is known:
    // 0.05 for Spark, 0 for an exact count.
    std::optional<double> distinct_error;
    // True when the writer is known to leave NULL out of the distinct count. Trino does not.
    bool distinct_excludes_null = false;
  };

  // The rows of the partitions read. Unknown when neither they nor the table have a count.
  std::optional<int64_t> rows;
  // False when `rows` is scaled from some partitions or apportioned from the table's total.
  bool rows_complete = true;
  std::string rows_source;
  // Both are 0 for an unpartitioned table.
  int64_t partitions_read = 0;
  int64_t partitions_total = 0;
  // By name; columns without statistics are absent. Partition keys always have them, derived
  // from the values. They describe the same rows as `rows`, except as noted below.
  std::map<std::string, Column> columns;
  // Set when partitions were pruned but the data columns' statistics describe the whole table,
  // as Spark's do: the row count that those statistics are about.
  std::optional<int64_t> whole_table_rows;
  // Those read, or 1 for an unpartitioned table, that are unchanged since `analyze` read them.
  int64_t partitions_current = 0;
  // Whether that is all of them and there is no doubt, so that `rows` is exact.
  bool exact = false;
  std::shared_ptr<const MergedSynopsis> synopsis;
  // Why an engine might read other rows or values than `analyze` did. Empty if none would.
  std::string doubt;
  // The Iceberg snapshot or the Delta version that `analyze` last read.
  std::optional<int64_t> snapshot;
  // Of that snapshot, while its analysis is current. Null if there are none.
  std::shared_ptr<const std::vector<HiddenPartition>> hidden_partitions;
};

// Decides from a partition's values, in key order, whether a query reads it. An empty optional
// is the NULL partition.
using PartitionPredicate = std::function<bool(std::span<const std::optional<std::string>>)>;

}  // namespace statstore

// How the estimator learns about tables. The server implements this over the catalog.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stats/column_stats.h"

namespace statstore::estimator {

// All names are in lower case.
struct TableSchema {
  struct Column {
    std::string name;
    std::string type;       // As Hive spells it: "int", "decimal(10,2)", "array<string>".
    bool not_null = false;  // Declared by a constraint.
  };
  struct ForeignKey {
    std::vector<std::string> columns;
    std::string parent_database;
    std::string parent_table;
    std::vector<std::string> parent_columns;
    bool rely = false;
  };
  struct UniqueKey {
    std::vector<std::string> columns;
    bool primary = false;
    bool rely = false;
  };

  std::string database;
  std::string name;
  // The data columns, followed by the partition keys.
  std::vector<Column> columns;
  size_t partition_key_count = 0;
  std::vector<UniqueKey> declared_keys;
  std::vector<ForeignKey> foreign_keys;
  // Set for a view: its defining query.
  std::optional<std::string> view_sql;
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
};

// Decides from a partition's values, in key order, whether a query reads it. An empty optional
// is the NULL partition.
using PartitionPredicate = std::function<bool(std::span<const std::optional<std::string>>)>;

class StatsSource {
 public:
  virtual ~StatsSource() = default;

  virtual std::optional<TableSchema> FindTable(const std::string& database,
                                               const std::string& name) = 0;

  // `columns` are those that the caller needs. An empty `keep` reads every partition.
  virtual ScanStats ReadStats(const TableSchema& table, const std::vector<std::string>& columns,
                              const PartitionPredicate& keep) = 0;
};

}  // namespace statstore::estimator

// Statistics over sets of partitions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stats/spark_stats.h"
#include "storage/partition_rows.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {

// The engine of callers that name none. Only its statistics are bridged or flagged accurate.
inline constexpr const char* kHiveEngine = "hive";

struct AggregateStats {
  struct Column {
    ColumnStats stats;
    std::string type;
    // Whether every partition has statistics. If not, the counts are scaled up.
    bool complete = true;
    std::optional<int64_t> largest_distinct;
    int64_t oldest_version = 0;
  };
  // By lower-case name. Columns without any statistics are left out.
  std::map<std::string, Column> columns;
  // The partitions that have statistics for every column asked for.
  int64_t complete_partitions = 0;
};

// Statistics that were written for another kind of type than a column now has are passed over.
AggregateStats Aggregate(storage::Connection& db, int64_t table_id,
                         const std::vector<storage::PartitionSummary>& partitions,
                         const std::vector<SparkField>& columns, const std::string& engine);

// A figure is unknown unless every partition has it.
storage::SizeSummary TotalSize(const std::vector<storage::PartitionSummary>& partitions);

// The statistics of the partition key at `position`, which follow from the partitions' names.
std::optional<ColumnStats> PartitionKeyStats(
    const wire::FieldSchema& key, size_t position,
    const std::vector<storage::PartitionSummary>& partitions);

}  // namespace statstore::catalog

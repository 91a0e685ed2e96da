// Statistics over sets of partitions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/cache/table_image.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {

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
AggregateStats Aggregate(TableImage& image, const SlotSet& partitions,
                         const std::vector<SparkField>& columns, const std::string& engine);

// A figure is unknown unless every partition has it.
SizeSummary TotalSize(const std::vector<storage::PartitionSummary>& partitions);

}  // namespace statstore::catalog

// Statistics over sets of partitions.
#pragma once

#include <string>
#include <vector>

#include "catalog/cache/table_image.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {

struct AggregateStats {
  AggregateColumns columns;
  // The partitions that have statistics for every column asked for.
  int64_t complete_partitions = 0;
};

// Statistics that were written for another kind of type than a column now has are passed over.
AggregateStats Aggregate(TableImage& image, const SlotSet& partitions,
                         const std::vector<SparkField>& columns, const std::string& engine);

}  // namespace statstore::catalog

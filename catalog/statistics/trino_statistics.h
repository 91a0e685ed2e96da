// Statistics in the form that gives Trino the right distinct counts. It takes a stored count to
// include NULL, and a table's count to be the largest of its partitions'.
#pragma once

#include "catalog/statistics/statistics_reads.h"

namespace statstore::catalog {

// As GetTableStatistics and GetPartitionStatistics.
std::vector<NamedStats> GetTableStatisticsForTrino(Metastore& metastore, const StatsQuery& query);
StatsByPartition GetPartitionStatisticsForTrino(Metastore& metastore, const StatsQuery& query,
                                                const std::vector<std::string>& partition_names);

}  // namespace statstore::catalog

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "catalog/core/metastore.h"
#include "catalog/statistics/statistics_writes.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

struct StatsQuery {
  TableName table;
  std::vector<std::string> columns;
  std::string engine;
};

// Results follow the order of the query's columns. Columns and partitions without statistics are
// left out. The accuracy flag plays no part.
std::vector<NamedStats> GetTableStatistics(Metastore& metastore, const StatsQuery& query);
StatsByPartition GetPartitionStatistics(Metastore& metastore, const StatsQuery& query,
                                        const std::vector<std::string>& partition_names);

// Those that exist. The names are as a client sent them.
std::vector<storage::PartitionSummary> NamedPartitions(storage::Connection& db,
                                                       const storage::TableRecord& table,
                                                       const std::vector<std::string>& names);
// The query's columns in lower case, without repeats.
std::vector<std::string> WantedColumns(const StatsQuery& query);
// As the two above, within a transaction. `visit` gets each owner's index and columns in turn, and
// must not use the connection. The id kTableLevel is the table.
void VisitServedStatistics(const Metastore& metastore, storage::Connection& db,
                           const storage::TableRecord& table, const StatsQuery& query,
                           const std::vector<storage::PartitionSummary>& owners,
                           const std::function<void(size_t, std::vector<NamedStats>)>& visit);

struct AggregateResult {
  std::vector<NamedStats> columns;
  // The partitions that have statistics for all of the columns.
  int64_t partitions_found = 0;
};

AggregateResult GetAggregateStatistics(Metastore& metastore, const StatsQuery& query,
                                       const std::vector<std::string>& partition_names);

// The data columns whose current statistics are Spark's, in Hive's form, by lower-case name.
std::map<std::string, NamedStats> TranslatedColumns(const Metastore& metastore,
                                                    const storage::TableRecord& table);

// A partition's share of `translated`, which is the table's TranslatedColumns.
std::map<std::string, NamedStats> SharedColumns(const Metastore& metastore,
                                                const storage::TableRecord& table,
                                                std::map<std::string, NamedStats> translated,
                                                const storage::PartitionSummary& partition);

}  // namespace statstore::catalog

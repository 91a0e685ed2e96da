// Serves statistics in both Spark's form and Hive's.
//
// A fact is a row count or one column's statistics. Either form of it may be stored, and the
// Provenance says which is current. The other form is derived from that one when it is read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/state/stats_state.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {

// What is known in Hive's form: a table's or partition's own, or the sum of its partitions.
struct HiveFacts {
  SizeSummary size;
  // By lower-case name.
  std::map<std::string, ColumnStats> columns;
};

// The stored parameters with the translations laid over them.
Parameters Translate(Parameters parameters, const stored::Provenance& provenance,
                     const HiveFacts& hive, const std::vector<SparkField>& columns);

// Spark's statistics for a table's columns, by lower-case name. Contradictory ones are left out.
std::map<std::string, ColumnStats> SparkColumnFacts(const Parameters& parameters,
                                                    const stored::Provenance& provenance,
                                                    const std::vector<SparkField>& columns);

// Removes Spark's statistics for one column, or all of them.
void EraseSparkColumn(Parameters& parameters, const std::string& column);
void EraseSparkStats(Parameters& parameters);

}  // namespace statstore::catalog

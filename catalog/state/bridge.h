// Serves statistics in both Spark's form and Hive's, and tells new facts from echoes. No I/O.
//
// A fact is a row count or one column's statistics. Either form of it may be stored, and the
// Provenance says which is current. The other form is derived from that one when it is read.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stats/spark_stats.h"
#include "storage/table_rows.h"

namespace statstore::catalog {

stored::Source::type SourceOfColumn(const stored::Provenance& provenance,
                                    const std::string& column);

// The current size of an unpartitioned table or a partition, from whichever form holds it.
storage::SizeSummary CurrentSize(const Parameters& parameters,
                                 const stored::Provenance& provenance);

// What is known in Hive's form: a table's or partition's own, or the sum of its partitions.
struct HiveFacts {
  storage::SizeSummary size;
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

struct Reconciliation {
  bool rows_written = false;
  bool spark_columns_written = false;
  // The client removed statistics, which says that the data has changed.
  bool data_changed = false;
  // Columns whose statistics in Hive's form were outdated by ones that are now gone themselves.
  std::vector<std::string> outdated_columns;
};

struct ReconcileOptions {
  bool bridge = true;
  // The client says that it counted the rows, even if it got the number that it was served.
  bool rows_counted = false;
  int64_t now = 0;
};

// Turns the parameters that a client sent into those to store, by taking the translations back
// out, and records which facts are new. `served` is what a read of `stored` would have given.
Reconciliation Reconcile(const Parameters& stored, const Parameters& served, Parameters& incoming,
                         stored::Provenance& provenance, const ReconcileOptions& options);

// Removes Spark's statistics for one column, or all of them.
void EraseSparkColumn(Parameters& parameters, const std::string& column);
void EraseSparkStats(Parameters& parameters);

}  // namespace statstore::catalog

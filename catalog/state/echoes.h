// Clients write back what they were served. This tells their new facts from such echoes.
#pragma once

#include <string>
#include <vector>

#include "catalog/state/stats_state.h"
#include "stats/column_stats.h"

namespace statstore::catalog {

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

// Whether column statistics only repeat the translation that was served.
bool IsEcho(ColumnStats sent, ColumnStats translated);

}  // namespace statstore::catalog

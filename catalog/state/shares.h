// Spark analyzes a partitioned table as a whole, while Trino reads statistics only partition by
// partition. So a partition without a current row count is given a share of Spark's.
#pragma once

#include <optional>
#include <vector>

#include "catalog/core/metastore.h"
#include "stats/column_stats.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// Repeats a share beside the numRows that it is served as. It tells people that the count is an
// estimate, and tells the server, however much later, that the count is only coming back.
inline constexpr const char* kShareParameter = "statstore.numRows.estimated";

// For when Spark has just written the table's statistics. If the partitions' own counts cannot add
// up to its total, they are marked stale in `table`, which the caller saves.
void ShareOutRows(storage::Connection& db, storage::TableRecord& table);

// The share that is served as the partition's row count, if any is.
std::optional<int64_t> ServedShare(const Metastore& metastore, const storage::TableRecord& table,
                                   const storage::PartitionSummary& partition);

// Removes kShareParameter, and numRows too if it only repeats that. Returns whether it did.
bool RemoveEchoedShare(Parameters& parameters);

// Divides `total` exactly. Parts grow from their old counts; those without one take the increase.
std::vector<int64_t> DivideRows(int64_t total, const std::vector<std::optional<int64_t>>& old_rows);

// What a column's statistics over `table_rows` rows say of `rows` of them. The bounds are the
// table's, so they hold but are not tight.
ColumnStats ShareOfColumn(const ColumnStats& whole, int64_t table_rows, int64_t rows);

}  // namespace statstore::catalog

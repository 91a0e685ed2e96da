// Spark analyzes a partitioned table as a whole, while Trino reads statistics only partition by
// partition. So a partition without a current row count is given a share of Spark's.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/text.h"
#include "stats/column_stats.h"

namespace statstore::catalog {

// Repeats a share beside the numRows that it is served as. It tells people that the count is an
// estimate, and tells the server, however much later, that the count is only coming back.
inline constexpr const char* kShareParameter = "statstore.numRows.estimated";

struct PartitionCount {
  int64_t id = 0;
  std::optional<int64_t> rows;
  int64_t rows_version = 0;
};

struct Division {
  // The partitions that get a share, and their shares.
  std::vector<int64_t> ids;
  std::vector<int64_t> shares;
  // Whether the partitions' own counts cannot add up to the total. Then all get a share.
  bool contradicts_counts = false;
};

// Gives what the current counts leave of `total` to the partitions without one. A count is current
// if it was written after the table version `stale_through`.
Division DivideTotal(int64_t total, std::span<const PartitionCount> partitions,
                     int64_t stale_through);

// Serves `share` as the row count.
void LayShareOver(Parameters& served, int64_t share);

// Removes kShareParameter, and numRows too if it only repeats that. Returns whether it did.
bool RemoveEchoedShare(Parameters& parameters);

// Divides `total` exactly. Parts grow from their old counts; those without one take the increase.
std::vector<int64_t> DivideRows(int64_t total, const std::vector<std::optional<int64_t>>& old_rows);

// What a column's statistics over `table_rows` rows say of `rows` of them. The bounds are the
// table's, so they hold but are not tight.
ColumnStats ShareOfColumn(const ColumnStats& whole, int64_t table_rows, int64_t rows);

}  // namespace statstore::catalog

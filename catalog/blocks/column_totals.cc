#include "catalog/blocks/column_totals.h"

#include <algorithm>

namespace statstore::catalog {

ColumnTotals::ColumnTotals(const storage::StatisticsRecord& record, std::optional<int64_t> rows)
    : rows_covered(rows),
      largest_distinct(record.stats.distinct),
      oldest_version(record.version),
      newest_version(record.version),
      type(record.type),
      merger(record.stats, rows) {}

void ColumnTotals::Merge(const ColumnTotals& other) {
  rows_covered = AddCounts(rows_covered, other.rows_covered);
  largest_distinct = std::max(largest_distinct, other.largest_distinct);
  oldest_version = std::min(oldest_version, other.oldest_version);
  if (other.newest_version > newest_version ||
      (other.newest_version == newest_version && other.type > type)) {
    newest_version = other.newest_version;
    type = other.type;
  }
  merger.Merge(other.merger);
}

AggregateColumn ColumnTotals::Finish(int64_t partitions, std::optional<int64_t> rows) const {
  const int64_t parts = merger.parts();
  const double scale = parts < partitions && rows && rows_covered > 0
                           ? static_cast<double>(*rows) / static_cast<double>(*rows_covered)
                           : static_cast<double>(partitions) / static_cast<double>(parts);
  return {merger.Finish(scale), type, parts == partitions, largest_distinct, oldest_version};
}

}  // namespace statstore::catalog

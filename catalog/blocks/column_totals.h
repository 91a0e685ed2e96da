// One column's statistics over a set of partitions.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "stats/merge.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {

struct AggregateColumn {
  ColumnStats stats;
  std::string type;
  // Whether every partition has statistics. If not, the counts are scaled up.
  bool complete = true;
  std::optional<int64_t> largest_distinct;
  int64_t oldest_version = 0;
};

// By lower-case name. Columns without any statistics are left out.
using AggregateColumns = std::map<std::string, AggregateColumn>;

struct ColumnTotals {
  explicit ColumnTotals(ValueKind kind = ValueKind::kString) : merger(kind) {}
  // Of one partition, which has `rows` rows.
  ColumnTotals(const storage::StatisticsRecord& record, std::optional<int64_t> rows);

  void Merge(const ColumnTotals& other);
  // The set has `partitions` partitions and `rows` rows, and some statistics.
  AggregateColumn Finish(int64_t partitions, std::optional<int64_t> rows) const;
  size_t ApproximateBytes() const { return sizeof(ColumnTotals) + merger.HeapBytes(); }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(rows_covered, largest_distinct, oldest_version, newest_version, type, merger);
  }

  std::optional<int64_t> rows_covered = 0;
  std::optional<int64_t> largest_distinct;
  int64_t oldest_version = INT64_MAX;
  int64_t newest_version = 0;
  // As the newest statistics spell it.
  std::string type;
  StatsMerger merger;
};

}  // namespace statstore::catalog

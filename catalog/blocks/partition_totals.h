// What is known of a set of partitions as a whole.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "catalog/blocks/column_totals.h"
#include "catalog/blocks/key_totals.h"
#include "stats/spark_stats.h"

namespace statstore::catalog {

struct SizeTotals {
  void Add(const storage::PartitionSummary& partition);
  void Merge(const SizeTotals& other);
  // Unknown unless every partition has a count.
  std::optional<int64_t> rows() const {
    return counted == partitions ? std::optional(counted_rows) : std::nullopt;
  }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(partitions, bytes, counted, counted_rows, oldest_count_version);
  }

  int64_t partitions = 0;
  std::optional<int64_t> bytes = 0;
  // About those that have a row count.
  int64_t counted = 0;
  int64_t counted_rows = 0;
  int64_t oldest_count_version = INT64_MAX;
};

// Of partitions that have an analysis.
struct AnalysisTotals {
  void Merge(const AnalysisTotals& other);

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(partitions, rows, oldest_version, newest_version, doubt);
  }

  int64_t partitions = 0;
  std::optional<int64_t> rows = 0;
  int64_t oldest_version = INT64_MAX;
  int64_t newest_version = 0;
  // Why an engine might read one of them differently. Empty if none would.
  std::string doubt;
};

struct PartitionTotals {
  PartitionTotals() = default;
  // Has their sizes and keys.
  PartitionTotals(const storage::TableRecord& table,
                  std::span<const storage::PartitionSummary> partitions);

  void Merge(const PartitionTotals& other);
  // Statistics that were written for another kind of type than a column now has are passed over.
  AggregateColumns Aggregate(const std::vector<SparkField>& wanted) const;
  size_t ApproximateBytes() const;

  std::string Serialize() const;
  // Rejects damaged bytes and other format versions.
  static std::optional<PartitionTotals> Parse(std::string_view bytes);

  SizeTotals sizes;
  // One for each key.
  std::vector<KeyTotals> keys;
  // Hive's statistics, by lower-case name and kind.
  std::map<std::pair<std::string, ValueKind>, ColumnTotals> columns;
  // Of those that nobody has written to since `analyze` read them. A change to the whole table may
  // still have outdated them: see OldestCurrentAnalysis.
  AnalysisTotals analyses;
};

}  // namespace statstore::catalog

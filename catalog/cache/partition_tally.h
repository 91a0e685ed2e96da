// Figures over a set of partitions that stay cheap to ask for as partitions come and go.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "stats/cell.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// `sign` is 1 to add a partition, and -1 to take it out again.
class SizeTally {
 public:
  void Count(const storage::PartitionSummary& partition, int sign);
  // A figure is unknown unless every partition has it.
  SizeSummary Total() const { return {rows_.Total(), bytes_.Total()}; }
  // Whether there are partitions, and each has a row count written after `version`.
  bool AllHaveRowsAfter(int64_t version) const;

 private:
  struct Sum {
    void Count(std::optional<int64_t> figure, int sign);
    std::optional<int64_t> Total() const;

    __int128 known = 0;
    int64_t unknown = 0;
  };

  Sum rows_;
  Sum bytes_;
  std::map<int64_t, int64_t> by_rows_version_;
};

// The statistics of the partition key at `position`, which follow from the partitions' names.
class KeyTally {
 public:
  KeyTally(const wire::FieldSchema& key, size_t position)
      : type_(ColumnType::Parse(key.type)), position_(position) {}

  void Count(const storage::PartitionSummary& partition, int sign);
  // Nothing for a type that has none.
  std::optional<ColumnStats> Stats() const;
  size_t ApproximateBytes() const;

 private:
  std::optional<ColumnType> type_;
  size_t position_;
  SizeTally nulls_;
  // The partitions with each value, and the different values of each bound and length.
  std::map<std::string, int64_t> values_;
  std::map<Bound, int64_t> bounds_;
  std::map<int64_t, int64_t> lengths_;
};

}  // namespace statstore::catalog

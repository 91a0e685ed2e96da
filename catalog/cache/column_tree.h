// One column's statistics over a table's partitions, merged block by block and in levels above
// those. A change to one partition voids one node on each level.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalog/cache/slots.h"
#include "stats/merge.h"
#include "storage/statistics_rows.h"

namespace statstore::catalog {

struct ColumnTotals {
  explicit ColumnTotals(ValueKind kind) : merger(kind) {}
  // Of one partition, which has `rows` rows.
  // `type` must outlive it.
  ColumnTotals(const storage::StatisticsRecord& record, const std::string* type,
               std::optional<int64_t> rows);

  void Merge(const ColumnTotals& other);
  size_t ApproximateBytes() const { return sizeof(ColumnTotals) + merger.HeapBytes(); }

  std::optional<int64_t> rows_covered = 0;
  std::optional<int64_t> largest_distinct;
  int64_t oldest_version = INT64_MAX;
  int64_t newest_version = 0;
  // As the newest statistics spell it.
  const std::string* type = nullptr;
  StatsMerger merger;
};

class ColumnTree {
 public:
  // A node of level 0 is a block of slots, and each one above has this many children.
  static constexpr size_t kFanOut = 16;
  static constexpr size_t kLevels = 4;

  ColumnTree(std::string column, ValueKind kind) : column_(std::move(column)), kind_(kind) {}

  const std::string& column() const { return column_; }
  ValueKind kind() const { return kind_; }
  // Those that have statistics, among the slots whose parts or nodes are known.
  const SlotSet& with_statistics() const { return with_statistics_; }
  size_t node_bytes(size_t level) const { return node_bytes_.at(level); }
  size_t part_bytes() const { return part_bytes_; }

  // Over all the partitions beneath it. Null unless it has been kept.
  const ColumnTotals* Node(size_t level, size_t index) const;
  void KeepNode(size_t level, size_t index, ColumnTotals totals);

  // A part is one partition's statistics, or the knowledge that it has none.
  uint64_t KnownParts(size_t block) const { return known_parts_.Block(block); }
  // `record` is null for none.
  void SetPart(Slot slot, const storage::StatisticsRecord* record, std::optional<int64_t> rows);
  // The parts must be known.
  void MergeParts(size_t block, uint64_t bits, ColumnTotals& totals) const;
  void DropParts();
  void DropLowestNodes();

  void Forget(Slot slot);

 private:
  static constexpr size_t kBlockSize = SlotSet::kBlockSize;

  const std::string column_;
  const ValueKind kind_;
  std::array<std::vector<std::unique_ptr<const ColumnTotals>>, kLevels> nodes_;
  // By block.
  std::vector<std::vector<ColumnTotals>> parts_;
  std::set<std::string> types_;
  SlotSet known_parts_;
  SlotSet with_statistics_;
  std::array<size_t, kLevels> node_bytes_{};
  size_t part_bytes_ = 0;
};

}  // namespace statstore::catalog

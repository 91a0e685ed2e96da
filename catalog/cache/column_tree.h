// One column's statistics over a table's partitions, merged bundle by bundle and in levels above
// those. A change to one partition voids one node on each level.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/blocks/column_totals.h"
#include "catalog/cache/slots.h"

namespace statstore::catalog {

class ColumnTree {
 public:
  // A node of level 0 is a bundle of slots, and each one above has this many children.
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
  uint64_t KnownParts(size_t bundle) const { return known_parts_.Bundle(bundle); }
  // `record` is null for none.
  void SetPart(Slot slot, const storage::StatisticsRecord* record, std::optional<int64_t> rows);
  // The parts must be known.
  void MergeParts(size_t bundle, uint64_t bits, ColumnTotals& totals);
  void DropPartsBefore(size_t bundle = SIZE_MAX);
  void DropLowestNodes();

  void Forget(Slot slot);

 private:
  static constexpr size_t kBundleSize = SlotSet::kBundleSize;
  // Each choice from a group of parts is merged once, so that a scattered choice of many parts
  // takes a quarter of the merges.
  static constexpr size_t kGroupSize = 4;
  static constexpr size_t kChoices = size_t{1} << kGroupSize;
  // By a bit for each part. One with a single bit is the part itself.
  using Group = std::array<std::unique_ptr<const ColumnTotals>, kChoices>;

  const ColumnTotals& Choose(Group& group, size_t choice);
  void ForgetPart(Slot slot);

  const std::string column_;
  const ValueKind kind_;
  std::array<std::vector<std::unique_ptr<const ColumnTotals>>, kLevels> nodes_;
  // By bundle.
  std::vector<std::vector<Group>> groups_;
  SlotSet known_parts_;
  SlotSet with_statistics_;
  std::array<size_t, kLevels> node_bytes_{};
  size_t part_bytes_ = 0;
};

}  // namespace statstore::catalog

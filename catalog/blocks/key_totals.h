#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "stats/cell.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// The statistics of one partition key over a set of partitions, which follow from their names.
class KeyTotals {
 public:
  // A merge keeps this many values. The distinct count of more is estimated, with this relative
  // standard deviation.
  static constexpr size_t kMostValues = 4'096;
  static constexpr double kDistinctError = 1.0 / 64;

  KeyTotals() = default;
  // Of the table's key at `position`.
  KeyTotals(const storage::TableRecord& table, size_t position,
            std::span<const storage::PartitionSummary> partitions);

  void Merge(const KeyTotals& other);

  // Nothing for a type that has none.
  std::optional<ColumnStats> Stats(const storage::TableRecord& table, size_t position) const;
  bool counts_all_values() const { return !sampled_; }
  bool has_default_partition() const { return has_default_partition_; }
  // False if two spellings might mean one value, as "1" and "01" do for a number.
  bool SpellsValuesOneWay() const { return canonical_ || (digits_ && shortest_ == longest_); }
  size_t HeapBytes() const { return values_.capacity() * sizeof(values_[0]); }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(null_rows_, with_values_, values_, sampled_, low_, high_, max_length_,
            has_default_partition_, canonical_, digits_, shortest_, longest_);
  }

 private:
  void AddSpelling(const std::string& value, const std::optional<Cell>& cell,
                   const ColumnType& type);
  void AddBounds(const std::optional<Bound>& low, const std::optional<Bound>& high);

  std::optional<int64_t> null_rows_ = 0;
  // These leave out the partitions that have no rows.
  int64_t with_values_ = 0;
  // The hash and the length of each value, ascending. Only the first are kept if `sampled_`.
  std::vector<std::pair<uint64_t, int64_t>> values_;
  bool sampled_ = false;
  std::optional<Bound> low_;
  std::optional<Bound> high_;
  int64_t max_length_ = 0;

  bool has_default_partition_ = false;
  // About how all other partitions spell their values.
  bool canonical_ = true;
  bool digits_ = true;
  size_t shortest_ = SIZE_MAX;
  size_t longest_ = 0;
};

}  // namespace statstore::catalog

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "analyze/collect/ascending_runs.h"
#include "analyze/collect/duplicate_finder.h"
#include "analyze/collect/value_summary.h"
#include "analyze/collect/value_table.h"
#include "stats/key_counts.h"
#include "stats/quantiles.h"

namespace statstore::analyze {

// Counts a column's values exactly until there are `capacity` different ones. Then the lighter
// ones retire into the sketches, and the heavy ones stay. So each sketch sees a frequent value once
// rather than for every row.
class FrequencyCounter {
 public:
  struct Result {
    KeyCounts counts;
    // Reduced, but not yet to their stored size. Without NaN.
    Quantiles quantiles;
    bool unique = false;
    // There are at least this many different values, and exactly so if `exact`.
    int64_t distinct = 0;
    bool exact = false;
  };

  FrequencyCounter(const ColumnType& type, KeyLimits limits, size_t capacity);

  void Add(int64_t cell, int64_t count) {
    runs_.Add(cell, count);
    table_.Add(HiveHashInteger(cell), count, cell);
    Added(count);
  }
  void AddEach(std::span<const int64_t> cells);
  // How many values ahead to prefetch.
  static constexpr size_t kLookAhead = 12;
  void Prefetch(uint64_t hash) const { table_.Prefetch(hash); }
  void Add(std::string_view kept, uint64_t hash, int64_t count) {
    table_.Add(hash, count, kept);
    Added(count);
  }
  void Merge(FrequencyCounter&& other);

  bool MayBeUnique() const { return !duplicates_.found() && held_ == std::ssize(table_.entries()); }

  // Adds the values to `summary` as well.
  Result Finish(ValueSummary& summary) &&;

 private:
  using Entry = ValueTable::Entry;

  void Added(int64_t count) {
    held_ += count;
    if (table_.entries().size() >= capacity_) RetireLightValues();
  }
  void RetireLightValues();
  void Retire(std::span<const Entry> entries, size_t quantile_points);
  void AddQuantiles(std::span<const Entry> entries, size_t points);
  void TrimSampledKeys();
  // The count of the heaviest entry but `heavier`, or 0.
  int64_t CountAtRank(size_t heavier) const;
  KeyCount KeyOf(const Entry& entry) const;

  ColumnType type_;
  KeyLimits limits_;
  size_t capacity_;
  ValueTable table_;
  // The sum of the table's counts.
  int64_t held_ = 0;
  AscendingRuns runs_;

  // All below are of the retired values.
  ValueSummary summary_;
  // No heavy keys yet. The cutoff is the highest count that has retired.
  KeyCounts sampled_;
  Quantiles quantiles_;
  DuplicateFinder duplicates_;
  uint64_t random_ = 0;
};

}  // namespace statstore::analyze

#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "analyze/collect/distinct_sketcher.h"
#include "stats/cell.h"

namespace statstore::analyze {

// A column's bounds and distinct count: what depends on which values occur, and not on how often.
class ValueSummary {
 public:
  explicit ValueSummary(const ColumnType& type);

  void AddNumbers(std::span<const int64_t> cells);
  // `kept` is the value, abbreviated if long, and `hash` that of the whole.
  void AddBytes(std::string_view kept, uint64_t hash);
  void Merge(const ValueSummary& other);

  // NaN is the highest value.
  std::optional<Cell> Low() const;
  std::optional<Cell> High() const;
  bool has_nan() const { return has_nan_; }

  // Sets the bounds, the distinct count and its sketches. The count is between the two given.
  void Describe(int64_t fewest, int64_t most, ColumnStats& stats) const;

 private:
  ColumnType type_;
  int64_t low_ = std::numeric_limits<int64_t>::max();
  // Leaves NaN out.
  int64_t high_ = std::numeric_limits<int64_t>::min();
  bool has_nan_ = false;
  std::optional<std::string> low_bytes_;
  std::string high_bytes_;
  DistinctSketcher distinct_;
  // For the kinds whose values Hive hashes otherwise than HashCell does.
  std::optional<DistinctSketcher> hive_distinct_;
};

}  // namespace statstore::analyze

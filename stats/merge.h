#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "stats/column_stats.h"
#include "stats/kll_sketch.h"
#include "stats/ndv_sketch.h"
#include "stats/value_ranges.h"

namespace statstore {

// Unknown if either is. Saturates rather than overflows.
inline std::optional<int64_t> AddCounts(std::optional<int64_t> a, std::optional<int64_t> b) {
  if (!a || !b) return std::nullopt;
  return *a > INT64_MAX - *b ? INT64_MAX : *a + *b;
}

// Combines one column's statistics over disjoint sets of rows, such as partitions.
//
// A count that any part lacks is unknown in the result, and so are bounds that a part with values
// lacks. The distinct count is that of the sketches' union; without sketches it follows from how
// the parts' value ranges overlap. A sketch is in the result only if it covers every part.
class StatsMerger {
 public:
  explicit StatsMerger(ValueKind kind) : kind_(kind) {}
  // Of one part. `rows` is its row count, where known.
  StatsMerger(const ColumnStats& part, std::optional<int64_t> rows);

  // These take parts of the merger's kind.
  void Add(const ColumnStats& part, std::optional<int64_t> rows) { Merge({part, rows}); }
  void Merge(const StatsMerger& other);

  // Keeps its size from growing with the number of parts. See ValueRanges::Coarsen.
  void Coarsen(size_t most_ranges) { ranges_.Coarsen(most_ranges); }
  size_t HeapBytes() const;
  int64_t parts() const { return parts_; }

  // `scale` multiplies the null, true and false counts, to stand for parts that have no
  // statistics. Bounds and distinct counts stay as they were seen.
  ColumnStats Finish(double scale = 1) const;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(kind_, bounds_complete_, weights_known_, distinct_known_, ndv_complete_, fine_complete_,
            quantiles_complete_, parts_, parts_with_values_, nulls_, trues_, falses_, max_length_,
            analyzed_at_, longest_average_, length_sum_, length_weight_, largest_distinct_,
            distinct_sum_, sketches_, low_, high_, ranges_);
  }

 private:
  struct Sketches {
    // The union of those that there are, and that fit together.
    std::optional<NdvSketch> ndv;
    std::optional<HiveHll> fine;
    std::optional<KllSketch> quantiles;

    template <typename Archive>
    void Transfer(Archive& archive) {
      archive(ndv, fine, quantiles);
    }
  };

  void MergeValues(const StatsMerger& other);
  void MergeSketches(const StatsMerger& other);
  std::optional<int64_t> MergedDistinct() const;

  ValueKind kind_;
  bool bounds_complete_ = true;
  bool weights_known_ = true;
  bool distinct_known_ = true;
  // Whether every part with values has a sketch in the union.
  bool ndv_complete_ = true;
  bool fine_complete_ = true;
  bool quantiles_complete_ = true;
  int64_t parts_ = 0;
  int64_t parts_with_values_ = 0;
  std::optional<int64_t> nulls_ = 0;
  std::optional<int64_t> trues_ = 0;
  std::optional<int64_t> falses_ = 0;
  std::optional<int64_t> max_length_ = 0;
  std::optional<int64_t> analyzed_at_;
  std::optional<double> longest_average_;
  double length_sum_ = 0;
  double length_weight_ = 0;
  int64_t largest_distinct_ = 0;
  double distinct_sum_ = 0;
  // Null without any. Copies of a merger share it until one changes.
  std::shared_ptr<Sketches> sketches_;
  std::optional<Bound> low_;
  std::optional<Bound> high_;
  ValueRanges ranges_;
};

}  // namespace statstore

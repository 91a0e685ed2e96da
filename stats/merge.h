#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stats/column_stats.h"
#include "stats/kll_sketch.h"
#include "stats/ndv_sketch.h"

namespace statstore {

// Unknown if either is. Saturates rather than overflows.
std::optional<int64_t> AddCounts(std::optional<int64_t> a, std::optional<int64_t> b);

// Combines one column's statistics over disjoint sets of rows, such as partitions.
//
// A count that any part lacks is unknown in the result. Bounds are those of the parts that have
// them. The distinct count is that of the sketches' union; without sketches it follows from how
// the parts' value ranges overlap. A sketch is in the result only if it covers every part.
class StatsMerger {
 public:
  explicit StatsMerger(ValueKind kind);

  // `part` must be of the merger's kind. `rows` is the part's row count, where known.
  void Add(const ColumnStats& part, std::optional<int64_t> rows);
  int64_t parts() const { return parts_; }

  // `scale` multiplies the null, true and false counts, to stand for parts that have no
  // statistics. Bounds and distinct counts stay as they were seen.
  ColumnStats Finish(double scale = 1) const;

 private:
  struct Range {
    long double low;
    long double high;
    int64_t distinct;
  };

  void AddLength(const ColumnStats& part, std::optional<int64_t> rows);
  void AddDistinct(const ColumnStats& part);
  void AddQuantiles(const ColumnStats& part);
  std::optional<int64_t> MergedDistinct() const;
  double DistinctFromRanges() const;

  ColumnStats merged_;
  int64_t parts_ = 0;
  int64_t parts_with_values_ = 0;
  bool bounds_complete_ = true;

  bool weights_known_ = true;
  double length_sum_ = 0;
  double length_weight_ = 0;

  bool distinct_known_ = true;
  int64_t largest_distinct_ = 0;
  double distinct_sum_ = 0;
  std::vector<Range> ranges_;
  std::optional<NdvSketch> ndv_union_;
  bool ndv_union_complete_ = true;
  std::optional<HiveHll> fine_union_;
  bool fine_union_complete_ = true;

  std::optional<KllSketch> quantiles_;
  bool quantiles_complete_ = true;
};

}  // namespace statstore

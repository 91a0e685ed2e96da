#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "estimator/expr/value_set.h"
#include "estimator/plan/stats_source.h"

namespace statstore::estimator {

// How a column's non-null values spread over its range. Values are in Bound's unit, ranges leave
// out their upper end, and shares are of the non-null rows. Immutable.
class Distribution {
 public:
  using Ptr = std::shared_ptr<const Distribution>;

  // From the best of a histogram, a KLL sketch and the bounds. Null when there is none of them.
  static Ptr From(const ScanStats::Column& column, double distinct);
  // `low` and `high` are both values of the column.
  static Ptr Uniform(ValueKind kind, long double low, long double high, bool complete);

  long double low() const { return low_; }
  long double end() const { return end_; }
  // Whether no value lies outside the range.
  bool complete() const { return complete_; }
  // For people: "range 1 to 100, KLL sketch".
  const std::string& description() const { return description_; }
  // The values whose own share is known.
  const std::map<long double, double>& frequent() const { return frequent_; }

  double RangeShare(long double from, long double to) const;
  // Values that are not frequent share the rest evenly, among `distinct` values in all.
  double EqualShare(long double value, double distinct) const;
  // As RangeShare, but a single value counts as EqualShare says, and so does an end of the range.
  double Share(const Interval& interval, double distinct) const;

  // The distribution of the values that are in `set`. Null when there are none.
  Ptr Within(const ValueSet& set, double distinct) const;
  // The same range with every value equally frequent.
  Ptr Flattened() const;
  // An even spread over both ranges.
  Ptr Spanning(const Distribution& other) const;

 private:
  struct Bin {
    long double from;
    long double to;
    double share;
  };

  long double After(long double value) const;
  // Whole numbers for a discrete kind.
  Bin Snap(const Interval& interval) const;
  void AddValue(long double value, double share, bool is_frequent);
  bool ReadHistogram(const EquiHeightHistogram& histogram);
  bool ReadSketch(const std::string& bytes, double distinct);

  ValueKind kind_ = ValueKind::kInteger;
  long double low_ = 0;
  long double end_ = 0;
  bool complete_ = true;
  std::string description_;
  // The shares add up to 1.
  std::vector<Bin> bins_;
  std::map<long double, double> frequent_;
  double frequent_share_ = 0;
};

}  // namespace statstore::estimator

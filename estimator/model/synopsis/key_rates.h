// What one table brings to a join at each key, from its counts of keys and its row sample.
#pragma once

#include <span>
#include <vector>

#include "estimator/model/synopsis/alignment.h"
#include "estimator/model/synopsis/filtered_table.h"

namespace statstore::estimator {

// Keeps products of many counts within a float.
inline constexpr float kMostRowsPerKey = 1e30;

// By key of an alignment.
struct KeyRows {
  // The expected rows, and the chance that there are any.
  std::vector<float> rows;
  std::vector<float> chances;
};

// One table's place in an alignment. Its conditions on the key's own columns apply to the keys
// directly; the sample stands in for the others.
class KeyRates {
 public:
  // The arguments must outlive it. `positions` are those of the key's columns in the table.
  KeyRates(const FilteredTable& table, const std::vector<size_t>& positions,
           const Alignment& alignment, size_t member, const ColumnTable& columns);

  // For the table alone.
  KeyRows OwnRows() const;
  // For the table joined with others. `values` has what each passing sampled row joins, and `total`
  // is the rows of that join.
  KeyRows JoinedRows(std::span<const float> values, double total) const {
    return Spread(values, total, kMostRowsPerKey);
  }

  // For each passing sampled row: the chance that it has passed what the sample cannot show.
  std::vector<float> RowValues() const;
  // Multiplies each passing row's value by `by_key` at its key.
  void MultiplyRows(std::vector<float> by_key, std::span<float> values) const;

 private:
  struct Sums;

  KeyRows Spread(std::span<const float> values, double total, float most) const;
  std::vector<float> RegionLifts(const Sums& sums) const;
  std::vector<float> PriorRates(const Sums& sums) const;
  float PriorRows(const Sums& sums, const std::vector<float>& priors) const;

  const FilteredTable& table_;
  const Alignment& alignment_;
  const Alignment::Member& own_;
  // By key: 1 if it passes the conditions on the key's columns, and else 0.
  std::vector<float> passes_;
  bool has_other_conditions_ = false;
  // What passes them: the table's rows, all its sampled rows, and by region those that are not
  // outliers.
  double rows_;
  double seen_;
  std::vector<float> uniform_by_region_;
};

}  // namespace statstore::estimator

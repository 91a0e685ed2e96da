#pragma once

#include <span>
#include <vector>

#include "estimator/model/synopsis/filtered_table.h"

namespace statstore::estimator {

// How many rows of a whole table join each row of a sampled one.
class FanOut {
 public:
  struct Sampled {
    const FilteredTable& table;
    const KeyIndex& key;
    // It under those of its conditions that read the key alone. Null without any.
    const FilteredTable* by_key;
  };
  struct Whole {
    const KeyIndex& key;
    // By the number of its key: its rows, and those that it has under its conditions on the key.
    std::span<const float> rows;
    std::span<const float> rows_by_key;
  };

  FanOut(const Sampled& sampled, const Whole& whole);

  // By the number of the sampled table's key.
  const std::vector<float>& by_key() const { return by_key_; }
  // Over the rows that pass the conditions on the key: all the table's, and the sampled ones.
  double mean() const { return mean_; }
  double sampled_mean() const { return sampled_mean_; }
  // The mean of those that are not 0.
  double typical() const { return typical_; }

  // Guaranteed: the highest, how many of the table's rows have any, and the sum over so many rows.
  double most() const { return most_; }
  double most_matching() const { return most_matching_; }
  double MostJoined(double rows) const;

 private:
  // At most so many rows have a fan-out up to this.
  struct Level {
    double fan_out = 0;
    double rows = 0;
  };

  void Estimate(const Sampled& sampled, const Whole& whole);
  void Bound(const Sampled& sampled, const Whole& whole);

  std::vector<float> by_key_;
  double mean_ = 0;
  double sampled_mean_ = 0;
  double typical_ = 1;
  double most_ = 0;
  double most_matching_ = 0;
  // Of the rows that the counts list: the sum over all, and their levels, descending.
  double counted_sum_ = 0;
  std::vector<Level> counted_;
  std::vector<Level> uncounted_;
  double uncounted_rows_ = 0;
};

}  // namespace statstore::estimator

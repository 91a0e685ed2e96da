#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace statstore::analyze {

// Bounds how often a number repeats in a column that is sorted, or is made of a few sorted
// stretches, as the key of a parent often is in the table of its children. It gives up on others.
class AscendingRuns {
 public:
  void Add(int64_t value, int64_t count) {
    if (runs_.size() > kMostRuns) return;
    if (runs_.empty() || value < runs_.back().last) runs_.push_back({value, value});
    Run& run = runs_.back();
    if (value > run.last) run.count_of_last = 0;
    run.last = value;
    run.count_of_last += count;
    if (value == run.first) run.count_of_first += count;
    if (run.count_of_last > run.most) run.most = run.count_of_last;
  }
  void Merge(const AscendingRuns& other);

  // No value occurs more often. Nothing if it has given up, or has seen none.
  std::optional<int64_t> MostRepeats() const;

 private:
  static constexpr size_t kMostRuns = 1'024;

  struct Run {
    int64_t first;
    int64_t last;
    int64_t count_of_first = 0;
    int64_t count_of_last = 0;
    int64_t most = 0;
  };

  std::vector<Run> runs_;
};

}  // namespace statstore::analyze

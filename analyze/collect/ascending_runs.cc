#include "analyze/collect/ascending_runs.h"

#include <algorithm>

namespace statstore::analyze {

void AscendingRuns::Merge(const AscendingRuns& other) {
  if (runs_.size() <= kMostRuns) runs_.insert(runs_.end(), other.runs_.begin(), other.runs_.end());
}

// The runs that can hold a value change only at their ends. So it is enough to try each end, and
// the values just above it.
std::optional<int64_t> AscendingRuns::MostRepeats() const {
  if (runs_.empty() || runs_.size() > kMostRuns) return std::nullopt;
  int64_t most = 0;
  for (const Run& tried : runs_) {
    for (const int64_t end : {tried.first, tried.last}) {
      int64_t at = 0;
      int64_t above = 0;
      for (const Run& run : runs_) {
        if (end < run.first || end > run.last) continue;
        at += end == run.first  ? run.count_of_first
              : end == run.last ? run.count_of_last
                                : run.most;
        above += end < run.last ? run.most : 0;
      }
      most = std::max({most, at, above});
    }
  }
  return most;
}

}  // namespace statstore::analyze

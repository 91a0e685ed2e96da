#pragma once

#include <optional>
#include <vector>

#include "analysis_types.h"
#include "stats/merge.h"
#include "stats/synopsis_merge.h"
#include "stats/theta_sketch.h"

namespace statstore::catalog {

// Combines what several tasks found in disjoint parts of one target.
class PartMerger {
 public:
  // `rows` is the total of all the parts to come.
  explicit PartMerger(int64_t rows) : synopses_(rows, {}) {}

  // Throws kInvalidInput if the part is damaged, or was collected otherwise than the first.
  void Add(const wire::AnalysisResult& part);
  // Needs a part.
  wire::AnalysisResult Finish() &&;

 private:
  // The first part, with the totals so far.
  std::optional<wire::AnalysisResult> merged_;
  std::vector<StatsMerger> columns_;
  // For each column. Nothing once a part has lacked one.
  std::vector<std::optional<ThetaSketch>> thetas_;
  SynopsisMerger synopses_;
};

}  // namespace statstore::catalog

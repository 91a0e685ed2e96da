// Which of an Iceberg or Delta table's partitions an engine passes over for a filter.
#pragma once

#include <optional>
#include <vector>

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

struct HiddenPruning {
  int64_t partitions_read = 0;
  int64_t partitions_total = 0;
  // Those read have at most so many.
  double rows = 0;
  // The conjuncts that rule some out.
  std::vector<Expr> used;
};

// For the conjuncts of a filter that stands directly on `scan`. Nothing if they rule out none.
std::optional<HiddenPruning> PruneHidden(const BoundPlan& scan, const std::vector<Expr>& conjuncts,
                                         const ScanStats& stats);

}  // namespace statstore::estimator

// Turns a table's statistics and constraints into column estimates and keys.
#pragma once

#include <string>
#include <vector>

#include "estimator/plan/bound_plan.h"
#include "estimator/plan/partition_pruning.h"
#include "estimator/relation/relation.h"

namespace statstore::estimator {

class RowModel;
struct HiddenPruning;

struct ScanInputs {
  const ScanStats& stats;
  // Of the whole table, or null.
  const SynopsisIndex* synopsis;
  // Whether the synopsis describes all the table's present rows.
  bool is_exact;
  // If not all the columns that the query reads decide how many rows it has: those that do.
  std::optional<std::vector<ColumnId>> decisive;
};

// `positions` are the table's columns that the query reads, ascending. The inputs must outlive
// `columns`. What hides a key, or contradicts one, is added to `notes`.
Relation ScanRelation(const BoundPlan& scan, const std::vector<size_t>& positions,
                      const ScanInputs& inputs, RowModel& model, ColumnTable& columns,
                      std::vector<std::string>& notes);
// For programs that use the package. See released/.
Relation ScanRelation(const BoundPlan& scan, const std::vector<size_t>& positions,
                      const ScanInputs& inputs, Model model, ColumnTable& columns,
                      std::vector<std::string>& notes);

void ExplainScan(const BoundPlan& scan, const ScanStats& stats, const Pruning& pruning,
                 EstimateNode& node);
// Leaves the scan's step with the rows of the partitions that remain.
void ExplainHiddenPruning(const HiddenPruning& pruning, EstimateNode& scan);

}  // namespace statstore::estimator

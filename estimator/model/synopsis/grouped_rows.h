#pragma once

#include <optional>
#include <vector>

#include "estimator/expr/datum.h"
#include "estimator/model/synopsis/sampled_relation.h"

namespace statstore::estimator {

// A GROUP BY that is run on a relation's kept rows.
struct GroupedRows {
  // Nothing unless the groups can be computed.
  static std::optional<GroupedRows> Of(SampledOperators& operators, const SampledRelation& input,
                                       const std::vector<ColumnId>& groups,
                                       const std::vector<ComputedColumn>& aggregates);

  // Whether few groups can be missing.
  bool HasSeenAll() const;
  double EstimateGroups() const;
  // Whether the groups have enough rows each to tell their aggregates.
  bool TellsAggregates() const;

  // By column, and then by group. An aggregate that cannot be computed has no values.
  std::vector<std::vector<Datum>> keys;
  std::vector<std::vector<Datum>> aggregates;
  // By group, its kept rows.
  std::vector<uint32_t> seen;
  // Whether those are all the relation's rows.
  bool is_complete = true;
};

}  // namespace statstore::estimator

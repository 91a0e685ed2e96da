#pragma once

#include <optional>
#include <vector>

#include "estimator/model/synopsis/sampled_relation.h"

namespace statstore::estimator {

// The distinct combinations of the columns, from how often they repeat among the sampled rows that
// remain. Nothing unless all the columns are sampled.
std::optional<double> CountSampledGroups(SampledOperators& operators, const SampledRelation& input,
                                         const std::vector<ColumnId>& groups);

}  // namespace statstore::estimator

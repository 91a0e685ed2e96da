// Answers the estimator's Thrift calls. Both functions throw Error, as estimator/estimator.h says.
#pragma once

#include "estimator/stats_source.h"
#include "estimator_types.h"

namespace statstore {

wire::EstimateResult RunEstimate(const wire::EstimatorRequest& request,
                                 estimator::StatsSource& source);

wire::UniqueKeysResult RunUniqueKeys(const wire::EstimatorRequest& request,
                                     estimator::StatsSource& source);

}  // namespace statstore

// Answers the estimator's Thrift calls. They throw Error, as estimator/estimator.h says.
#pragma once

#include "estimator_types.h"
#include "server/handlers/catalog_stats_source.h"

namespace statstore::server {

wire::EstimateResult RunEstimate(catalog::Metastore& metastore, EstimatorCache& cache,
                                 const wire::EstimatorRequest& request);
wire::SubjoinsResult RunSubjoins(catalog::Metastore& metastore, EstimatorCache& cache,
                                 const wire::EstimatorRequest& request);
wire::UniqueKeysResult RunUniqueKeys(catalog::Metastore& metastore, EstimatorCache& cache,
                                     const wire::EstimatorRequest& request);
wire::ExactStatistics RunExactStatistics(catalog::Metastore& metastore, EstimatorCache& cache,
                                         const wire::EstimatorRequest& request);
wire::QueryAnswer RunAnswer(catalog::Metastore& metastore, EstimatorCache& cache,
                            const wire::EstimatorRequest& request);

}  // namespace statstore::server

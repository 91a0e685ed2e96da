#pragma once

#include "discovery_types.h"
#include "server/handlers/catalog_stats_source.h"

namespace statstore::server {

wire::Discovery RunDiscovery(catalog::Metastore& metastore, EstimatorCache& cache,
                             const wire::DiscoverRequest& request);

}  // namespace statstore::server

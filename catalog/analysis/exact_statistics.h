// What `analyze` counted in each partition, with what tells an engine that it holds for its files.
#pragma once

#include <string>
#include <vector>

#include "catalog/core/metastore.h"
#include "estimator_types.h"
#include "stats/scan_stats.h"

namespace statstore::catalog {

// An empty `keep` takes every partition. If it takes more than 10,000, none is listed.
wire::ExactStatistics ReadExactStatistics(Metastore& metastore, const TableName& table,
                                          const std::vector<std::string>& columns,
                                          const PartitionPredicate& keep);

}  // namespace statstore::catalog

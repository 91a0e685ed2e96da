#pragma once

#include <string>
#include <vector>

#include "catalog/metastore.h"
#include "stats/scan_stats.h"

namespace statstore::catalog {

// The newest statistics of the partitions that `keep` accepts, or of the table, in whichever form
// they were stored. It does not depend on the bridge being on.
ScanStats ReadScanStats(Metastore& metastore, const TableName& table,
                        const std::vector<std::string>& columns, const PartitionPredicate& keep);

}  // namespace statstore::catalog

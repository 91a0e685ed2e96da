#pragma once

#include <string>
#include <vector>

#include "analysis_types.h"
#include "catalog/metastore.h"
#include "stats/scan_stats.h"

namespace statstore::catalog {

// The newest statistics of the partitions that `keep` accepts, or of the table, in whichever form
// they were stored. It does not depend on the bridge being on.
ScanStats ReadScanStats(Metastore& metastore, const TableName& table,
                        const std::vector<std::string>& columns, const PartitionPredicate& keep);

// The same for the partitions that match `terms`, with a synopsis of those alone.
ScanStats DescribeScan(Metastore& metastore, const TableName& table,
                       const std::vector<std::string>& columns,
                       const std::vector<wire::PartitionTerm>& terms);

}  // namespace statstore::catalog

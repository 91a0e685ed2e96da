#pragma once

#include <string>

#include "catalog/blocks/partition_totals.h"

namespace statstore::catalog {

// Why an engine might read rows from outside the partitions that a query selects among `all`, so
// that their analyses do not settle it. Empty if none would.
std::string DoubtOfPruning(const wire::Table& table, const PartitionTotals& all, bool selects_none);

}  // namespace statstore::catalog

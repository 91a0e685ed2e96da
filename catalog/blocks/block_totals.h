#pragma once

#include <functional>
#include <memory>

#include "catalog/blocks/block_tree.h"
#include "catalog/blocks/partition_totals.h"
#include "catalog/core/metastore.h"

namespace statstore::catalog {

using TotalsSink = std::function<void(const BlockNode&, const PartitionTotals&)>;

// The totals of the partitions under `root`. It goes through the server's cache, so `table` must be
// a committed version, and the one that `db` sees. A sink gets every block that is not stored.
std::shared_ptr<const PartitionTotals> ReadTotals(Metastore& metastore, storage::Connection& db,
                                                  const storage::TableRecord& table,
                                                  const BlockNode& root,
                                                  const TotalsSink& sink = nullptr);

}  // namespace statstore::catalog

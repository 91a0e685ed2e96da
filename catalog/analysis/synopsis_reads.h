// The synopses of partitions whose analyses are current. Others' are never read.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "stats/scan_stats.h"
#include "stats/synopsis.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// Those of `partitions` that `analyze` has read and nobody has written to since.
std::vector<storage::PartitionSummary> CurrentPartitions(
    storage::Connection& db, const storage::TableRecord& table,
    std::vector<storage::PartitionSummary> partitions);

// Visits each one's synopsis, with the partition keys as further columns. Returns false if some
// synopsis cannot be read.
bool VisitSynopses(storage::Connection& db, const storage::TableRecord& table,
                   const std::vector<storage::PartitionSummary>& current,
                   const std::function<void(Synopsis&)>& visit);

// Null unless they hold a good part of the partitions.
std::shared_ptr<const MergedSynopsis> MergeSynopses(
    storage::Connection& db, const storage::TableRecord& table,
    const std::vector<storage::PartitionSummary>& current, size_t partitions);

}  // namespace statstore::catalog

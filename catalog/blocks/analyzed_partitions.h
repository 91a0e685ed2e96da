// The analyses and synopses of single partitions.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "catalog/blocks/partition_totals.h"
#include "stats/synopsis.h"
#include "storage/analysis_rows.h"

namespace statstore::catalog {

struct AnalyzedPartitions {
  std::vector<storage::PartitionSummary> partitions;
  AnalysisTotals totals;
};

// Those that `analyze` has read at `oldest_version` or later, and that nobody has written to since.
AnalyzedPartitions KeepAnalyzed(std::span<const storage::PartitionSummary> partitions,
                                const storage::AnalysisStandings& standings,
                                int64_t oldest_version = 0);

// Visits each one's synopsis, with the partition keys as further columns. Returns false if some
// synopsis cannot be read.
bool VisitSynopses(storage::Connection& db, const storage::TableRecord& table,
                   const std::vector<storage::PartitionSummary>& analyzed,
                   const std::function<void(Synopsis&)>& visit);

}  // namespace statstore::catalog

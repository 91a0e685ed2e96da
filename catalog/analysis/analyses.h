// When the result of an `analyze` run still holds, and what the next run needs to know.
#pragma once

#include <string>
#include <vector>

#include "analysis_types.h"
#include "catalog/core/metastore.h"
#include "storage/analysis_rows.h"
#include "storage/partition_rows.h"

namespace statstore::catalog {

// The column groups that `analyze` was given, as "a,b;c,d".
inline constexpr const char* kGroupsParameter = "statstore.groups";

// Whether nothing that can mean new data was written after the table had `version`.
bool IsUntouchedSince(const storage::TableRecord& table, const storage::PartitionSummary& partition,
                      int64_t version);

// The partitions' analyses that are current, or that would be again if the files proved the same.
storage::Analyses FindIntactAnalyses(storage::Connection& db, const storage::TableRecord& table,
                                     const std::vector<storage::PartitionSummary>& partitions);

// The sorted names of the partitions that match. Values are compared by the key's type. Throws
// kInvalidInput for a wrong key, and kNotFound if there are values and nothing matches.
std::vector<std::string> NamesMatching(storage::Connection& db, const storage::TableRecord& table,
                                       const std::vector<wire::PartitionTerm>& terms);

wire::AnalysisPlan PlanAnalysis(Metastore& metastore, const TableName& name,
                                const wire::AnalysisPlanRequest& request);

wire::TableTotals GetTableTotals(Metastore& metastore, const TableName& name);

}  // namespace statstore::catalog

#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis_types.h"
#include "catalog/core/table_transaction.h"

namespace statstore::catalog {

// Gives the next results to store, or none at the end. Each target comes once.
using ResultBatches = std::function<std::span<const wire::AnalysisResult>()>;

// Stores results and flags them accurate, unless their files or metadata have changed since the
// plan was made. Returns the sorted names of the targets that could not be flagged. Throws
// kNotFound if the table is no longer the plan's, and kInvalidInput for a malformed result.
std::vector<std::string> StoreResults(TableTransaction& change,
                                      const storage::TableVersion& planned,
                                      const std::vector<std::vector<std::string>>& groups,
                                      const ResultBatches& next);

// Throws kInvalidInput for a negative figure or an oversized synopsis.
void CheckSizes(const wire::AnalysisResult& result);

wire::PublishResponse PublishAnalysis(Metastore& metastore, const TableName& name,
                                      const wire::PublishRequest& request);

}  // namespace statstore::catalog

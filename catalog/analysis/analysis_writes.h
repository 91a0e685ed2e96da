#pragma once

#include <string>
#include <vector>

#include "analysis_types.h"
#include "catalog/core/metastore.h"
#include "storage/table_rows.h"

namespace statstore::catalog {

// Stores results in the caller's transaction and flags them accurate, unless their files or
// metadata have changed since the plan was made.
class ResultStore {
 public:
  // Locks the table. Throws kNotFound if it is no longer the plan's.
  ResultStore(const Metastore& metastore, storage::Connection& db, const TableName& name,
              const storage::TableVersion& planned);

  // Each target comes once. Throws kInvalidInput for a malformed result.
  void Add(const std::vector<wire::AnalysisResult>& results);
  // Returns the sorted names of the targets that could not be marked accurate.
  std::vector<std::string> Finish(const std::vector<std::vector<std::string>>& groups) &&;

 private:
  const Metastore& metastore_;
  storage::Connection& db_;
  storage::TableRecord table_;
  const int64_t planned_version_;
  std::vector<std::string> inaccurate_;
};

// Throws kInvalidInput for a negative figure or an oversized synopsis.
void CheckSizes(const wire::AnalysisResult& result);

wire::PublishResponse PublishAnalysis(Metastore& metastore, const TableName& name,
                                      const wire::PublishRequest& request);

}  // namespace statstore::catalog

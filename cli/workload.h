// Learns from a file of queries which columns are joined together.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyze/analyzer.h"
#include "cli/commands.h"
#include "estimator/plan/stats_source.h"

namespace statstore::cli {

// The server's tables and views, without statistics.
class CatalogSchemas final : public estimator::SchemaSource {
 public:
  explicit CatalogSchemas(const Invocation& invocation) : invocation_(invocation) {}

  std::optional<estimator::TableSchema> FindTable(const std::string& database,
                                                  const std::string& name) override;

 private:
  const Invocation& invocation_;
  std::map<std::pair<std::string, std::string>, std::optional<estimator::TableSchema>> known_;
};

// Adds to `tables` the groups that the queries join on. A query that cannot be
// understood is passed over with a note, unless all are.
void AddWorkloadGroups(const Invocation& invocation, const std::string& path,
                       std::vector<analyze::TableRequest>& tables);

}  // namespace statstore::cli

#pragma once

#include <string>
#include <vector>

#include "estimator/plan/plan.h"
#include "estimator/plan/stats_source.h"

namespace statstore::estimator {

struct TableGroup {
  std::string database;
  std::string table;
  std::vector<std::string> columns;
};

// The lists of two columns or more on which the query joins a table to another. Both tables get
// theirs in matching order, whichever way the query is written. Throws as Bind does.
std::vector<TableGroup> FindColumnGroups(const Plan& plan, SchemaSource& source,
                                         const std::string& default_database);

}  // namespace statstore::estimator

#pragma once

#include <string>

#include "estimator/plan/plan.h"
#include "estimator/plan/stats_source.h"

namespace statstore::estimator {

// Of a view's two texts in the catalog, the one for TableSchema::view_sql.
std::string ChooseViewText(const std::string& original, const std::string& expanded);

struct ViewDefinition {
  // Throws as ParseQuery does.
  static ViewDefinition Of(const TableSchema& view);

  PlanPtr query;
  // For tables that are named without one.
  std::string database;
  std::vector<std::string> columns;
};

}  // namespace statstore::estimator

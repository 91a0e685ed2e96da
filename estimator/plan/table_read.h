// SELECT a, b FROM t [WHERE ...], as a way to name some columns and partitions of a table.
#pragma once

#include <string>
#include <vector>

#include "estimator/plan/bound_plan.h"

namespace statstore::estimator {

class TableRead {
 public:
  // Throws kUnsupported for a query of another form.
  TableRead(const Plan& plan, SchemaSource& source, const std::string& default_database);

  const TableSchema& table() const { return *scan_->table; }
  // Those of the outputs that are the table's own.
  std::vector<std::string> Columns() const;
  // Keeps every partition that could hold a matching row. Empty if it would keep all.
  PartitionPredicate Filter() const;

 private:
  BoundQuery query_;
  const BoundPlan* scan_ = nullptr;
  std::vector<Expr> conditions_;
};

}  // namespace statstore::estimator

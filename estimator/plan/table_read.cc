#include "estimator/plan/table_read.h"

#include "common/error.h"
#include "estimator/plan/bind.h"
#include "estimator/plan/partition_pruning.h"
#include "estimator/plan/pushdown.h"

namespace statstore::estimator {

TableRead::TableRead(const Plan& plan, SchemaSource& source, const std::string& default_database)
    : query_(Bind(plan, default_database, source)) {
  using Op = BoundPlan::Op;
  query_.root = PushDownFilters(std::move(query_.root));
  scan_ = &query_.root;
  while (scan_->op == Op::kProject) scan_ = scan_->inputs.data();
  if (scan_->op == Op::kFilter) {
    conditions_ = scan_->conditions;
    scan_ = scan_->inputs.data();
  }
  if (scan_->op != Op::kScan) {
    throw Error(ErrorCode::kUnsupported,
                "the query must only choose columns and partitions of one table");
  }
}

std::vector<std::string> TableRead::Columns() const {
  std::vector<std::string> names;
  for (const OutputColumn& output : query_.outputs) {
    const size_t place = output.id - scan_->first_column;
    if (place < table().columns.size()) names.push_back(table().columns[place].name);
  }
  return names;
}

PartitionPredicate TableRead::Filter() const { return PlanPruning(*scan_, conditions_).keep; }

}  // namespace statstore::estimator

#include "estimator/plan/typing.h"

#include <set>

#include "estimator/expr/types.h"

namespace statstore::estimator {
namespace {

class Typer {
 public:
  explicit Typer(std::vector<SureType>& types) : types_(types) {}

  void Visit(BoundPlan& plan) {
    for (BoundPlan& input : plan.inputs) Visit(input);
    if (plan.op == BoundPlan::Op::kScan) {
      for (ColumnId id = plan.first_column; const auto& column : plan.table->columns) {
        types_[id++] = column.SureType();
      }
    }
    for (const auto* list : {&plan.groups, &plan.computed}) {
      for (const auto& [id, expr] : *list) {
        types_[id] = TypeOf(expr, [&](ColumnId read) { return types_[read]; });
        if (expr.is_literal() && expr.value.is_null()) nulls_.insert(id);
      }
    }
    if (plan.op == BoundPlan::Op::kUnion) VisitUnion(plan);
  }

 private:
  void VisitUnion(BoundPlan& plan) {
    for (size_t i = 0; i < plan.outputs.size(); ++i) {
      SureType& common = types_[plan.outputs[i]];
      bool is_first = true;
      for (const std::vector<ColumnId>& input : plan.input_columns) {
        if (nulls_.contains(input[i])) continue;
        const SureType& own = types_[input[i]];
        common = std::exchange(is_first, false) ? own : CommonType(common, own);
      }
      if (!common) plan.converted.push_back(plan.outputs[i]);
    }
  }

  std::vector<SureType>& types_;
  // The columns that are the literal NULL, which takes any type.
  std::set<ColumnId> nulls_;
};

}  // namespace

void InferTypes(BoundQuery& query) {
  query.types.resize(query.column_count);
  Typer(query.types).Visit(query.root);
}

}  // namespace statstore::estimator

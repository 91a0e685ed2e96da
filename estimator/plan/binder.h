// The state behind Bind. bind.cc handles relations, and bind_select.cc expressions and select
// lists.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "estimator/plan/bound_plan.h"
#include "estimator/plan/scope.h"

namespace statstore::estimator {

// For one query; it cannot be used again once it has thrown.
class Binder {
 public:
  Binder(std::string default_database, SchemaSource& source, std::set<std::string> join_inputs = {})
      : database_(std::move(default_database)),
        source_(source),
        join_inputs_(std::move(join_inputs)) {}

  BoundQuery BindQuery(const Plan& plan) &&;

 private:
  struct Bound {
    BoundPlan plan;
    Scope scope;
  };

  // `outer` holds the names of the queries around a subquery, or is null.
  Bound BindPlan(const Plan& plan, const Scope* outer);
  Bound BindOperator(const Plan::Scan& scan, const Scope* outer);
  Bound BindOperator(const Plan::Values& values, const Scope* outer);
  Bound BindOperator(const Plan::Filter& filter, const Scope* outer);
  Bound BindOperator(const Plan::Select& select, const Scope* outer);
  Bound BindOperator(const Plan::Join& join, const Scope* outer);
  Bound BindOperator(const Plan::Union& all, const Scope* outer);
  Bound BindOperator(const Plan::Limit& limit, const Scope* outer);
  Bound BindOperator(const Plan::Alias& alias, const Scope* outer);

  const TableSchema& FindTable(const Plan::Scan& scan);
  Bound BindView(const TableSchema& view);
  void MergeColumns(const std::vector<std::string>& names, const Scope& left, const Scope& right,
                    Bound& joined);
  void CompareRows(const Scope& left, const Scope& right, BoundPlan& join);
  void WarnOfQuotedNames(const Plan& plan);
  void RemoveDuplicates(Bound& bound);
  // For a struct that is grouped by. It keeps its id above the aggregate, and its leaves do not.
  void HideLeaves(ColumnId id);

  Expr BindExpression(const Expr& expr, const Scope& scope);
  // `test` is a bound IN or EXISTS, and `subquery` its plan. Returns false, leaving `input` as it
  // was, when the subquery is correlated in a way that a join cannot express.
  bool JoinSubquery(const Expr& test, const Plan& subquery, JoinType type, Bound& input);
  void BindGroups(const Plan::Select& select, const Scope& scope, const std::vector<Expr>& items,
                  const Scope& names, BoundPlan& aggregate);
  // Makes a column of each window function in `expr`.
  void ExtractWindows(Expr& expr, std::vector<ComputedColumn>& computed);
  // Adds the operators that compute the columns.
  BoundPlan Project(BoundPlan input, std::vector<ComputedColumn> computed);
  // Rewrites `expr` to read the groups and aggregates of `aggregate`, adding to the latter.
  // Columns from `first_output` up are already above the aggregate.
  void ReadFromAggregate(Expr& expr, BoundPlan& aggregate, ColumnId first_output);

  ColumnId NewColumn();
  void Spend(size_t columns_and_terms);
  void CountOperator();
  void Descend();

  std::string database_;
  SchemaSource& source_;
  std::set<std::string> join_inputs_;
  BoundQuery query_;
  // The columns that INTERSECT and EXCEPT compare.
  std::vector<std::pair<ColumnId, ColumnId>> compared_;
  // The tables' columns that are maps.
  std::set<ColumnId> maps_;
  // By a struct's id and the path below it.
  std::map<std::pair<ColumnId, std::string>, ColumnId> leaves_;
  size_t operators_ = 0;
  size_t spent_ = 0;
  size_t depth_ = 0;
  size_t view_depth_ = 0;
};

}  // namespace statstore::estimator

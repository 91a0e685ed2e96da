// A query whose names are resolved and whose views and CTEs are expanded.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "estimator/plan/plan.h"
#include "estimator/plan/stats_source.h"

namespace statstore::estimator {

struct ComputedColumn {
  ColumnId id = 0;
  Expr expr;

  // Whether it is a column of the input under its own id.
  bool is_passed_on() const { return expr.is_column() && expr.column == id; }
};

// Choosing and renaming columns leaves no operator: a column stays available, under the same id,
// until an aggregate or a union replaces it.
struct BoundPlan {
  enum class Op { kScan, kValues, kFilter, kProject, kJoin, kAggregate, kUnion, kLimit };

  Op op = Op::kValues;
  std::vector<BoundPlan> inputs;
  // Ids are given out from left to right, so until joins are reordered this is the lowest id in
  // the subtree. A scan's columns follow it in the table's order.
  ColumnId first_column = 0;

  // Scan.
  const TableSchema* table = nullptr;
  std::string alias;
  // Filter and join: the conjuncts.
  std::vector<Expr> conditions;
  JoinType join_type = JoinType::kInner;
  // An anti join from an uncorrelated NOT IN of one column, which a NULL on the right empties.
  bool is_not_in = false;
  // Project: the new columns. Aggregate: the aggregates.
  std::vector<ComputedColumn> computed;
  // Aggregate. A plain column keeps its id.
  std::vector<ComputedColumn> groups;
  // Union and values: the new columns. Union: each input's columns, in the same order.
  std::vector<ColumnId> outputs;
  std::vector<std::vector<ColumnId>> input_columns;
  // Limit, and the rows of values.
  std::optional<int64_t> count;
  int64_t offset = 0;
  // Union: the outputs, ascending, whose values an engine may convert to another type.
  std::vector<ColumnId> converted;
  // Aggregate: the ids of each grouping set, ascending, if it has any. No group then keeps its id.
  std::vector<std::vector<ColumnId>> grouping_sets;
  // Values: the call that makes them. `count` is then an estimate, if there is one.
  std::optional<Expr> generator;
  // Join: as in Plan::Join.
  bool compares_rows = false;
  bool counts_repeats = false;
  // Scan: the name of the outermost subquery or CTE that only filters and computes on it.
  std::string outer_alias;
  // Project: set if it computes nothing, and only keeps the joins beneath apart from those above.
  std::string join_input;

  static BoundPlan Over(Op op, BoundPlan input) {
    BoundPlan plan{.op = op, .first_column = input.first_column};
    plan.inputs.push_back(std::move(input));
    return plan;
  }

  static BoundPlan Join(JoinType type, BoundPlan left, BoundPlan right, std::vector<Expr> on) {
    BoundPlan plan = Over(Op::kJoin, std::move(left));
    plan.inputs.push_back(std::move(right));
    plan.join_type = type;
    plan.conditions = std::move(on);
    return plan;
  }

  // Adds no operator when there are no conditions.
  static BoundPlan Filter(BoundPlan input, std::vector<Expr> conditions) {
    if (conditions.empty()) return input;
    BoundPlan plan = Over(Op::kFilter, std::move(input));
    plan.conditions = std::move(conditions);
    return plan;
  }

  bool IsInnerJoin() const { return op == Op::kJoin && join_type == JoinType::kInner; }

  // Whether this operator computes a window function, which sees every row below it.
  bool HasWindow() const {
    for (const ComputedColumn& column : computed) {
      if (AnyPart(column.expr, [](const Expr& part) { return part.op == ExprOp::kWindow; })) {
        return true;
      }
    }
    return false;
  }

  // Calls `visit` with each column that an operator of this subtree reads.
  template <typename Visit>
  void ForEachColumnRead(const Visit& visit) const {
    const auto read = [&](const Expr& part) {
      if (part.is_column()) visit(part.column);
      return false;
    };
    for (const Expr& condition : conditions) AnyPart(condition, read);
    for (const ComputedColumn& column : computed) AnyPart(column.expr, read);
    for (const ComputedColumn& column : groups) AnyPart(column.expr, read);
    if (generator) AnyPart(*generator, read);
    for (const auto& columns : input_columns) {
      for (const ColumnId column : columns) visit(column);
    }
    for (const BoundPlan& input : inputs) input.ForEachColumnRead(visit);
  }
};

struct OutputColumn {
  // Qualified when the bare name would fit two columns.
  std::string name;
  ColumnId id = 0;
};

struct BoundQuery {
  BoundPlan root;
  std::vector<OutputColumn> outputs;
  size_t column_count = 0;
  // What the scans point to, by database and name.
  std::map<std::pair<std::string, std::string>, TableSchema> tables;
  // By id: the column's type, if that is sure.
  std::vector<std::optional<ColumnType>> types;
  // Why an engine may read the query differently, so that nothing is promised. Empty if none does.
  std::string doubt;
  // What its author may not have meant.
  std::vector<std::string> warnings;
};

}  // namespace statstore::estimator

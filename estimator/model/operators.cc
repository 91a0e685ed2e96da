#include "estimator/model/operators.h"

#include <fmt/format.h>

#include <algorithm>

#include "estimator/guarantees/keys.h"
#include "estimator/guarantees/upper_bound.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

std::string JoinLabel(const BoundPlan& join) {
  static constexpr std::array kNames = {"Inner", "Left", "Right", "Full", "Semi", "Anti"};
  const char* name = kNames.at(static_cast<size_t>(join.join_type));
  if (join.conditions.empty()) return fmt::format("{} join", join.IsInnerJoin() ? "Cross" : name);
  return fmt::format("{} join on {}", name, FormatExpressions(join.conditions, " AND "));
}

std::string ListLabel(const std::vector<ComputedColumn>& list) {
  constexpr size_t kMostShown = 8;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(list.size(), kMostShown); ++i) {
    shown.push_back(FormatExpression(list[i].expr));
  }
  return fmt::format("{}{}", fmt::join(shown, ", "), list.size() > kMostShown ? ", ..." : "");
}

}  // namespace

Relation Operators::Values(const BoundPlan& plan, EstimateNode& node) {
  node.operation = "Values";
  node.reasoning.rule = "the rows written in the query";
  const auto rows = static_cast<double>(*plan.count);
  Relation relation{.rows = rows, .columns = plan.outputs, .upper_bound = rows};
  for (const ColumnId id : plan.outputs) {
    columns_[id] = {.name = "a column of VALUES",
                    .distinct = DistinctCounts::Of(rows),
                    .distinct_is_guess = rows > 1};
  }
  if (rows == 1) relation.keys.push_back({{}, Evidence::kProved, "a single row"});
  return relation;
}

Relation Operators::Filter(const std::vector<Expr>& conjuncts, Relation relation,
                           EstimateNode& node) {
  node.operation = "Filter " + FormatExpressions(conjuncts, " AND ");
  model_.Filter(conjuncts, relation, node.reasoning);
  BoundFixedColumns(conjuncts, relation);
  return relation;
}

void Operators::Compute(const ComputedColumn& computed, double rows) {
  model_.Compute(columns_[computed.id] = columns_.Describe(computed.expr), rows);
}

Relation Operators::Project(const BoundPlan& plan, Relation relation, EstimateNode& node) {
  node.operation = "Project " + ListLabel(plan.computed);
  node.reasoning.rule = "the input's rows";
  for (const ComputedColumn& column : plan.computed) {
    Compute(column, relation.rows);
    relation.columns.push_back(column.id);
  }
  std::ranges::sort(relation.columns);
  model_.Define(plan.computed, relation);
  return relation;
}

Relation Operators::Join(const BoundPlan& plan, const JoinCondition& condition,
                         const BySide<Relation>& inputs, EstimateNode& node) {
  node.operation = JoinLabel(plan);
  const auto& [left, right] = inputs;
  const JoinType type = plan.join_type;
  Relation relation;
  BoundJoin(type, condition, inputs, columns_, relation);
  model_.Join(plan, condition, inputs, relation, node.reasoning);

  const BySide<std::vector<ColumnId>> on = {condition.PlainColumns(kLeftSide),
                                            condition.PlainColumns(kRightSide)};
  relation.keys = JoinKeys(type, left, on[kLeftSide], right, on[kRightSide],
                           std::min(relation.rows, kMaxRows), columns_);
  relation.columns = left.columns;
  if (!ReturnsLeftOnly(type)) {
    relation.columns.clear();
    std::ranges::merge(left.columns, right.columns, std::back_inserter(relation.columns));
  }

  if (type == JoinType::kInner || type == JoinType::kSemi) {
    for (size_t i = 0; i < on[kLeftSide].size(); ++i) {
      for (const size_t side : {kLeftSide, kRightSide}) columns_[on[side][i]].RuleOutNull();
      if (type == JoinType::kInner && model_.uses_guarantees()) {
        columns_.Equate(on[kLeftSide][i], on[kRightSide][i]);
      }
    }
  }
  if (!PadsLeft(type)) ShortenKeys(relation, left.fixed, columns_);
  if (!PadsRight(type)) ShortenKeys(relation, right.fixed, columns_);
  for (const ColumnId id : left.columns) columns_[id].nullable |= PadsLeft(type);
  for (const ColumnId id : right.columns) columns_[id].nullable |= PadsRight(type);
  return relation;
}

Relation Operators::Aggregate(const BoundPlan& plan, const Relation& input, EstimateNode& node) {
  Relation relation{.rows = 1, .upper_bound = 1};
  Key key{.evidence = Evidence::kProved, .reason = "an aggregate without GROUP BY returns one row"};
  node.operation = plan.groups.empty() ? "Aggregate" : "Group by " + ListLabel(plan.groups);
  node.reasoning.rule = key.reason;
  for (const ComputedColumn& group : plan.groups) {
    if (!group.expr.is_column()) Compute(group, input.rows);
    key.columns.push_back(group.id);
  }
  if (!plan.groups.empty()) {
    relation.rows = model_.Group(key.columns, input, node.reasoning);
    BoundGroups(key.columns, input, relation);
    key.reason = "the columns of a GROUP BY, DISTINCT or UNION";
    const auto& only = columns_[key.columns[0]].distinct;
    key.population = key.columns.size() == 1 && only ? only->domain : std::max(1.0, relation.rows);
  }
  relation.columns = key.columns;
  relation.keys = {key};
  for (const Key& earlier : input.keys) {
    if (!model_.uses_guarantees() || FindKeyWithin({earlier}, key.columns, columns_) == nullptr)
      continue;
    relation.keys.push_back(earlier);
  }
  ShortenKeys(relation, input.fixed, columns_);
  for (const ComputedColumn& aggregate : plan.computed) {
    Compute(aggregate, relation.rows);
    relation.columns.push_back(aggregate.id);
  }
  std::ranges::sort(relation.columns);
  return relation;
}

Relation Operators::Union(const BoundPlan& plan, const std::vector<Relation>& inputs,
                          EstimateNode& node) {
  node.operation = "Union all";
  node.reasoning.rule = "the sum of the inputs' rows";
  Relation relation{.columns = plan.outputs, .upper_bound = 0};
  for (const ColumnId id : plan.outputs) columns_[id].nullable = false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (size_t j = 0; j < plan.outputs.size(); ++j) {
      AppendToUnion(columns_[plan.outputs[j]], relation.rows, columns_[plan.input_columns[i][j]],
                    inputs[i].rows);
    }
    relation.rows += inputs[i].rows;
    const auto& bound = inputs[i].upper_bound;
    relation.upper_bound = relation.upper_bound && bound
                               ? std::optional(*relation.upper_bound + *bound)
                               : std::nullopt;
  }
  model_.Union(plan, inputs, relation);
  return relation;
}

Relation Operators::Limit(const BoundPlan& plan, Relation relation, EstimateNode& node) {
  node.operation = "Limit " + (plan.count ? std::to_string(*plan.count) : "all");
  if (plan.offset > 0) node.operation += fmt::format(" offset {}", plan.offset);
  const double count = plan.count ? static_cast<double>(*plan.count) : kMaxRows;
  model_.Limit(count, static_cast<double>(plan.offset), relation, node.reasoning);
  if (plan.count) relation.upper_bound = std::min(count, relation.upper_bound.value_or(count));
  if (count <= 1 && model_.uses_guarantees()) {
    relation.keys.push_back({{}, Evidence::kProved, "LIMIT allows one row at most"});
  }
  relation.chain.reset();
  relation.model_state.reset();
  return relation;
}

}  // namespace statstore::estimator

#include "estimator/model/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

bool MayMatchNulls(const BoundPlan& join, const ColumnTable& columns) {
  return std::ranges::any_of(join.conditions, [&](const Expr& condition) {
    return condition.op == ExprOp::kNullSafeEqual &&
           std::ranges::all_of(condition.args, [&](const Expr& side) {
             return columns.Describe(side).null_share > 0;
           });
  });
}

// INTERSECT and EXCEPT are estimated as semi and anti joins.
void AdjustSetOperation(const BoundPlan& join, const BySide<Relation>& inputs, Relation& relation,
                        Reasoning& why) {
  constexpr double kLeastVisibleShare = 0.05;
  const auto& [left, right] = inputs;
  if (join.counts_repeats) {
    relation.rows = join.join_type == JoinType::kSemi
                        ? std::min(relation.rows, right.rows)
                        : std::max(relation.rows, left.rows - right.rows);
    relation.model_state.reset();
    why.Guess("the repeats of each row are not counted");
  } else if (join.conditions.size() > 1 || relation.rows < kLeastVisibleShare * left.rows) {
    why.Guess("a sample hardly shows which rows both sides have");
  }
}

}  // namespace

Relation Operators::Values(const BoundPlan& plan, EstimateNode& node) {
  constexpr int64_t kAssumedElements = 3;
  node.operation = plan.generator ? "Generate " + FormatExpression(*plan.generator) : "Values";
  node.reasoning.rule =
      plan.generator ? "the rows that it makes of each" : "the rows written in the query";
  if (!plan.count)
    node.reasoning.Guess(fmt::format("no statistics of elements; assumed {}", kAssumedElements));
  const auto rows = static_cast<double>(plan.count.value_or(kAssumedElements));
  Relation relation{.rows = rows, .columns = plan.outputs};
  if (plan.generator) {
    for (const ColumnId id : plan.outputs)
      columns_[id] = {.name = "a column of " + plan.generator->name};
    return relation;
  }
  relation.upper_bound = rows;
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
  for (const Expr& conjunct : conjuncts) {
    if (AnyPart(conjunct, [](const Expr& part) { return part.op == ExprOp::kScalarSubquery; }))
      node.reasoning.Guess("a subquery's value is taken to be like any other");
  }
  return relation;
}

void Operators::Compute(const ComputedColumn& computed, double rows) {
  model_.Compute(columns_[computed.id] = columns_.Describe(computed.expr), rows);
}

double Operators::CountGroups(const std::vector<ColumnId>& groups, const Relation& input,
                              Reasoning& why) {
  if (groups.empty()) return 1;
  std::vector<ColumnEstimate> before(groups.size());
  std::ranges::transform(groups, before.begin(), [&](ColumnId id) { return columns_[id]; });
  const double count = model_.Group(groups, input, why);
  for (size_t i = 0; i < groups.size(); ++i) columns_[groups[i]] = std::move(before[i]);
  return count;
}

void Operators::Rank(const ComputedColumn& window, Relation& relation, Reasoning& why) {
  const Expr& call = window.expr;
  const bool numbers_rows = call.name == "row_number";
  if (!model_.uses_guarantees() ||
      (!numbers_rows && call.name != "rank" && call.name != "dense_rank"))
    return;
  const auto [partition_keys, order_keys] = call.window_keys.value();
  std::vector<ColumnId> partition;
  std::vector<ColumnId> with_order;
  bool has_ties = !numbers_rows;
  for (const Expr& key : std::span(call.args).last(partition_keys + order_keys)) {
    if (partition.size() < partition_keys && !key.is_column()) return;
    if (partition.size() < partition_keys) partition.push_back(key.column);
    has_ties &= key.is_column();
    with_order.push_back(key.column);
  }
  Reasoning counting;
  const double groups = CountGroups(partition, relation, counting);
  const double places = has_ties ? CountGroups(with_order, relation, counting) : relation.rows;
  if (counting.guess) why.Guess("assumed the number of the window's partitions");
  ColumnEstimate& column = columns_[window.id];
  column = {.name = column.name,
            .kind = ValueKind::kInteger,
            .distinct = DistinctCounts::Of(std::max(1.0, places / std::max(groups, 1.0))),
            .null_share = 0,
            .nullable = false,
            .first_share = std::min(1.0, groups / std::max(places, 1.0)),
            .is_row_number = numbers_rows};
  if (!numbers_rows) return;
  Relation partitions;
  BoundGroups(partition, relation, partitions);
  if (partitions.upper_bound) {
    relation.frequencies.push_back(
        {{window.id}, *partitions.upper_bound, HUGE_VAL, columns_.SureType(window.id)});
  }
  partition.push_back(window.id);
  relation.keys.push_back({partition, Evidence::kProved,
                           "row_number differs within each partition of its window",
                           std::max(1.0, relation.rows)});
}

Relation Operators::Project(const BoundPlan& plan, Relation relation, EstimateNode& node) {
  node.operation = "Project " + ListLabel(plan.computed);
  node.reasoning.rule = "the input's rows";
  for (const ComputedColumn& column : plan.computed) {
    Compute(column, relation.rows);
    if (column.expr.window_keys) Rank(column, relation, node.reasoning);
  }
  for (const ComputedColumn& column : plan.computed) relation.columns.push_back(column.id);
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
  const bool nulls_match = MayMatchNulls(plan, columns_);
  model_.Join(plan, condition, inputs, relation, node.reasoning);
  if (nulls_match) node.reasoning.Guess("NULLs that match each other are not counted");
  if (plan.compares_rows) AdjustSetOperation(plan, inputs, relation, node.reasoning);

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

Relation Operators::Aggregate(const BoundPlan& plan, Relation input, bool is_read,
                              EstimateNode& node) {
  for (const ComputedColumn& group : plan.groups) {
    if (!group.is_passed_on()) Compute(group, input.rows);
  }
  model_.Define(plan.groups, input);
  Relation relation =
      plan.grouping_sets.empty() ? Group(plan, input, node) : GroupBySets(plan, input, node);
  for (const ComputedColumn& aggregate : plan.computed) {
    Compute(aggregate, relation.rows);
    relation.columns.push_back(aggregate.id);
  }
  std::ranges::sort(relation.columns);
  if (is_read && plan.grouping_sets.empty()) model_.Summarize(plan, input, relation);
  return relation;
}

// A column is NULL in the rows of the sets that lack it.
Relation Operators::GroupBySets(const BoundPlan& plan, const Relation& input, EstimateNode& node) {
  node.operation =
      fmt::format("Group by {} sets of {}", plan.grouping_sets.size(), ListLabel(plan.groups));
  Relation relation{.upper_bound = 0};
  std::map<ColumnId, double> present;
  size_t full_sets = 0;
  for (const std::vector<ColumnId>& set : plan.grouping_sets) {
    const double rows = CountGroups(set, input, node.reasoning);
    relation.rows += rows;
    std::vector<ColumnId> sources;
    for (const ColumnId id : set) {
      present[id] += rows;
      const Expr& source = std::ranges::find(plan.groups, id, &ComputedColumn::id)->expr;
      sources.push_back(source.is_column() ? source.column : id);
    }
    Relation own{.upper_bound = 1};
    if (!set.empty()) BoundGroups(sources, input, own);
    relation.upper_bound = relation.upper_bound && own.upper_bound
                               ? std::optional(*relation.upper_bound + *own.upper_bound)
                               : std::nullopt;
    full_sets += set.size() == plan.groups.size() ? 1 : 0;
  }
  node.reasoning.rule = "the sum of each set's groups";
  for (const ComputedColumn& group : plan.groups) {
    ColumnEstimate& column = columns_[relation.columns.emplace_back(group.id)];
    column.null_share =
        1 - present[group.id] / std::max(relation.rows, 1.0) * column.NonNullShare();
    column.nullable = true;
    column.origin.reset();
  }
  // Spark takes a + b and b + a for one group, and may then repeat a set.
  const auto computed =
      std::ranges::count_if(plan.groups, [](auto& one) { return !one.expr.is_column(); });
  if (full_sets <= 1 && computed <= 1 && !plan.groups.empty()) {
    relation.keys = {{relation.columns, Evidence::kProved, "all the columns of grouping sets",
                      std::max(1.0, relation.rows)}};
  }
  return relation;
}

Relation Operators::Group(const BoundPlan& plan, const Relation& input, EstimateNode& node) {
  Relation relation{.rows = 1, .upper_bound = 1};
  Key key{.evidence = Evidence::kProved, .reason = "an aggregate without GROUP BY returns one row"};
  node.operation = plan.groups.empty() ? "Aggregate" : "Group by " + ListLabel(plan.groups);
  node.reasoning.rule = key.reason;
  for (const ComputedColumn& group : plan.groups) key.columns.push_back(group.id);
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

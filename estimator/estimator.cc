#include "estimator/estimator.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "common/error.h"
#include "estimator/bind.h"
#include "estimator/grouping.h"
#include "estimator/hive_model.h"
#include "estimator/join_rows.h"
#include "estimator/keys.h"
#include "estimator/partition_pruning.h"
#include "estimator/pushdown.h"
#include "estimator/query_limits.h"
#include "estimator/scan.h"
#include "estimator/selectivity.h"

namespace statstore::estimator {
namespace {

enum class Question { kRows, kKeys };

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

std::optional<double> JoinUpperBound(JoinType type, std::optional<double> left,
                                     std::optional<double> right) {
  if (ReturnsLeftOnly(type)) return left;
  if (!left || !right) return std::nullopt;
  const double bound =
      std::max(*left * *right, (PadsRight(type) ? *left : 0) + (PadsLeft(type) ? *right : 0));
  return bound < 0x1p53 ? std::optional(bound) : std::nullopt;  // Larger products may round down.
}

// Estimates a plan from its scans upwards.
class PlanWalker {
 public:
  PlanWalker(const Plan& plan, StatsSource& source, const Options& options, Question question)
      : source_(source),
        model_(options.model),
        question_(question),
        query_(Bind(plan, options.database, source)),
        columns_(query_.column_count),
        needed_(query_.column_count) {
    query_.root = PushDownFilters(std::move(query_.root));
    query_.root.ForEachColumnRead([&](ColumnId id) { needed_[id] = true; });
    if (question == Question::kKeys) {
      for (const OutputColumn& output : query_.outputs) needed_[output.id] = true;
    }
  }

  Estimate Rows() && {
    Estimate estimate;
    estimate.upper_bound = Walk(query_.root, estimate.root).upper_bound;
    return estimate;
  }

  UniqueKeys Keys() && {
    EstimateNode unused;
    UniqueKeys result{OutputKeys(Walk(query_.root, unused).keys, query_.outputs, columns_)};
    if (result.keys.empty() && !missing_row_count_.empty()) {
      throw Error(ErrorCode::kNotFound, "{}", missing_row_count_);
    }
    std::set<std::string> seen;
    std::ranges::copy_if(notes_, std::back_inserter(result.notes),
                         [&](const std::string& note) { return seen.insert(note).second; });
    return result;
  }

 private:
  using Op = BoundPlan::Op;

  bool is_hive() const { return model_ == Model::kHive; }

  Relation Walk(const BoundPlan& plan, EstimateNode& node) {
    if (plan.op == Op::kScan) return Scan(plan, {}, node);
    if (plan.op == Op::kFilter && plan.inputs[0].op == Op::kScan) return PrunedScan(plan, node);
    std::vector<Relation> inputs(plan.inputs.size());
    node.children.resize(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = Walk(plan.inputs[i], node.children[i]);
    Relation relation = Apply(plan, std::move(inputs), node);
    NormalizeKeys(relation.keys, columns_);
    node.rows = relation.rows =
        std::min(relation.rows, is_hive() ? kMaxRows : relation.upper_bound.value_or(kMaxRows));
    return relation;
  }

  // Not inlined, so that its large frame is not part of every level of the recursion.
  [[gnu::noinline]] Relation Apply(const BoundPlan& plan, std::vector<Relation> inputs,
                                   EstimateNode& node) {
    switch (plan.op) {
      case Op::kFilter:
        return Filter(plan.conditions, std::move(inputs[0]), node);
      case Op::kProject:
        return Project(plan, std::move(inputs[0]), node);
      case Op::kJoin:
        return Join(plan, {std::move(inputs[0]), std::move(inputs[1])}, node);
      case Op::kAggregate:
        return Aggregate(plan, inputs[0], node);
      case Op::kUnion:
        return Union(plan, inputs, node);
      case Op::kLimit:
        return Limit(plan, std::move(inputs[0]), node);
      default:
        return Values(plan, node);
    }
  }

  Relation PrunedScan(const BoundPlan& filter, EstimateNode& node) {
    const BoundPlan& scan = filter.inputs[0];
    const Pruning pruning = PlanPruning(scan, filter.conditions);
    if (pruning.remaining.empty()) return Scan(scan, pruning, node);
    Relation relation =
        Filter(pruning.remaining, Scan(scan, pruning, node.children.emplace_back()), node);
    NormalizeKeys(relation.keys, columns_);
    node.rows = relation.rows;
    return relation;
  }

  Relation Scan(const BoundPlan& scan, const Pruning& pruning, EstimateNode& node) {
    const TableSchema& table = *scan.table;
    std::vector<size_t> positions;
    std::vector<std::string> names;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (!needed_[scan.first_column + i]) continue;
      positions.push_back(i);
      names.push_back(table.columns[i].name);
    }
    const ScanStats& stats = scans_.emplace_back(source_.ReadStats(table, names, pruning.keep));
    if (!stats.rows) {
      missing_row_count_ = fmt::format(
          "Table {0}.{1} has no row count in its statistics. Collect them with ANALYZE TABLE "
          "{0}.{1} COMPUTE STATISTICS FOR ALL COLUMNS",
          table.database, table.name);
      if (question_ == Question::kRows) throw Error(ErrorCode::kNotFound, "{}", missing_row_count_);
      notes_.push_back(missing_row_count_);
    }
    Relation relation = ScanRelation(scan, positions, stats, model_, columns_, notes_);
    if (!is_hive()) ShortenKeys(relation, FixedColumns(pruning.used, columns_), columns_);
    NormalizeKeys(relation.keys, columns_);

    node.operation = fmt::format("Scan {}.{}", table.database, table.name);
    if (!scan.alias.empty() && scan.alias != table.name) node.operation += " as " + scan.alias;
    node.rows = relation.rows;
    Reasoning& why = node.reasoning;
    why.rule =
        pruning.keep ? "the row count of the partitions that remain" : "the stored row count";
    why.Cite(fmt::format("{} rows ({})", FormatFigure(relation.rows), stats.rows_source));
    if (table.partition_key_count > 0) {
      why.Cite(
          fmt::format("{} of {} partitions{}", stats.partitions_read, stats.partitions_total,
                      pruning.keep ? ", where " + FormatExpressions(pruning.used, " AND ") : ""));
    }
    if (!stats.rows_complete) why.Guess("not every partition has a row count of its own");
    return relation;
  }

  Relation Values(const BoundPlan& plan, EstimateNode& node) {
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

  Relation Filter(const std::vector<Expr>& conjuncts, Relation relation, EstimateNode& node) {
    node.operation = "Filter " + FormatExpressions(conjuncts, " AND ");
    (is_hive() ? ApplyHiveFilter : ApplyFilter)(conjuncts, relation, columns_, node.reasoning);
    return relation;
  }

  void Compute(const ComputedColumn& computed, double rows) {
    ColumnEstimate& column = columns_[computed.id] = columns_.Describe(computed.expr);
    if (!is_hive()) Thin(column, rows, rows);
  }

  Relation Project(const BoundPlan& plan, Relation relation, EstimateNode& node) {
    node.operation = "Project " + ListLabel(plan.computed);
    node.reasoning.rule = "the input's rows";
    for (const ComputedColumn& column : plan.computed) {
      Compute(column, relation.rows);
      relation.columns.push_back(column.id);
    }
    std::ranges::sort(relation.columns);
    return relation;
  }

  Relation Join(const BoundPlan& plan, const BySide<Relation>& inputs, EstimateNode& node) {
    node.operation = JoinLabel(plan);
    const auto& [left, right] = inputs;
    const JoinType type = plan.join_type;
    const JoinCondition condition = JoinCondition::Sort(plan.conditions, left, columns_);
    Relation relation{.upper_bound = JoinUpperBound(type, left.upper_bound, right.upper_bound)};
    relation.rows =
        (is_hive() ? ApplyHiveJoin : ApplyJoin)(plan, condition, inputs, columns_, node.reasoning);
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
        columns_[on[kLeftSide][i]].nullable = columns_[on[kRightSide][i]].nullable = false;
        if (type == JoinType::kInner && !is_hive()) {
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

  Relation Aggregate(const BoundPlan& plan, const Relation& input, EstimateNode& node) {
    Relation relation{.rows = 1, .upper_bound = 1};
    Key key{.evidence = Evidence::kProved,
            .reason = "an aggregate without GROUP BY returns one row"};
    node.operation = plan.groups.empty() ? "Aggregate" : "Group by " + ListLabel(plan.groups);
    node.reasoning.rule = key.reason;
    for (const ComputedColumn& group : plan.groups) {
      if (!group.expr.is_column()) Compute(group, input.rows);
      key.columns.push_back(group.id);
    }
    if (!plan.groups.empty()) {
      relation.rows = (is_hive() ? ApplyHiveGrouping : ApplyGrouping)(key.columns, input, columns_,
                                                                      node.reasoning);
      relation.upper_bound = input.upper_bound;
      key.reason = "the columns of a GROUP BY, DISTINCT or UNION";
      const auto& only = columns_[key.columns[0]].distinct;
      key.population =
          key.columns.size() == 1 && only ? only->domain : std::max(1.0, relation.rows);
    }
    relation.columns = key.columns;
    relation.keys = {key};
    for (const Key& earlier : input.keys) {
      if (is_hive() || FindKeyWithin({earlier}, key.columns, columns_) == nullptr) continue;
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

  Relation Union(const BoundPlan& plan, const std::vector<Relation>& inputs, EstimateNode& node) {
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
    return relation;
  }

  Relation Limit(const BoundPlan& plan, Relation relation, EstimateNode& node) {
    node.operation = "Limit " + (plan.count ? std::to_string(*plan.count) : "all");
    if (plan.offset > 0) node.operation += fmt::format(" offset {}", plan.offset);
    const double count = plan.count ? static_cast<double>(*plan.count) : kMaxRows;
    const auto offset = static_cast<double>(plan.offset);
    const double input_rows = relation.rows;
    if (is_hive()) {
      node.reasoning.rule = "Hive: min(input rows, offset + limit)";
      relation.rows = std::min(input_rows, offset + count);
    } else {
      node.reasoning.rule = "min(input rows - offset, limit)";
      relation.rows = std::clamp(input_rows - offset, 0.0, count);
      for (const ColumnId id : relation.columns) Thin(columns_[id], input_rows, relation.rows);
    }
    if (plan.count) relation.upper_bound = std::min(count, relation.upper_bound.value_or(count));
    if (count <= 1 && !is_hive()) {
      relation.keys.push_back({{}, Evidence::kProved, "LIMIT allows one row at most"});
    }
    relation.chain.reset();
    return relation;
  }

  StatsSource& source_;
  Model model_;
  Question question_;
  BoundQuery query_;
  ColumnTable columns_;
  // By id, whether a column's statistics are worth reading.
  std::vector<bool> needed_;
  // Column estimates point into these.
  std::deque<ScanStats> scans_;
  std::vector<std::string> notes_;
  std::string missing_row_count_;
};

}  // namespace

Estimate EstimateRows(const Plan& plan, StatsSource& source, const Options& options) {
  return PlanWalker(plan, source, options, Question::kRows).Rows();
}

UniqueKeys FindUniqueKeys(const Plan& plan, StatsSource& source, const Options& options) {
  return PlanWalker(plan, source, options, Question::kKeys).Keys();
}

}  // namespace statstore::estimator

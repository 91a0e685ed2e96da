#include "estimator/estimator.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/error.h"
#include "estimator/plan/bind.h"
#include "estimator/advice/join_advice.h"
#include "estimator/guarantees/keys.h"
#include "estimator/plan/partition_pruning.h"
#include "estimator/model/operators.h"
#include "estimator/plan/pushdown.h"
#include "estimator/sql/query_limits.h"
#include "estimator/model/synopsis/sampled_groups.h"
#include "estimator/model/scan.h"
#include "estimator/guarantees/upper_bound.h"

namespace statstore::estimator {
namespace {

enum class Question { kRows, kKeys };

// Trying every order by the synopses takes too long for more.
constexpr size_t kMostSampledOrderInputs = 6;

// The sample says nothing of partitions that were written since it was drawn.
constexpr double kLeastCurrentShare = 0.8;

// What is known of one operator's result.
struct Walked {
  Relation relation;
  // Absent where the synopses do not describe the rows.
  std::optional<SampledRelation> sampled;
  // For the join order: what it is called there, or the inputs of the inner joins that made it.
  std::string name;
  JoinNest nest;
  // The guaranteed rows of its one table's filters count only if this is set.
  bool exact = false;

  JoinNest AsNest() const {
    return nest.inputs.empty() ? JoinNest{{{name, relation.rows, relation.columns}}} : nest;
  }
};

// Estimates a plan from its scans upwards: by synopses where it can, and else by plain statistics.
class PlanWalker {
 public:
  PlanWalker(const Plan& plan, StatsSource& source, const Options& options, Question question)
      : source_(source),
        options_(options),
        question_(question),
        query_(Bind(plan, options.database, source)),
        columns_(query_.column_count),
        needed_(query_.column_count),
        plain_(options.model, columns_),
        sampled_(columns_, options.alignments) {
    query_.root = PushDownFilters(std::move(query_.root));
    query_.root.ForEachColumnRead([&](ColumnId id) { needed_[id] = true; });
    if (question == Question::kKeys) {
      for (const OutputColumn& output : query_.outputs) needed_[output.id] = true;
    }
  }

  Estimate Rows() && {
    Estimate estimate;
    estimate.upper_bound = Walk(query_.root, estimate.root).relation.upper_bound;
    estimate.join_order = BestJoinOrder();
    estimate.warnings = std::move(warnings_);
    estimate.exact_tables = std::move(exact_tables_);
    return estimate;
  }

  UniqueKeys Keys() && {
    EstimateNode unused;
    UniqueKeys result{
        OutputKeys(Walk(query_.root, unused).relation.keys, query_.outputs, columns_)};
    if (result.keys.empty() && !missing_row_count_.empty()) {
      throw Error(ErrorCode::kNotFound, "{}", missing_row_count_);
    }
    std::set<std::string> seen;
    std::ranges::copy_if(notes_, std::back_inserter(result.notes),
                         [&](const std::string& note) { return seen.insert(note).second; });
    result.exact_tables = std::move(exact_tables_);
    return result;
  }

 private:
  using Op = BoundPlan::Op;

  bool is_hive() const { return options_.model == Model::kHive; }

  Walked Walk(const BoundPlan& plan, EstimateNode& node) {
    if (plan.op == Op::kScan) return Scan(plan, {}, node);
    if (plan.op == Op::kFilter && plan.inputs[0].op == Op::kScan) return PrunedScan(plan, node);
    std::vector<Walked> inputs;
    inputs.reserve(plan.inputs.size());
    node.children.resize(plan.inputs.size());
    for (size_t i = 0; i < plan.inputs.size(); ++i) {
      inputs.push_back(Walk(plan.inputs[i], node.children[i]));
    }
    return Apply(plan, inputs, node);
  }

  // Not inlined, so that its large frame is not part of every level of the recursion.
  [[gnu::noinline]] Walked Apply(const BoundPlan& plan, std::vector<Walked>& inputs,
                                 EstimateNode& node) {
    if (plan.op == Op::kFilter) return Filter(plan.conditions, std::move(inputs[0]), node);
    if (plan.op == Op::kJoin) return Join(plan, std::move(inputs[0]), std::move(inputs[1]), node);
    Walked result{.name = "(values)"};
    if (plan.op == Op::kProject) {
      result = std::move(inputs[0]);
      result.relation = plain_.Project(plan, std::move(result.relation), node);
    } else if (plan.op == Op::kAggregate) {
      result = {.relation = Aggregate(plan, inputs[0], node),
                .name = "(groups of " + inputs[0].name + ")"};
    } else if (plan.op == Op::kLimit) {
      result = {.relation = plain_.Limit(plan, std::move(inputs[0].relation), node),
                .name = inputs[0].name};
    } else if (plan.op == Op::kUnion) {
      std::vector<Relation> relations;
      relations.reserve(inputs.size());
      for (Walked& input : inputs) relations.push_back(std::move(input.relation));
      result = {.relation = plain_.Union(plan, relations, node),
                .name = "(union with " + inputs[0].name + ")"};
    } else {
      result.relation = plain_.Values(plan, node);
    }
    Settle(result.relation, node);
    return result;
  }

  void Settle(Relation& relation, EstimateNode& node) {
    NormalizeKeys(relation.keys, columns_);
    node.upper_bound = relation.upper_bound;
    node.rows = relation.rows =
        std::min(relation.rows, is_hive() ? kMaxRows : relation.upper_bound.value_or(kMaxRows));
  }

  // No sample shows that there is no row at all. Only a bound can.
  std::optional<double> SampledRows(const std::optional<SampledRelation>& sampled) {
    return sampled ? std::optional(std::max(1.0, sampled_.Rows(*sampled))) : std::nullopt;
  }

  [[gnu::noinline]] Walked PrunedScan(const BoundPlan& filter, EstimateNode& node) {
    const BoundPlan& scan = filter.inputs[0];
    const Pruning pruning = PlanPruning(scan, filter.conditions);
    if (pruning.remaining.empty()) return Scan(scan, pruning, node);
    return Filter(pruning.remaining, Scan(scan, pruning, node.children.emplace_back()), node);
  }

  [[gnu::noinline]] Walked Scan(const BoundPlan& scan, const Pruning& pruning, EstimateNode& node) {
    const TableSchema& table = *scan.table;
    std::vector<size_t> positions;
    std::vector<std::string> names;
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (!needed_[scan.first_column + i]) continue;
      positions.push_back(i);
      names.push_back(table.columns[i].name);
    }
    const ScanStats& stats = *scans_.emplace_back(source_.ReadStats(table, names, pruning.keep));
    if (!stats.rows) {
      missing_row_count_ = fmt::format(
          "Table {0}.{1} has no row count in its statistics. Collect them with ANALYZE TABLE "
          "{0}.{1} COMPUTE STATISTICS FOR ALL COLUMNS",
          table.database, table.name);
      if (question_ == Question::kRows) throw Error(ErrorCode::kNotFound, "{}", missing_row_count_);
      notes_.push_back(missing_row_count_);
    }
    const SynopsisIndex* index =
        is_hive() ? nullptr : synopses_.emplace_back(source_.ReadSynopsis(table)).get();
    const bool exact =
        stats.exact && !options_.changed_tables.contains({table.database, table.name});
    Walked result{.name = scan.alias.empty() ? table.name : scan.alias,
                  .exact = exact && index != nullptr && index->merged().complete};
    Relation& relation = result.relation;
    relation = ScanRelation(scan, positions, {stats, index, result.exact}, options_.model, columns_,
                            notes_);
    if (!is_hive()) ShortenKeys(relation, FixedColumns(pruning.used, columns_), columns_);
    if (exact) {
      exact_tables_.emplace(table.database, table.name);
      BoundScan(scan, relation.rows, result.exact ? index : nullptr, relation);
    }
    Settle(relation, node);
    ExplainScan(scan, stats, pruning, node);
    if (question_ == Question::kRows && index != nullptr && !index->synopsis().weights.empty() &&
        relation.rows > 0 &&
        static_cast<double>(stats.partitions_current) >=
            kLeastCurrentShare * static_cast<double>(stats.partitions_read)) {
      result.sampled = sampled_.Scan(scan, *index, pruning.used, relation.rows);
      if (!index->merged().complete) {
        node.reasoning.Cite("the synopsis lacks partitions that have changed since analyze");
      }
    }
    return result;
  }

  Walked Filter(const std::vector<Expr>& conjuncts, Walked result, EstimateNode& node) {
    Reasoning why;
    if (result.sampled) {
      result.sampled = sampled_.Filter(std::move(*result.sampled), conjuncts, why);
    }
    Relation& relation = result.relation;
    relation = plain_.Filter(conjuncts, std::move(relation), node, SampledRows(result.sampled));
    if (result.sampled) {
      node.reasoning = std::move(why);
      if (result.exact && relation.upper_bound && result.sampled->blocks.size() == 1) {
        relation.upper_bound =
            std::min(*relation.upper_bound, result.sampled->blocks[0].tables[0]->most_rows);
      }
    }
    Settle(relation, node);
    return result;
  }

  Walked Join(const BoundPlan& plan, Walked left, Walked right, EstimateNode& node) {
    const BySide<JoinNest> nests = {left.AsNest(), right.AsNest()};
    const BySide<Relation> inputs = {std::move(left.relation), std::move(right.relation)};
    const JoinCondition condition =
        JoinCondition::Sort(plan.conditions, inputs[kLeftSide], columns_);
    if (!ReturnsLeftOnly(plan.join_type)) WarnOfJoin(condition, inputs, columns_, warnings_);
    // One NULL in its subquery empties a NOT IN, which the plain rule knows.
    const bool may_be_emptied =
        plan.is_not_in &&
        std::ranges::any_of(condition.equalities, [&](const JoinEquality& equality) {
          return columns_.Describe(*equality.operands[kRightSide]).null_share != 0;
        });
    Walked result{.name = ReturnsLeftOnly(plan.join_type)
                              ? left.name
                              : "(join of " + nests[kLeftSide].inputs[0].name + ")"};
    Reasoning why;
    if (left.sampled && right.sampled && !may_be_emptied) {
      result.sampled = sampled_.Join(plan, *left.sampled, *right.sampled,
                                     {&inputs[kLeftSide], &inputs[kRightSide]}, why);
    }
    result.relation = plain_.Join(plan, condition, inputs, node, SampledRows(result.sampled));
    Settle(result.relation, node);
    if (result.sampled) {
      node.reasoning = std::move(why);
    } else {
      // One side's tables can still be joined key by key with those to come.
      if (!PadsLeft(plan.join_type)) result.sampled = std::move(left.sampled);
      if (!result.sampled && !PadsRight(plan.join_type) && !ReturnsLeftOnly(plan.join_type)) {
        result.sampled = std::move(right.sampled);
      }
      if (result.sampled && !sampled_.Scale(*result.sampled, node.rows)) result.sampled.reset();
    }
    if (plan.IsInnerJoin()) {
      const double pairs = inputs[kLeftSide].rows * inputs[kRightSide].rows;
      result.nest = JoinNest::Join(nests[kLeftSide], nests[kRightSide], plan.conditions,
                                   pairs > 0 ? node.rows / pairs : 0);
      const size_t size = result.nest.inputs.size();
      if (size > std::max<size_t>(2, largest_join_.nest.inputs.size())) {
        largest_join_ = {.sampled = result.sampled, .nest = result.nest};
      }
    }
    return result;
  }

  Relation Aggregate(const BoundPlan& plan, const Walked& input, EstimateNode& node) {
    std::vector<ColumnId> groups;
    groups.reserve(plan.groups.size());
    for (const ComputedColumn& group : plan.groups) groups.push_back(group.id);
    std::optional<double> rows;
    if (input.sampled && !groups.empty()) {
      rows = CountSampledGroups(sampled_, *input.sampled, groups);
    }
    if (rows) rows = std::min(std::max(*rows, 1.0), input.relation.rows);
    Relation relation = plain_.Aggregate(plan, input.relation, node, rows);
    if (rows) {
      node.reasoning.rule = "counted values, and how often groups repeat among the sampled rows";
    }
    return relation;
  }

  std::vector<std::string> BestJoinOrder() {
    const JoinNest& nest = largest_join_.nest;
    if (nest.inputs.empty() || nest.inputs.size() > kMostOrderedInputs) return {};
    const std::optional<SampledRelation>& sampled = largest_join_.sampled;
    const JoinBlock* block =
        sampled && sampled->blocks.size() == 1 ? sampled->blocks.data() : nullptr;
    const auto is_table = [](const JoinNest::Input& input, const FilteredTable::Ptr& table) {
      return std::ranges::any_of(input.columns, [&](ColumnId id) { return table->Has(id); });
    };
    if (block == nullptr || nest.inputs.size() > kMostSampledOrderInputs ||
        !std::ranges::equal(nest.inputs, block->tables, is_table)) {
      return nest.BestOrder([&](TableSet within) { return nest.Rows(within); });
    }
    return nest.BestOrder([&](TableSet within) {
      return block->Rows(sampled_.joiner(), within, KeyJoiner::Effort::kQuick);
    });
  }

  StatsSource& source_;
  const Options& options_;
  Question question_;
  BoundQuery query_;
  ColumnTable columns_;
  // By id, whether a column's statistics are worth reading.
  std::vector<bool> needed_;
  // Column estimates and sampled relations point into these.
  std::vector<std::shared_ptr<const ScanStats>> scans_;
  std::vector<std::shared_ptr<const SynopsisIndex>> synopses_;
  PlainOperators plain_;
  SampledOperators sampled_;
  Walked largest_join_;
  TableNames exact_tables_;
  std::vector<std::string> warnings_;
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

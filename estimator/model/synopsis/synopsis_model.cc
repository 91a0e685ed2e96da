#include "estimator/model/synopsis/synopsis_model.h"

#include <algorithm>

#include "estimator/model/plain/grouping.h"
#include "estimator/model/plain/join_rows.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/sampled_groups.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// A relation's model_state, where the synopses describe its rows.
struct Described {
  SampledRelation rows;
  // It is one table, and the synopsis is of all its present rows. So its filters give a bound.
  bool is_exact = false;
};

const Described* DescriptionOf(const Relation& relation) {
  return std::any_cast<Described>(&relation.model_state);
}

// One NULL in its subquery empties a NOT IN, which the plain rule knows.
bool MayBeEmptied(const BoundPlan& join, const JoinCondition& condition,
                  const ColumnTable& columns) {
  return join.is_not_in &&
         std::ranges::any_of(condition.equalities, [&](const JoinEquality& equality) {
           return columns.Describe(*equality.operands[kRightSide]).null_share != 0;
         });
}

}  // namespace

// No sample shows that there is no row at all. Only a bound can.
double SynopsisModel::Rows(const SampledRelation& relation) {
  return std::max(1.0, operators_.Rows(relation));
}

void SynopsisModel::Scan(const BoundPlan& scan, const ScanInputs& inputs,
                         const std::vector<Expr>& pruning, Relation& relation, Reasoning& why) {
  const SynopsisIndex* index = inputs.synopsis;
  // The sample says nothing of partitions that were written since it was drawn.
  const bool is_covered =
      static_cast<double>(inputs.stats.partitions_current) >=
      MergedSynopsis::kLeastCoverage * static_cast<double>(inputs.stats.partitions_read);
  if (index == nullptr || index->synopsis().weights.empty() || relation.rows <= 0 || !is_covered)
    return;
  relation.model_state =
      Described{operators_.Scan(scan, *index, pruning, relation.rows), inputs.is_exact};
  if (!index->merged().complete)
    why.Cite("the synopsis lacks partitions that have changed since analyze");
}

void SynopsisModel::Filter(const std::vector<Expr>& conjuncts, Relation& relation, Reasoning& why) {
  auto* described = std::any_cast<Described>(&relation.model_state);
  if (described == nullptr) return PlainModel::Filter(conjuncts, relation, why);
  SampledRelation& sampled = described->rows;
  sampled = operators_.Filter(std::move(sampled), conjuncts, why);
  Reasoning unused;
  ApplyFilter(conjuncts, relation, columns(), unused, Rows(sampled));
  if (described->is_exact && relation.upper_bound && sampled.blocks.size() == 1) {
    relation.upper_bound = std::min(*relation.upper_bound, sampled.blocks[0].tables[0]->most_rows);
  }
}

void SynopsisModel::Join(const BoundPlan& join, const JoinCondition& condition,
                         const BySide<Relation>& inputs, Relation& result, Reasoning& why) {
  const Described* left = DescriptionOf(inputs[kLeftSide]);
  const Described* right = DescriptionOf(inputs[kRightSide]);
  if (left != nullptr && right != nullptr && !MayBeEmptied(join, condition, columns())) {
    Reasoning by_keys;
    if (auto joined = operators_.Join(join, left->rows, right->rows,
                                      {&inputs[kLeftSide], &inputs[kRightSide]}, by_keys)) {
      result.rows = ApplyJoin(join, condition, inputs, columns(), why, Rows(*joined));
      result.model_state = Described{std::move(*joined)};
      why = std::move(by_keys);
      return;
    }
  }
  PlainModel::Join(join, condition, inputs, result, why);
  // One side's tables can still be joined key by key with those to come.
  const JoinType type = join.join_type;
  const Described* kept = PadsLeft(type) ? nullptr : left;
  if (kept == nullptr && !PadsRight(type) && !ReturnsLeftOnly(type)) kept = right;
  if (kept == nullptr) return;
  SampledRelation scaled = kept->rows;
  if (operators_.Scale(scaled, std::min(result.rows, result.upper_bound.value_or(kMaxRows)))) {
    result.model_state = Described{std::move(scaled)};
  }
}

double SynopsisModel::Group(const std::vector<ColumnId>& groups, const Relation& input,
                            Reasoning& why) {
  const Described* described = DescriptionOf(input);
  const auto count =
      described != nullptr ? CountSampledGroups(operators_, described->rows, groups) : std::nullopt;
  if (!count) return PlainModel::Group(groups, input, why);
  why.rule = "counted values, and how often groups repeat among the sampled rows";
  return ApplyGrouping(groups, input, columns(), why, std::min(std::max(*count, 1.0), input.rows));
}

SubjoinRows SynopsisModel::Subjoins(const std::any& model_state,
                                    const std::vector<std::vector<ColumnId>>& inputs) {
  const auto* described = std::any_cast<Described>(&model_state);
  if (described == nullptr || described->rows.blocks.size() != 1 ||
      inputs.size() > kMostTablesForCare)
    return nullptr;
  const JoinBlock& block = described->rows.blocks[0];
  const auto is_table = [](const std::vector<ColumnId>& input, const FilteredTable::Ptr& table) {
    return std::ranges::any_of(input, [&](ColumnId id) { return table->Has(id); });
  };
  if (!std::ranges::equal(inputs, block.tables, is_table)) return nullptr;
  return [this, block](TableSet within) {
    return block.Rows(operators_.joiner(), within, KeyJoiner::Effort::kQuick);
  };
}

}  // namespace statstore::estimator

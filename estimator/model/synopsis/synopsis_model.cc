#include "estimator/model/synopsis/synopsis_model.h"

#include <algorithm>

#include "estimator/expr/formula.h"
#include "estimator/model/plain/grouping.h"
#include "estimator/model/plain/join_rows.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/join_bound.h"
#include "estimator/model/synopsis/sampled_groups.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// A relation's model_state, where the synopses describe its rows.
struct Described {
  SampledRelation rows;
  // It is one block, whose synopses are of all the present rows. So they give a bound.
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

// The whole columns, if they serve the query better than the sample does.
const SynopsisIndex& ChooseRows(const BoundPlan& scan, const ScanInputs& inputs,
                                const Relation& relation) {
  const SynopsisIndex* whole = inputs.synopsis->Whole();
  const auto is_lost = [&](ColumnId id) {
    const size_t position = id - scan.first_column;
    return !whole->Has(position) && inputs.synopsis->Has(position);
  };
  const bool serves =
      whole != nullptr &&
      std::ranges::none_of(inputs.decisive ? *inputs.decisive : relation.columns, is_lost);
  return serves ? *whole : *inputs.synopsis;
}

}  // namespace

void SynopsisModel::Bound(Relation& relation) {
  const Described* described = DescriptionOf(relation);
  if (!described->is_exact || !relation.upper_bound || described->rows.blocks.size() != 1) return;
  const JoinBlock& block = described->rows.blocks[0];
  if (const auto bound = BoundOfJoin(operators_.joiner().folder(), block, block.AllTables())) {
    relation.upper_bound = std::min(*relation.upper_bound, *bound);
  }
}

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
      Described{operators_.Scan(scan, ChooseRows(scan, inputs, relation), pruning, relation.rows),
                inputs.is_exact};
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
  Bound(relation);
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
      const bool keeps_left = ReturnsLeftOnly(join.join_type);
      result.model_state =
          Described{std::move(*joined),
                    left->is_exact && (keeps_left || (join.IsInnerJoin() && right->is_exact))};
      Bound(result);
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

void SynopsisModel::Define(const std::vector<ComputedColumn>& computed, Relation& relation) {
  auto* described = std::any_cast<Described>(&relation.model_state);
  if (described == nullptr) return;
  for (JoinBlock& block : described->rows.blocks) {
    for (const ComputedColumn& column : computed) {
      if (column.is_passed_on() || !Formula::Of(column.expr)) continue;
      block.definitions[column.id] = std::make_shared<Expr>(block.Resolve(column.expr));
    }
  }
}

void SynopsisModel::Summarize(const BoundPlan& aggregate, const Relation& input, Relation& result) {
  const Described* described = DescriptionOf(input);
  if (described == nullptr || result.rows <= 0) return;
  auto groups = GroupTable::Of(operators_, described->rows, aggregate, result.rows);
  if (!groups) return;
  const FilteredTable::Ptr table = operators_.joiner().Keep(std::move(groups->table()));
  result.model_state = Described{{{{.tables = {table}}}}};
  group_tables_.push_back(std::move(groups));
}

void SynopsisModel::Union(const BoundPlan& plan, const std::vector<Relation>& inputs,
                          Relation& result) {
  SampledRelation all;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Described* described = DescriptionOf(inputs[i]);
    if (described == nullptr) return;
    for (JoinBlock block : described->rows.blocks) {
      for (size_t j = 0; j < plan.outputs.size(); ++j) {
        block.definitions[plan.outputs[j]] =
            std::make_shared<Expr>(block.Resolve(Expr::Bound(plan.input_columns[i][j], "")));
      }
      all.blocks.push_back(std::move(block));
    }
    if (all.blocks.size() > kMostBlocks) return;
  }
  result.model_state = Described{std::move(all)};
}

SubjoinModel SynopsisModel::Subjoins(const std::any& model_state,
                                     const std::vector<std::vector<ColumnId>>& inputs) {
  const auto* described = std::any_cast<Described>(&model_state);
  if (described == nullptr || described->rows.blocks.size() != 1) return {};
  const JoinBlock& block = described->rows.blocks[0];
  if (block.has_inlined_constant) return {};
  std::vector<TableSet> tables(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (const ColumnId id : inputs[i]) {
      tables[i] |= block.OwnersOf(ColumnsOf(block.Resolve(Expr::Bound(id, "")))).value_or(0);
    }
    if (tables[i] == 0) return {};
  }
  const auto tables_of = [tables](TableSet chosen) {
    TableSet within = 0;
    for (const size_t input : Members(chosen)) within |= tables[input];
    return within;
  };
  if (tables_of((TableSet{1} << inputs.size()) - 1) != block.AllTables()) return {};
  SubjoinModel model{.rows = [this, &block, tables_of](TableSet chosen) {
    return block.Rows(operators_.joiner(), tables_of(chosen), KeyJoiner::Effort::kQuick);
  }};
  if (described->is_exact) {
    model.bound = [this, &block, tables_of](TableSet chosen) {
      return BoundOfJoin(operators_.joiner().folder(), block, tables_of(chosen));
    };
  }
  return model;
}

}  // namespace statstore::estimator

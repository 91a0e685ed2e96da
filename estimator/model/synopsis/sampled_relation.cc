#include "estimator/model/synopsis/sampled_relation.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "estimator/expr/evaluate.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/residual_share.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

void FillWithNull(Expr& expr, const std::vector<ColumnId>& padded) {
  if (expr.is_column() && std::ranges::binary_search(padded, expr.column)) expr = Expr::Literal({});
  for (Expr& arg : expr.args) FillWithNull(arg, padded);
}

void AddPadding(JoinBlock& block, const std::vector<ColumnId>& columns) {
  block.padded.insert(block.padded.end(), columns.begin(), columns.end());
  std::ranges::sort(block.padded);
}

JoinBlock CrossBlocks(JoinBlock block, const JoinBlock& other) {
  block.tables.insert(block.tables.end(), other.tables.begin(), other.tables.end());
  block.equalities.insert(block.equalities.end(), other.equalities.begin(), other.equalities.end());
  block.residuals.insert(block.residuals.end(), other.residuals.begin(), other.residuals.end());
  block.factor = std::min(block.factor * other.factor, kMaxRows);
  block.unscaled_rows.reset();
  AddPadding(block, other.padded);
  return block;
}

// Whether every column of every equality is sampled or padded. If not, the plain rules for joins
// know more than those for filters do.
bool KnowsEqualities(const JoinBlock& block, const std::vector<Expr>& conditions) {
  return std::ranges::all_of(conditions, [&](const Expr& condition) {
    if (condition.op != ExprOp::kEqual && condition.op != ExprOp::kNullSafeEqual) return true;
    const std::vector<ColumnId> ids = ColumnsOf(condition);
    if (ids.size() < 2 || std::ranges::any_of(ids, [&](ColumnId id) {
          return std::ranges::binary_search(block.padded, id);
        })) {
      return true;
    }
    return std::ranges::all_of(ids, [&](ColumnId id) { return block.Column(id) != nullptr; });
  });
}

void RenameColumn(Expr& expr, ColumnId to) {
  if (expr.is_column()) expr.column = to;
  for (Expr& arg : expr.args) RenameColumn(arg, to);
}

size_t OwnerOf(const JoinBlock& block, ColumnId id) {
  return std::ranges::find_if(block.tables, [&](const auto& one) { return one->Has(id); }) -
         block.tables.begin();
}

// The conditions on `from` alone, restated for an equal column that does not have them yet.
std::vector<Expr> ImpliedConditions(const JoinBlock& block, ColumnId from, ColumnId to) {
  std::vector<Expr> implied;
  const std::vector<Expr>& known = block.tables[OwnerOf(block, to)]->evaluated;
  for (const Expr& condition : block.tables[OwnerOf(block, from)]->evaluated) {
    if (AnyPart(condition,
                [&](const Expr& part) { return part.is_column() && part.column != from; })) {
      continue;
    }
    Expr copy = condition;
    RenameColumn(copy, to);
    if (std::ranges::none_of(known, std::bind_front(SameExpression, std::cref(copy)))) {
      implied.push_back(std::move(copy));
    }
  }
  return implied;
}

// The share of the sampled weight that remains when each row's chance is multiplied so.
std::optional<double> WeightedShare(const FilteredTable& table, const std::vector<float>& factors) {
  double before = 0;
  double after = 0;
  for (size_t i = 0; i < factors.size(); ++i) {
    const double weight = table.synopsis().weights[table.passing[i]] * table.Chance(i);
    before += weight;
    after += weight * factors[i];
  }
  return before > 0 ? std::optional(after / before) : std::nullopt;
}

}  // namespace

const IndexedColumn* JoinBlock::Column(ColumnId id) const {
  const size_t owner = OwnerOf(*this, id);
  return owner == tables.size() ? nullptr : tables[owner]->Column(id);
}

double JoinBlock::Rows(KeyJoiner& joiner, TableSet within, KeyJoiner::Effort effort) const {
  if (tables.size() == 1 && residuals.empty()) return tables[0]->rows;
  const JoinTree tree(tables, equalities, within);
  double rows = 1;
  for (TableSet rest = within; rest != 0;) {
    const TableSet connected = tree.Reach(std::countr_zero(rest), within);
    rows = std::min(rows * joiner.Rows(tree, connected, effort), kMaxRows);
    rest &= ~connected;
  }
  return rows > 0 ? rows * ResidualShare(tree, residuals, within) : 0;
}

double SampledOperators::Rows(const JoinBlock& block) {
  if (!block.unscaled_rows) block.unscaled_rows = block.Rows(joiner_, block.AllTables());
  return std::min(*block.unscaled_rows * block.factor, kMaxRows);
}

double SampledOperators::Rows(const SampledRelation& relation) {
  double rows = 0;
  for (const JoinBlock& block : relation.blocks) rows += Rows(block);
  return rows;
}

bool SampledOperators::Scale(SampledRelation& relation, double rows) {
  const double before = Rows(relation);
  if (before <= 0) return false;
  for (JoinBlock& block : relation.blocks) {
    block.factor = std::min(block.factor * (rows / before), kMaxRows);
  }
  return true;
}

SampledRelation SampledOperators::Scan(const BoundPlan& scan, const SynopsisIndex& index,
                                       const std::vector<Expr>& pruning, double rows) {
  FilteredTable table(index, *scan.table, scan.first_column);
  Reasoning unused;
  if (!pruning.empty()) table.Filter(pruning, columns_, unused);
  // The synopsis may lack the newest partitions, or the sample may not follow the pruning.
  if ((!index.merged().complete || table.scale != 1) && table.rows > 0) {
    table.scale *= rows / table.rows;
  }
  table.rows = rows;
  return {{{.tables = {joiner_.Keep(std::move(table))}}}};
}

bool SampledOperators::Apply(JoinBlock& block, const std::vector<Expr>& conjuncts, Reasoning& why) {
  block.unscaled_rows.reset();
  std::map<size_t, std::vector<Expr>> by_table;
  for (const Expr& written : conjuncts) {
    if (std::ranges::any_of(ColumnsOf(written), [&](ColumnId id) {
          return std::ranges::binary_search(block.padded, id) && RejectsNull(written, id);
        })) {
      return false;
    }
    Expr conjunct = written;
    FillWithNull(conjunct, block.padded);
    if (const auto constant = Evaluate(conjunct, [](ColumnId /*id*/) { return std::nullopt; })) {
      if (constant != Value::Boolean(true)) return false;
      continue;
    }
    const std::vector<ColumnId> ids = ColumnsOf(conjunct);
    const auto owner = std::ranges::find_if(block.tables, [&](const FilteredTable::Ptr& table) {
      return !ids.empty() && table->Has(ids.front()) && table->Has(ids.back());
    });
    const bool is_tried =
        !ids.empty() && block.equalities.size() + block.residuals.size() < kMostBlockConditions &&
        std::ranges::all_of(
            ids, [&](ColumnId id) { return block.Column(id) != nullptr; }) &&
        !AnyPart(conjunct, [](const Expr& part) { return !IsEvaluableStep(part); });
    if (owner != block.tables.end()) {
      by_table[owner - block.tables.begin()].push_back(std::move(conjunct));
    } else if (!is_tried) {
      block.factor *= Selectivity({written}, columns_, why);
    } else if (conjunct.op == ExprOp::kEqual &&
               std::ranges::all_of(conjunct.args, &Expr::is_column) &&
               HaveSameCells(block.Column(ids[0])->type, block.Column(ids[1])->type)) {
      block.equalities.emplace_back(ids[0], ids[1]);
    } else {
      Reasoning unused;
      why.Cite(FormatExpression(written) + " is tried on sampled rows that join");
      block.residuals.push_back({std::move(conjunct), Selectivity({written}, columns_, unused)});
    }
  }
  for (const auto& [index, own] : by_table) Narrow(block, index, own, why);
  if (block.equalities.size() > 1) SpreadConditions(block);
  return true;
}

void SampledOperators::Narrow(JoinBlock& block, size_t index, const std::vector<Expr>& conjuncts,
                              Reasoning& why) {
  FilteredTable table = *block.tables[index];
  table.Filter(conjuncts, columns_, why);
  block.tables[index] = joiner_.Keep(std::move(table));
}

void SampledOperators::SpreadConditions(JoinBlock& block) {
  Reasoning unused;
  for (size_t round = 0, spread = 1; spread > 0 && round < block.tables.size(); ++round) {
    spread = 0;
    for (const auto& [a, b] : block.equalities) {
      for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
        const std::vector<Expr> implied = ImpliedConditions(block, from, to);
        if (!implied.empty()) Narrow(block, OwnerOf(block, to), implied, unused);
        spread += implied.size();
      }
    }
  }
}

SampledRelation SampledOperators::Filter(SampledRelation input, const std::vector<Expr>& conjuncts,
                                         Reasoning& why) {
  why.rule = "counted values of each column, combined by the row sample";
  SampledRelation result;
  for (JoinBlock& block : input.blocks) {
    if (Apply(block, conjuncts, why)) result.blocks.push_back(std::move(block));
  }
  return result;
}

bool SampledOperators::KeepByMatch(JoinBlock& kept, const JoinBlock& other, const BoundPlan& join,
                                   bool matching, Reasoning& why) {
  JoinBlock joined = CrossBlocks(kept, other);
  if (!Apply(joined, join.conditions, why)) {
    if (matching) kept.factor = 0;
    return true;
  }
  // The match is decided on the one table of this side that is joined to the other by a key.
  const TableSet others = joined.AllTables() & ~kept.AllTables();
  for (size_t host = 0; host < kept.tables.size(); ++host) {
    const TableSet within = others | TableSet{1} << host;
    const JoinTree tree(joined.tables, joined.equalities, within);
    const TableSet connected = tree.Reach(host, within);
    if (std::has_single_bit(connected)) continue;

    // Whatever the tree leaves out thins the pairs that it finds.
    const double pairs = joiner_.Rows(tree, connected);
    double chance = joined.Rows(joiner_, within) *
                    (kept.factor > 0 ? joined.factor / kept.factor : 0) / std::max(pairs, 1e-9);
    for (const Residual& residual : std::span(joined.residuals).subspan(kept.residuals.size())) {
      if ((TablesRead(tree, residual.condition) & ~within) != 0) chance *= residual.prior;
    }
    const KeyJoiner::Matches matches = joiner_.FindMatches(tree, host, connected, chance);

    // The join's own conditions on the host have taken rows out of its copy.
    FilteredTable table = *kept.tables[host];
    const FilteredTable& narrowed = *joined.tables[host];
    const double own_scale = table.scale > 0 ? narrowed.scale / table.scale : 0;
    const double matched =
        table.rows > 0 ? std::min(1.0, matches.share * narrowed.rows / table.rows) : 0;
    std::vector<float> factors(table.passing.size(), matching ? 0 : 1);
    for (size_t i = 0, j = 0; i < factors.size() && j < narrowed.passing.size(); ++i) {
      if (table.passing[i] != narrowed.passing[j]) continue;
      const auto found = static_cast<float>(matches.chances[j++] * own_scale);
      factors[i] = matching ? found : 1 - found;
    }
    // The sum over keys is better for a small share, but one less than it is not.
    const double share =
        matched < kSmallMatchedShare
            ? (matching ? matched : 1 - matched)
            : WeightedShare(table, factors).value_or(matching ? matched : 1 - matched);
    for (size_t i = 0; i < factors.size(); ++i) factors[i] *= table.Chance(i);
    table.chances = std::move(factors);
    table.rows *= share;
    kept.tables[host] = joiner_.Keep(std::move(table));
    kept.unscaled_rows.reset();
    return true;
  }
  return false;
}

std::optional<SampledRelation> SampledOperators::Join(const BoundPlan& join,
                                                      const SampledRelation& left,
                                                      const SampledRelation& right,
                                                      const BySide<const Relation*>& inputs,
                                                      Reasoning& why) {
  const JoinType type = join.join_type;
  if (type == JoinType::kSemi && right.blocks.size() != 1) return std::nullopt;
  SampledRelation result;
  for (const JoinBlock& a : left.blocks) {
    for (const JoinBlock& b : right.blocks) {
      JoinBlock joined = CrossBlocks(a, b);
      if (joined.tables.size() > kMostJoinedTables || !KnowsEqualities(joined, join.conditions)) {
        return std::nullopt;
      }
      if (!ReturnsLeftOnly(type) && Apply(joined, join.conditions, why)) {
        result.blocks.push_back(std::move(joined));
      }
    }
  }
  const BySide<bool> keeps = {PadsRight(type) || ReturnsLeftOnly(type), PadsLeft(type)};
  const BySide<const SampledRelation*> sides = {&left, &right};
  for (const size_t side : {kLeftSide, kRightSide}) {
    if (!keeps[side]) continue;
    for (JoinBlock block : sides[side]->blocks) {
      for (const JoinBlock& other : sides[1 - side]->blocks) {
        if (!KeepByMatch(block, other, join, type == JoinType::kSemi, why)) return std::nullopt;
      }
      if (!ReturnsLeftOnly(type)) {
        AddPadding(block, inputs[1 - side]->columns);
        why.Cite(fmt::format("{} {} rows have no match", FormatFigure(Rows(block)),
                             side == kLeftSide ? "left" : "right"));
      }
      result.blocks.push_back(std::move(block));
    }
  }
  if (result.blocks.size() > kMostBlocks) return std::nullopt;
  why.rule = type == JoinType::kSemi ? "left rows that have a match, key by key"
             : type == JoinType::kAnti
                 ? "left rows that have no match, key by key"
                 : "summed over heavy and hash-sampled keys, with pass rates from the row samples";
  return result;
}

}  // namespace statstore::estimator

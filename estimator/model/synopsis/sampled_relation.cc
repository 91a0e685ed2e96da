#include "estimator/model/synopsis/sampled_relation.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "estimator/expr/evaluate.h"
#include "estimator/expr/formula.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/model/synopsis/certainty.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/derived_column.h"
#include "estimator/model/synopsis/folder.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

void AddPadding(JoinBlock& block, const std::vector<ColumnId>& columns) {
  block.padded.insert(block.padded.end(), columns.begin(), columns.end());
  std::ranges::sort(block.padded);
}

bool IsWhole(const JoinBlock& block) {
  return std::ranges::all_of(block.tables, &FilteredTable::is_whole);
}

bool IsTooLarge(const JoinBlock& block) {
  return block.tables.size() > kMostJoinedTables || block.equalities.size() > kMostBlockConditions;
}

JoinBlock CrossBlocks(JoinBlock block, const JoinBlock& other) {
  block.tables.insert(block.tables.end(), other.tables.begin(), other.tables.end());
  block.equalities.insert(block.equalities.end(), other.equalities.begin(), other.equalities.end());
  block.residuals.insert(block.residuals.end(), other.residuals.begin(), other.residuals.end());
  block.sure_equalities.insert(block.sure_equalities.end(), other.sure_equalities.begin(),
                               other.sure_equalities.end());
  block.implied.insert(block.implied.end(), other.implied.begin(), other.implied.end());
  block.definitions.insert(other.definitions.begin(), other.definitions.end());
  block.factor = std::min(block.factor * other.factor, kMaxRows);
  block.has_inlined_constant |= other.has_inlined_constant;
  block.unscaled_rows.reset();
  AddPadding(block, other.padded);
  return block;
}

// What each branch of an OR requires of one table, joined by OR. Nothing if a branch requires
// nothing.
std::optional<Expr> ImpliedFor(const JoinBlock& block, size_t table, const Expr& disjunction) {
  Expr implied{.op = ExprOp::kOr};
  for (const Expr& branch : disjunction.args) {
    Expr& own = implied.args.emplace_back(Expr{.op = ExprOp::kAnd});
    AppendConjuncts(branch, own.args);
    std::erase_if(own.args, [&](const Expr& part) {
      return block.OwnersOf(ColumnsOf(part)) != TableSet{1} << table;
    });
    if (own.args.empty()) return std::nullopt;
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

double SampledOperators::Rows(const JoinBlock& block) {
  if (!block.unscaled_rows) block.unscaled_rows = block.Rows(joiner_, block.AllTables(), effort_);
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

bool SampledOperators::Equate(JoinBlock& block, const Expr& condition) {
  BySide<size_t> owners{};
  BySide<const IndexedColumn*> columns{};
  for (const size_t side : {kLeftSide, kRightSide}) {
    const Expr& operand = condition.args[side];
    const TableSet read = block.OwnersOf(ColumnsOf(operand)).value_or(0);
    if (!std::has_single_bit(read)) return false;
    owners[side] = std::countr_zero(read);
    columns[side] = operand.is_column() ? block.Column(operand.column) : nullptr;
  }
  BySide<ColumnId> ids = {condition.args[0].column, condition.args[1].column};
  BySide<FilteredTable::Ptr> tables = {block.tables[owners[0]], block.tables[owners[1]]};
  // A side that is computed, or is of another type, takes the type of the other. Text yields.
  const auto is_text = [&](size_t side) {
    return columns[side] != nullptr && columns[side]->type.kind == ValueKind::kString;
  };
  const size_t first =
      columns[0] == nullptr || (is_text(0) && columns[1] != nullptr) ? kRightSide : kLeftSide;
  for (const size_t side : {first, 1 - first}) {
    const IndexedColumn* other = side == first ? nullptr : columns[first];
    if (columns[side] != nullptr &&
        (other == nullptr || HaveSameCells(columns[side]->type, other->type)))
      continue;
    const auto derived = Derive(ids[side] = next_derived_++, condition.args[side], *tables[side],
                                other != nullptr ? std::optional(other->type) : std::nullopt);
    if (!derived) return false;
    FilteredTable extended = *tables[side];
    extended.derived.push_back(derived);
    tables[side] = joiner_.Keep(std::move(extended));
    columns[side] = derived->column.get();
  }
  for (const size_t side : {kLeftSide, kRightSide}) {
    // Only a whole table can tell the partners of keys that nobody has counted.
    const bool is_counted =
        tables[side]->IsStored(ids[side]) || columns[side]->stats->counts->complete();
    if (!is_counted && !tables[1 - side]->is_whole()) return false;
  }
  for (const size_t side : {kLeftSide, kRightSide}) block.tables[owners[side]] = tables[side];
  block.equalities.emplace_back(ids[0], ids[1]);
  if (condition.op == ExprOp::kEqual && tables[0]->IsStored(ids[0]) &&
      tables[1]->IsStored(ids[1]) && columns_.AreAlike(ids[0], ids[1]) &&
      AreEqualByCell(*columns[0], *columns[1])) {
    block.sure_equalities.emplace_back(ids[0], ids[1]);
  }
  return true;
}

void SampledOperators::AddResidual(JoinBlock& block, Expr condition, const Expr& written,
                                   Reasoning& why) {
  Reasoning unused;
  double prior = Selectivity({written}, columns_, unused);
  const std::vector<ColumnId> ids = ColumnsOf(condition);
  for (const size_t table :
       Members(condition.op == ExprOp::kOr ? block.OwnersOf(ids).value() : 0)) {
    if (auto implied = ImpliedFor(block, table, condition)) {
      prior /= std::max({Selectivity({*implied}, columns_, unused), prior, 1e-9});
      block.implied.push_back({std::make_shared<Expr>(std::move(*implied)), ids});
    }
  }
  why.Cite(FormatExpression(written) + " is tried on kept rows that join");
  block.residuals.push_back({std::move(condition), prior});
}

SampledOperators::Outcome SampledOperators::Apply(JoinBlock& block,
                                                  const std::vector<Expr>& conjuncts,
                                                  Reasoning& why) {
  block.unscaled_rows.reset();
  Outcome outcome = Outcome::kApplied;
  std::map<size_t, std::vector<Expr>> by_table;
  for (const Expr& written : conjuncts) {
    if (std::ranges::any_of(ColumnsOf(written), [&](ColumnId id) {
          return std::ranges::binary_search(block.padded, id) && RejectsNull(written, id);
        })) {
      return Outcome::kNoRows;
    }
    Expr conjunct = block.Resolve(written);
    for (const ColumnId id : ColumnsOf(written)) {
      block.has_inlined_constant |= ColumnsOf(block.Resolve(Expr::Bound(id, ""))).empty();
    }
    if (const auto constant = Evaluate(conjunct, [](ColumnId /*id*/) { return std::nullopt; })) {
      if (constant != Value::Boolean(true)) return Outcome::kNoRows;
      continue;
    }
    const std::vector<ColumnId> ids = ColumnsOf(conjunct);
    const TableSet owners = block.OwnersOf(ids).value_or(0);
    if (std::has_single_bit(owners)) {
      by_table[std::countr_zero(owners)].push_back(std::move(conjunct));
      continue;
    }
    const bool has_room = block.equalities.size() + block.residuals.size() < kMostBlockConditions;
    if ((conjunct.op == ExprOp::kEqual || conjunct.op == ExprOp::kNullSafeEqual) &&
        ids.size() > 1) {
      if (has_room && Equate(block, conjunct)) continue;
      outcome = Outcome::kUnknownEquality;
    }
    if (has_room && owners != 0 && Formula::Of(conjunct) &&
        std::ranges::all_of(ids, [&](ColumnId id) { return block.Column(id) != nullptr; })) {
      AddResidual(block, std::move(conjunct), written, why);
    } else {
      block.factor *= Selectivity({ids.empty() ? conjunct : written}, columns_, why);
    }
  }
  for (const auto& [index, own] : by_table) {
    FilteredTable table = *block.tables[index];
    table.Filter(own, columns_, why);
    block.tables[index] = joiner_.Keep(std::move(table));
  }
  return outcome;
}

SampledRelation SampledOperators::Filter(SampledRelation input, const std::vector<Expr>& conjuncts,
                                         Reasoning& why) {
  why.rule = "counted values of each column, combined by the row sample";
  SampledRelation result;
  for (JoinBlock& block : input.blocks) {
    if (Apply(block, conjuncts, why) != Outcome::kNoRows) result.blocks.push_back(std::move(block));
  }
  return result;
}

bool SampledOperators::KeepByMatch(JoinBlock& kept, const JoinBlock& other, const BoundPlan& join,
                                   bool matching, Reasoning& why) {
  JoinBlock joined = CrossBlocks(kept, other);
  if (IsTooLarge(joined)) return false;
  const Outcome outcome = Apply(joined, join.conditions, why);
  if (outcome != Outcome::kApplied) {
    if (matching) kept.factor = 0;
    return outcome == Outcome::kNoRows;
  }
  // The match is decided on the one table of this side that is joined to the other by a key.
  Folder& folder = joiner_.folder();
  const TableSet others = joined.AllTables() & ~kept.AllTables();
  for (size_t host = 0; host < kept.tables.size(); ++host) {
    const TableSet own = TableSet{1} << host;
    const FoldedJoin start = folder.Start(joined, others | own);
    if (start.equal.Shared(host, others) == 0) continue;
    const FoldedJoin folded = folder.Fold(start, own);
    for (const FilteredTable::Ptr& table : folded.tables) joiner_.Keep(table);
    const JoinTree tree(folded.tables, folded.equal.equalities(), folded.rest);
    const TableSet connected = tree.Reach(host, folded.rest);

    // Whatever the tree leaves out thins the pairs that it finds.
    const double pairs = joiner_.Rows(tree, connected);
    double chance = joined.Rows(joiner_, others | own) *
                    (kept.factor > 0 ? joined.factor / kept.factor : 0) / std::max(pairs, 1e-9);
    for (const Residual& residual : std::span(joined.residuals).subspan(kept.residuals.size())) {
      if ((joined.OwnersOf(ColumnsOf(residual.condition)).value() & ~(others | own)) != 0)
        chance *= residual.prior;
    }
    const KeyJoiner::Matches matches = joiner_.FindMatches(tree, host, connected, chance);

    // The join's own conditions on the host, and the folds, have taken rows out of its copy.
    FilteredTable table = *kept.tables[host];
    table.KeepCeiling();
    const FilteredTable& narrowed = *folded.tables[host];
    const double each =
        (connected == own ? chance : 1) * (table.scale > 0 ? narrowed.scale / table.scale : 0);
    std::vector<float> factors(table.passing.size(), matching ? 0 : 1);
    BySide<double> thinned{};
    for (size_t i = 0, j = 0; i < factors.size() && j < narrowed.passing.size(); ++i) {
      if (table.passing[i] != narrowed.passing[j]) continue;
      const double partners = narrowed.Chance(j) / std::max(table.Chance(i), 1e-20F);
      const double any =
          partners < 1 ? partners * std::min(each, 1.0) : ChanceOfAny(each, partners);
      thinned = {thinned[0] + std::min(partners, 1.0), thinned[1] + any};
      const auto found = static_cast<float>(matches.chances[j++] * any);
      factors[i] = matching ? found : 1 - found;
    }
    const FoldedJoin having = folder.Fold(start, own, Folder::Goal::kMatches);
    const double unscaled =
        having.tables[host]->scale > 0 ? table.scale / having.tables[host]->scale : 0;
    const double with_partner = having.tables[host]->rows * unscaled *
                                (thinned[0] > 0 ? thinned[1] / thinned[0] : std::min(each, 1.0));
    const double matched =
        table.rows > 0 ? std::min(1.0, matches.share * with_partner / table.rows) : 0;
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
      if (ReturnsLeftOnly(type)) break;
      JoinBlock joined = CrossBlocks(a, b);
      if (IsTooLarge(joined)) return std::nullopt;
      const Outcome outcome = Apply(joined, join.conditions, why);
      if (outcome == Outcome::kUnknownEquality) return std::nullopt;
      if (outcome == Outcome::kApplied) result.blocks.push_back(std::move(joined));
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
  why.rule = type == JoinType::kSemi   ? "left rows that have a match, key by key"
             : type == JoinType::kAnti ? "left rows that have no match, key by key"
             : std::ranges::all_of(result.blocks, IsWhole)
                 ? "joined row by row, as the tables are kept whole"
                 : "summed over heavy and hash-sampled keys, with pass rates from the row samples";
  return result;
}

}  // namespace statstore::estimator

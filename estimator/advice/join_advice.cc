#include "estimator/advice/join_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "estimator/guarantees/keys.h"
#include "estimator/relation/synopsis_index.h"
#include "estimator/sql/query_limits.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

constexpr size_t kMostWarnings = 20;
// A key is heavy if it has this share of its table's rows, and this many times its due.
constexpr double kHeavyShare = 0.01;
constexpr double kHeavyMultiple = 10;
// Distinct counts are inexact, so a few more rows than values are no proof of repeats.
constexpr double kClearlyRepeated = 1.1;

void Warn(std::vector<std::string>& warnings, std::string text) {
  if (warnings.size() < kMostWarnings && std::ranges::count(warnings, text) == 0) {
    warnings.push_back(std::move(text));
  }
}

// What the synopsis says of exactly these columns, if they come from one scan.
const SynopsisIndex::Facts* FactsAbout(const std::vector<ColumnId>& ids,
                                       const ColumnTable& columns) {
  const auto& origin = columns[ids[0]].origin;
  if (!origin || origin->synopsis == nullptr) return nullptr;
  std::vector<size_t> positions;
  positions.reserve(ids.size());
  for (const ColumnId id : ids) positions.push_back(id - origin->scan);
  for (const SynopsisIndex::Facts& facts : origin->synopsis->facts()) {
    if (std::ranges::is_permutation(facts.positions, positions)) return &facts;
  }
  return nullptr;
}

bool Repeats(const Relation& side, const std::vector<ColumnId>& ids, const ColumnTable& columns) {
  if (side.rows <= 1 || FindKeyWithin(side.keys, ids, columns) != nullptr) return false;
  if (const auto* facts = FactsAbout(ids, columns);
      facts != nullptr && facts->stats->uniqueness == Uniqueness::kRepeats) {
    return true;
  }
  double values = 1;
  for (const ColumnId id : ids) {
    const ColumnEstimate& column = columns[id];
    values *= column.distinct && column.NonNullShare() > 0
                  ? column.distinct->present / column.NonNullShare()
                  : HUGE_VAL;
  }
  return side.rows > values * kClearlyRepeated;
}

void WarnOfHeavyKey(const std::vector<ColumnId>& ids, const ColumnTable& columns,
                    std::vector<std::string>& warnings) {
  const SynopsisIndex::Facts* facts = ids.size() == 1 ? FactsAbout(ids, columns) : nullptr;
  if (facts == nullptr || facts->heaviest == nullptr) return;
  const ColumnEstimate& column = columns[ids[0]];
  const auto count = static_cast<double>(facts->heaviest->count);
  const double share = count / static_cast<double>(column.origin.value().synopsis->synopsis().rows);
  if (share < kHeavyShare || !column.distinct || share * column.distinct->base < kHeavyMultiple) {
    return;
  }
  Warn(warnings, fmt::format("heavy key: {} = {} has {} rows, {:.0f}% of its table", column.name,
                             FormatKept(facts->heaviest->value, facts->stats->type()),
                             FormatFigure(count), 100 * share));
}

}  // namespace

JoinNest::Input JoinNest::Input::Of(std::string name, const Relation& relation) {
  Input input{std::move(name), relation.rows, relation.columns, relation.upper_bound,
              relation.frequencies};
  for (const Key& key : relation.keys) {
    if (key.evidence == Evidence::kProved) input.frequencies.push_back({key.columns, 1});
  }
  return input;
}

JoinNest JoinNest::Join(const JoinNest& left, const JoinNest& right,
                        const std::vector<Expr>& conditions, double selectivity,
                        const JoinCondition& sorted) {
  JoinNest nest = left;
  nest.inputs.insert(nest.inputs.end(), right.inputs.begin(), right.inputs.end());
  if (nest.inputs.size() > kMostNestedInputs) return nest;
  for (const Edge& edge : right.edges) {
    nest.edges.push_back({edge.inputs << left.inputs.size(), edge.selectivity, edge.equated});
  }
  for (const Expr& condition : conditions) {
    Edge edge{0, std::pow(selectivity, 1 / static_cast<double>(conditions.size()))};
    for (const ColumnId id : ColumnsOf(condition)) {
      for (size_t i = 0; i < nest.inputs.size(); ++i) {
        if (std::ranges::binary_search(nest.inputs[i].columns, id)) edge.inputs |= TableSet{1} << i;
      }
    }
    const auto equality = std::ranges::find(sorted.equalities, &condition, &JoinEquality::conjunct);
    if (equality != sorted.equalities.end() && equality->is_plain) {
      edge.equated = {condition.args[0].column, condition.args[1].column};
    }
    nest.edges.push_back(edge);
  }
  return nest;
}

double JoinNest::Rows(TableSet within) const {
  double rows = 1;
  for (size_t i = 0; i < inputs.size(); ++i) {
    rows = std::min(rows * (Holds(within, i) ? inputs[i].rows : 1), kMaxRows);
  }
  for (const Edge& edge : edges) rows *= (edge.inputs & ~within) == 0 ? edge.selectivity : 1;
  return rows;
}

std::vector<std::string> JoinNest::BestOrder(const std::function<double(TableSet)>& rows) const {
  struct Path {
    // Cross products count first.
    std::pair<int, double> cost{INT32_MAX, 0};
    size_t last = 0;
  };
  const auto joins = [&](TableSet before, size_t next) {
    return std::ranges::any_of(edges, [&](const Edge& edge) {
      return Holds(edge.inputs, next) && (edge.inputs & ~before) == TableSet{1} << next &&
             (edge.inputs & before) != 0;
    });
  };
  const TableSet all = (TableSet{1} << inputs.size()) - 1;
  std::vector<Path> best(all + 1);
  for (TableSet set = 1; set <= all; ++set) {
    for (size_t last = 0; last < inputs.size(); ++last) {
      if (!Holds(set, last)) continue;
      const TableSet before = set & ~(TableSet{1} << last);
      std::pair<int, double> cost = before == 0 ? std::pair(0, 0.0) : best[before].cost;
      cost.first += before == 0 || joins(before, last) ? 0 : 1;
      if (cost <= best[set].cost) best[set] = {cost, last};
    }
    if (set != all && !std::has_single_bit(set)) {
      best[set].cost.second += best[set].cost.first == 0 ? rows(set) : Rows(set);
    }
  }
  std::vector<std::string> order(inputs.size());
  for (TableSet set = all; set != 0; set &= ~(TableSet{1} << best[set].last)) {
    order[std::popcount(set) - 1] = inputs[best[set].last].name;
  }
  return order;
}

void WarnOfJoin(const JoinCondition& condition, const BySide<Relation>& inputs,
                const ColumnTable& columns, std::vector<std::string>& warnings) {
  const BySide<std::vector<ColumnId>> on = {condition.PlainColumns(kLeftSide),
                                            condition.PlainColumns(kRightSide)};
  if (on[kLeftSide].empty()) return;
  if (Repeats(inputs[kLeftSide], on[kLeftSide], columns) &&
      Repeats(inputs[kRightSide], on[kRightSide], columns)) {
    std::vector<std::string> equalities;
    equalities.reserve(condition.equalities.size());
    for (const JoinEquality& equality : condition.equalities) {
      equalities.push_back(FormatExpression(*equality.conjunct));
    }
    Warn(warnings, fmt::format("many-to-many join on {}: keys repeat on both sides",
                               fmt::join(equalities, " AND ")));
  }
  for (const size_t side : {kLeftSide, kRightSide}) WarnOfHeavyKey(on[side], columns, warnings);
}

}  // namespace statstore::estimator

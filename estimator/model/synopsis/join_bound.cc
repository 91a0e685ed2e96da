#include "estimator/model/synopsis/join_bound.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace statstore::estimator {
namespace {

using Degrees = std::vector<SynopsisIndex::DegreeRun>;

// A float counts exactly up to here. Beyond, a sum over one table's kept rows can be so much short.
constexpr double kExactInFloat = 0x1p24;
constexpr double kRoundingOfFold = 1.025;

// What is guaranteed of a table and of what has been joined to it.
struct Ceiling {
  double rows;
  double own_rows;
  double rows_per_own;
};

// Of each counted column or group among `ids`. More columns can only make values repeat less.
std::vector<const Degrees*> DegreesOn(const FilteredTable& table,
                                      const std::vector<ColumnId>& ids) {
  std::vector<const Degrees*> found;
  for (const SynopsisIndex::Facts& facts : table.index->facts()) {
    const bool is_among = std::ranges::all_of(facts.positions, [&](size_t position) {
      return std::ranges::count(ids, table.first_column + position) > 0;
    });
    if (is_among) found.push_back(&facts.degrees);
  }
  return found;
}

// The most pairs arise if each side has its most frequent keys, and those of equal rank are equal
// (Deeds, Suciu and Balazinska, SafeBound, SIGMOD 2023).
double MostPairs(const BySide<const Degrees*>& degrees, BySide<double> rows) {
  BySide<size_t> run{};
  BySide<double> used{};
  double pairs = 0;
  while (run[0] < degrees[0]->size() && run[1] < degrees[1]->size() && rows[0] > 0 && rows[1] > 0) {
    BySide<double> degree{};
    double keys = HUGE_VAL;
    for (const size_t side : {kLeftSide, kRightSide}) {
      const SynopsisIndex::DegreeRun& current = (*degrees[side])[run[side]];
      degree[side] = std::clamp(current.degree, 1.0, std::max(rows[side], 1.0));
      keys = std::min(
          {keys, current.keys - used[side], std::max(1.0, std::floor(rows[side] / degree[side]))});
    }
    pairs += keys * degree[0] * degree[1];
    for (const size_t side : {kLeftSide, kRightSide}) {
      rows[side] -= keys * degree[side];
      used[side] += keys;
      if (used[side] < (*degrees[side])[run[side]].keys) continue;
      used[side] = 0;
      ++run[side];
    }
  }
  return pairs;
}

// Joins the second table to the first.
Ceiling JoinCeilings(const FoldedJoin& join, BySide<size_t> pair,
                     const std::vector<Ceiling>& ceilings) {
  const EqualColumns::Classes shared = join.equal.Of(pair[0]) & join.equal.Of(pair[1]);
  const Ceiling& host = ceilings[pair[0]];
  const Ceiling& leaf = ceilings[pair[1]];
  BySide<std::vector<const Degrees*>> degrees;
  BySide<double> partners{};
  for (const size_t side : {kLeftSide, kRightSide}) {
    const Ceiling& own = ceilings[pair[side]];
    degrees[side] = DegreesOn(*join.tables[pair[side]], join.equal.Columns(pair[side], shared));
    partners[side] = own.rows;
    for (const Degrees* runs : degrees[side]) {
      partners[side] =
          std::min(partners[side], runs->empty() ? 0 : runs->front().degree * own.rows_per_own);
    }
  }
  double rows = std::min(host.rows * partners[1], leaf.rows * partners[0]);
  for (const Degrees* left : degrees[0]) {
    for (const Degrees* right : degrees[1]) {
      rows = std::min(rows, MostPairs({left, right}, {host.own_rows, leaf.own_rows}) *
                                host.rows_per_own * leaf.rows_per_own);
    }
  }
  return {rows, std::min(host.own_rows, rows), std::min(rows, host.rows_per_own * partners[1])};
}

}  // namespace

std::optional<double> BoundOfJoin(Folder& folder, const JoinBlock& block, TableSet within) {
  FoldedJoin join = folder.Fold(folder.StartCertain(block, within));
  std::vector<Ceiling> ceilings(join.tables.size());
  for (const size_t index : Members(join.rest)) {
    const FilteredTable& table = *join.tables[index];
    // Past this, the folds have cut their figures short.
    if (table.most_rows >= kMostRowsPerKey) return std::nullopt;
    ceilings[index] = {table.most_rows, std::min(table.most_rows, table.most_own_rows),
                       table.most_chance};
  }
  // What joins a table to others than its neighbour is left out, which can only add rows.
  while (!std::has_single_bit(join.rest)) {
    std::optional<std::tuple<bool, bool, double, BySide<size_t>>> best;
    for (const size_t host : Members(join.rest)) {
      for (const size_t leaf : Members(join.rest & ~(TableSet{1} << host))) {
        const bool is_cross = (join.equal.Of(host) & join.equal.Of(leaf)) == 0;
        const std::tuple choice(is_cross, !join.IsLeaf(leaf, host),
                                JoinCeilings(join, {host, leaf}, ceilings).rows,
                                BySide<size_t>{host, leaf});
        if (!best || choice < *best) best = choice;
      }
    }
    const BySide<size_t> pair = std::get<BySide<size_t>>(*best);
    ceilings[pair[0]] = JoinCeilings(join, pair, ceilings);
    if (ceilings[pair[0]].rows >= kMostRowsPerKey) return std::nullopt;
    join.rest &= ~(TableSet{1} << pair[1]);
  }
  const double rows = ceilings[std::countr_zero(join.rest)].rows;
  return std::floor(
      rows < kExactInFloat ? rows : rows * std::pow(kRoundingOfFold, std::popcount(within) - 1));
}

}  // namespace statstore::estimator

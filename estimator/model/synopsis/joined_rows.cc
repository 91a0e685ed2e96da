#include "estimator/model/synopsis/joined_rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "estimator/relation/key_numbering.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

// A table that nothing is read from, and that leads to no other, is taken to treat all rows alike.
void DropUnwantedLeaves(FoldedJoin& join, TableSet wanted) {
  for (TableSet before = 0; join.rest != std::exchange(before, join.rest);) {
    for (const size_t table : Members(join.rest & ~wanted)) {
      const auto is_neighbour = [&](size_t other) { return join.IsLeaf(table, other); };
      if (join.equal.Shared(table, join.rest) == 0 ||
          std::ranges::any_of(Members(join.rest), is_neighbour)) {
        join.rest &= ~(TableSet{1} << table);
      }
    }
  }
}

// A table that is reached, and one that is not, which share the most columns.
BySide<size_t> NextStep(const FoldedJoin& join, TableSet reached) {
  std::pair<int, BySide<size_t>> best{-1, {}};
  for (const size_t from : Members(reached)) {
    for (const size_t to : Members(join.rest & ~reached)) {
      const int shared = std::popcount(join.equal.Of(from) & join.equal.Of(to));
      if (shared > best.first) best = {shared, {from, to}};
    }
  }
  return best.second;
}

}  // namespace

JoinedRows::JoinedRows(Folder& folder, const FoldedJoin& start, TableSet wanted, size_t most) {
  FoldedJoin join = folder.Fold(start, wanted);
  const auto is_whole = [&](size_t table) { return join.tables[table]->is_whole(); };
  const TableSet all = join.rest;
  DropUnwantedLeaves(join, wanted);
  is_complete_ = join.rest == all && std::ranges::all_of(Members(all), [&](size_t table) {
                   return is_whole(table) && join.tables[table]->scale == 1;
                 });
  tables_ = join.tables;
  // The walk starts from the largest table, at those of its rows that have partners.
  const size_t root = std::ranges::max(Members(join.rest), {}, [&](size_t table) {
    return std::pair(!is_whole(table), tables_[table]->synopsis().rows);
  });
  TableSet reached = TableSet{1} << root;
  const FoldedJoin matched = folder.Fold(join, reached);
  Extend(root, root, std::nullopt, matched.tables[root]->passing,
         matched.rest == reached ? most : SIZE_MAX);
  while (reached != join.rest) {
    const auto [from, to] = NextStep(join, reached);
    const EqualColumns::Classes shared = join.equal.Of(from) & join.equal.Of(to);
    const auto keys = shared != 0 ? join.equal.Keys(tables_, {from, to}) : std::nullopt;
    Extend(to, from, keys, tables_[to]->passing, most);
    for (const EqualColumns::Member& own : join.equal.members()) {
      if (own.table != to || (keys && (own.its_class & shared) != 0 && !join.equal.Repeats(to)))
        continue;
      for (const EqualColumns::Member& other : join.equal.members()) {
        if (other.its_class == own.its_class && Holds(reached, other.table))
          DropUnequal(own, other);
      }
    }
    reached |= TableSet{1} << to;
  }
}

void JoinedRows::Extend(size_t table, size_t from,
                        const std::optional<BySide<const KeyIndex*>>& keys,
                        std::span<const uint32_t> rows, size_t most) {
  const FilteredTable& added = *tables_[table];
  std::vector<std::span<const uint32_t>> partners(weights_.size(), rows);
  const KeyNumbering::Groups groups =
      keys ? (*keys)[1]->Numbering().Group(rows) : KeyNumbering::Groups();
  if (keys) {
    const KeyNumbering& numbering = (*keys)[0]->Numbering();
    const auto link = numbering.LinkTo((*keys)[1]->Numbering());
    std::ranges::transform(rows_.at(from), partners.begin(), [&](uint32_t row) {
      return groups.Of((*link)[numbering.of_row()[row]]);
    });
  }
  size_t total = 0;
  for (size_t i = 0; i < partners.size(); ++i) {
    if (weights_[i] == 0) partners[i] = {};
    total += partners[i].size();
  }
  // Past the limit, steps of random lengths go through all the pairs.
  const size_t stride = total <= most ? 1 : total / most + 1;
  is_complete_ &= stride == 1;
  std::vector<float> chances(added.chances.empty() ? 0 : added.synopsis().weights.size());
  for (size_t i = 0; i < added.chances.size(); ++i) chances[added.passing[i]] = added.chances[i];
  const std::vector<uint32_t>* twin = nullptr;
  for (const auto& [earlier, its_rows] : rows_) {
    if (tables_[earlier]->index == added.index) twin = &its_rows;
  }

  std::vector<uint32_t> parents;
  std::vector<uint32_t> taken;
  std::vector<double> weights;
  for (size_t i = 0, next = 0; i < partners.size(); next -= partners[i++].size()) {
    for (; next < partners[i].size();
         next += stride == 1 ? 1 : 1 + Scramble(taken.size() + 1) % (2 * stride - 1)) {
      const uint32_t row = taken.emplace_back(partners[i][next]);
      parents.push_back(i);
      // In a join of a table with itself, a sampled row is sure to meet itself.
      const float stands_for =
          twin != nullptr && (*twin)[i] == row ? 1 : added.synopsis().weights[row];
      weights.push_back(weights_[i] * stands_for * (chances.empty() ? 1 : chances[row]));
    }
  }
  for (auto& [earlier, its_rows] : rows_) {
    std::vector<uint32_t> repeated(parents.size());
    std::ranges::transform(parents, repeated.begin(), [&](uint32_t i) { return its_rows[i]; });
    its_rows = std::move(repeated);
  }
  rows_[table] = std::move(taken);
  weights_ = std::move(weights);
}

void JoinedRows::DropUnequal(const EqualColumns::Member& a, const EqualColumns::Member& b) {
  const KeyNumbering& own = tables_[a.table]->Key({a.column})->Numbering();
  const KeyNumbering& other = tables_[b.table]->Key({b.column})->Numbering();
  const auto link = own.LinkTo(other);
  const BySide<std::span<const uint32_t>> rows = {rows_.at(a.table), rows_.at(b.table)};
  for (size_t i = 0; i < weights_.size(); ++i) {
    const uint32_t key = other.of_row()[rows[1][i]];
    if (key == other.none() || (*link)[own.of_row()[rows[0][i]]] != key) weights_[i] = 0;
  }
}

std::optional<CodedColumn> JoinedRows::Column(ColumnId id) {
  for (const auto& [table, rows] : rows_) {
    const IndexedColumn* column = tables_[table]->Column(id);
    if (column == nullptr) continue;
    const auto [codes, is_new] = codes_.try_emplace(id, rows.size());
    if (is_new) {
      std::ranges::transform(rows, codes->second.begin(),
                             [&](uint32_t row) { return column->codes[row]; });
    }
    return CodedColumn{column->type, column->dictionary, codes->second, column->rests};
  }
  return std::nullopt;
}

std::optional<JoinedRows::Trial> JoinedRows::Keep(const Expr& condition) {
  if (weights_.empty()) return Trial();
  const auto truths =
      TruthByRow(condition, std::bind_front(&JoinedRows::Column, this), weights_.size());
  if (!truths) return std::nullopt;
  Trial trial;
  double squares = 0;
  for (size_t i = 0; i < weights_.size(); ++i) {
    trial.tried += weights_[i];
    squares += weights_[i] * weights_[i];
    if ((*truths)[i] != Truth::kTrue) weights_[i] = 0;
    trial.passed += weights_[i];
  }
  const double per_weight = squares > 0 ? trial.tried / squares : 0;
  return Trial{trial.passed * per_weight, trial.tried * per_weight};
}

}  // namespace statstore::estimator

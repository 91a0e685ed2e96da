#include "estimator/model/synopsis/folder.h"

#include <algorithm>
#include <numeric>

#include "common/call_context.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/reconcile.h"
#include "estimator/relation/key_numbering.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

void RenameColumn(Expr& expr, ColumnId to) {
  if (expr.is_column()) expr.column = to;
  for (Expr& arg : expr.args) RenameColumn(arg, to);
}

template <typename Test>
bool ReadsOnly(const Expr& condition, const Test& is_allowed) {
  return !AnyPart(condition,
                  [&](const Expr& part) { return part.is_column() && !is_allowed(part.column); });
}

// Over the passing rows: the sum of what each stands for, the sum of the squares, and the largest.
// Several sums at once need not wait for one another.
struct Totals {
  explicit Totals(const FilteredTable& table) {
    constexpr size_t kLanes = 8;
    std::array<double, kLanes> sums{};
    std::array<double, kLanes> squares{};
    std::array<float, kLanes> largest{};
    const auto add_all = [&](const auto& weight_at) {
      const size_t count = table.passing.size();
      const auto add = [&](size_t lane, float weight) {
        sums[lane] += weight;
        squares[lane] += static_cast<double>(weight) * weight;
        largest[lane] = std::max(largest[lane], weight);
      };
      size_t i = 0;
      for (; i + kLanes <= count; i += kLanes) {
        for (size_t lane = 0; lane < kLanes; ++lane) add(lane, weight_at(i + lane));
      }
      for (; i < count; ++i) add(0, weight_at(i));
    };
    const float* const weights = table.synopsis().weights.data();
    const uint32_t* const rows = table.passing.data();
    const float* const chances = table.chances.data();
    if (table.chances.empty()) {
      add_all([=](size_t i) { return weights[rows[i]]; });
    } else if (table.is_whole()) {
      add_all([=](size_t i) { return chances[i]; });
    } else {
      add_all([=](size_t i) { return weights[rows[i]] * chances[i]; });
    }
    weight = {std::reduce(sums.begin(), sums.end()), std::reduce(squares.begin(), squares.end())};
    most = std::ranges::max(largest);
  }

  Observation weight;
  float most;
};

// Folds that keep the fewest rows come first, as they make the later ones quick.
std::pair<size_t, double> CostOfFold(const FilteredTable& host, const FilteredTable& leaf) {
  return {host.passing.size(), static_cast<double>(leaf.passing.size()) /
                                   static_cast<double>(leaf.synopsis().weights.size())};
}

}  // namespace

bool FoldedJoin::IsLeaf(size_t table, size_t neighbour) const {
  const EqualColumns::Classes shared = equal.Shared(table, rest);
  return table != neighbour && shared != 0 && (shared & ~equal.Of(neighbour)) == 0 &&
         !equal.Repeats(table) && !equal.Repeats(neighbour);
}

Folder::Ptr Folder::Narrow(const Ptr& table, const Expr& condition) {
  const auto is_same = [&](const Expr& other) { return SameExpression(condition, other); };
  if (std::ranges::any_of(table->evaluated, is_same)) return table;
  auto& known = memory_.narrowed[table];
  for (const auto& [applied, result] : known) {
    if (is_same(applied)) return result;
  }
  const auto narrowed = std::make_shared<FilteredTable>(*table);
  Reasoning unused;
  narrowed->Filter({condition}, columns_, unused);
  memory_.bytes += narrowed->passing.capacity() * sizeof(uint32_t);
  return known.emplace_back(condition, narrowed).second;
}

// A condition on a join column holds for the columns equal to it.
void Folder::Spread(const JoinBlock& block, const EqualColumns::Member& from,
                    const EqualColumns::Member& to, FoldedJoin& join) {
  const FilteredTable& source = *block.tables[from.table];
  if (from.column == to.column || !source.IsStored(from.column) ||
      !block.tables[to.table]->IsStored(to.column)) {
    return;
  }
  for (const Expr& condition : source.evaluated) {
    if (!ReadsOnly(condition, [&](ColumnId id) { return id == from.column; })) continue;
    Expr copy = condition;
    RenameColumn(copy, to.column);
    join.tables[to.table] = Narrow(join.tables[to.table], copy);
  }
}

FoldedJoin Folder::Start(const JoinBlock& block, const std::vector<ColumnEquality>& equalities,
                         TableSet within) {
  CallContext::Current().Check();
  if (memory_.bytes > kMostRememberedBytes) memory_ = {};
  FoldedJoin join{block.tables, {block, equalities, within}, within};
  for (const auto& [condition, columns_of_or] : block.implied) {
    if ((block.OwnersOf(columns_of_or).value() & ~within) != 0) continue;
    Ptr& table = join.tables[block.OwnerOf(ColumnsOf(*condition)[0])];
    table = Narrow(table, *condition);
  }
  for (const EqualColumns::Member& from : join.equal.members()) {
    for (const EqualColumns::Member& to : join.equal.members()) {
      if (from.its_class == to.its_class) Spread(block, from, to, join);
    }
  }
  return join;
}

FoldedJoin Folder::Start(const JoinBlock& block, TableSet within) {
  return Start(block, block.equalities, within);
}

FoldedJoin Folder::StartCertain(const JoinBlock& block, TableSet within) {
  FoldedJoin join = Start(block, block.sure_equalities, within);
  for (Ptr& table : join.tables) {
    if (table->ceiling) table = table->ceiling;
  }
  return join;
}

Folder::Ptr Folder::ByKey(const Side& side) {
  const FilteredTable& table = *side.first;
  Ptr narrowed;
  for (const Expr& condition : table.evaluated) {
    const bool reads_key = ReadsOnly(condition, [&](ColumnId id) {
      return std::ranges::count(side.second->positions(), id - table.first_column) > 0;
    });
    if (!reads_key) continue;
    if (!narrowed) {
      Ptr& unfiltered = memory_.unfiltered[{table.index, table.first_column}];
      if (!unfiltered || unfiltered->derived != table.derived) {
        unfiltered = std::make_shared<FilteredTable>(table.Unfiltered());
      }
      narrowed = unfiltered;
    }
    narrowed = Narrow(narrowed, condition);
  }
  return narrowed;
}

std::span<const float> Folder::RowsByKey(const Side& side, Goal goal) {
  const KeyNumbering& numbering = side.second->Numbering();
  const bool is_unfiltered = !side.first || side.first->is_unfiltered();
  if (is_unfiltered && goal == Goal::kRows) return numbering.counted();
  const auto [entry, is_new] = memory_.rows_by_key.try_emplace({side, goal});
  std::vector<float>& rows = entry->second;
  if (!is_new) return rows;
  memory_.bytes += (numbering.none() + 1) * sizeof(float);
  if (is_unfiltered) {
    rows = numbering.counted();
  } else {
    const FilteredTable& table = *side.first;
    rows.resize(numbering.none() + 1);
    const uint32_t* const keys = numbering.of_row().data();
    for (size_t i = 0; i < table.passing.size(); ++i)
      rows[keys[table.passing[i]]] += table.Chance(i);
    rows.back() = 0;
  }
  if (goal == Goal::kMatches) {
    for (float& count : rows) count = std::min(count, 1.0F);
  }
  return rows;
}

const FanOut& Folder::FanOutOf(const Side& host, const Side& leaf, Goal goal) {
  const Side by_key{ByKey(host), host.second};
  if (const auto found = memory_.fan_outs.find({by_key, leaf, goal});
      found != memory_.fan_outs.end()) {
    return found->second;
  }
  memory_.bytes += host.second->Numbering().none() * sizeof(float);
  const FanOut::Whole whole{*leaf.second, RowsByKey(leaf, goal),
                            RowsByKey({ByKey(leaf), leaf.second}, goal)};
  return memory_.fan_outs
      .try_emplace({by_key, leaf, goal},
                   FanOut::Sampled{*host.first, *host.second, by_key.first.get()}, whole)
      .first->second;
}

template <typename Lookup>
std::shared_ptr<FilteredTable> Folder::Multiply(const Side& host, const Lookup& fan_out) {
  const FilteredTable& table = *host.first;
  const size_t count = table.passing.size();
  spare_rows_.resize(std::max(spare_rows_.size(), count));
  spare_chances_.resize(spare_rows_.size());
  const uint32_t* const keys = host.second->Numbering().of_row().data();
  const uint32_t* const passing = table.passing.data();
  const float* const before = table.chances.empty() ? nullptr : table.chances.data();
  uint32_t* const rows = spare_rows_.data();
  float* const chances = spare_chances_.data();
  size_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const float chance = fan_out(keys[passing[i]]) * (before != nullptr ? before[i] : 1);
    rows[kept] = passing[i];
    chances[kept] = std::min(chance, kMostRowsPerKey);
    kept += chance > 0 ? 1 : 0;
  }
  memory_.bytes += kept * (sizeof(uint32_t) + sizeof(float));
  return std::make_shared<FilteredTable>(table, std::span(rows, kept), std::span(chances, kept));
}

Folder::Ptr Folder::Absorb(const Side& host, const Side& leaf, Goal goal) {
  Ptr& remembered = memory_.absorbed[{host, leaf, goal}];
  if (remembered) return remembered;
  const FilteredTable& before = *host.first;
  const double scale = goal == Goal::kRows ? leaf.first->scale : std::min(1.0, leaf.first->scale);
  if (before.is_whole()) {
    const auto link = host.second->Numbering().LinkTo(leaf.second->Numbering());
    const auto after = Multiply(host, [rows = RowsByKey(leaf, goal).data(), link = link->data()](
                                          uint32_t key) { return rows[link[key]]; });
    after->scale *= scale;
    const Totals totals(*after);
    after->most_rows = totals.weight.sum;
    after->most_own_rows = static_cast<double>(after->passing.size());
    after->most_chance = totals.most;
    after->rows = std::min(after->most_rows * after->scale, kMaxRows);
    return remembered = after;
  }

  const FanOut& fan_out = FanOutOf(host, leaf, goal);
  const auto after =
      Multiply(host, [by_key = fan_out.by_key().data()](uint32_t key) { return by_key[key]; });
  // The counts tell what the fold does to the whole table, and the sample whether it does the same
  // to the rows that remain.
  const Observation had = Totals(before).weight;
  const Observation has = Totals(*after).weight;
  const double unit = std::max(has.Unit(0), had.Unit(1) * fan_out.typical());
  const double lift = Reconcile(had.sum * fan_out.sampled_mean() / unit, has.sum / unit);
  after->scale *= scale;
  after->rows = std::min(before.rows * scale * fan_out.mean() * lift, kMaxRows);
  const double own_rows = std::min(before.most_own_rows, before.most_rows);
  after->most_rows = std::min({before.most_rows * fan_out.most(),
                               before.most_chance * fan_out.MostJoined(own_rows), kMaxRows});
  after->most_own_rows = std::min(own_rows, fan_out.most_matching());
  after->most_chance = std::min(before.most_chance * fan_out.most(), kMaxRows);
  return remembered = after;
}

FoldedJoin Folder::Fold(FoldedJoin join, TableSet pinned, Goal goal) {
  for (TableSet stuck = 0;;) {
    std::optional<BySide<size_t>> best;
    const auto cost = [&](BySide<size_t> fold) {
      return CostOfFold(*join.tables[fold[0]], *join.tables[fold[1]]);
    };
    const std::vector<size_t> rest = Members(join.rest);
    for (const size_t leaf : rest) {
      if (Holds(pinned | stuck, leaf) || !join.tables[leaf]->is_whole()) continue;
      for (const size_t host : rest) {
        if (join.IsLeaf(leaf, host) && (!best || cost({host, leaf}) < cost(*best)))
          best = {host, leaf};
      }
    }
    if (!best) return join;
    const auto [host, leaf] = *best;
    const auto keys = join.equal.Keys(join.tables, *best);
    if (!keys) {
      stuck |= TableSet{1} << leaf;
      continue;
    }
    join.tables[host] = Absorb({join.tables[host], (*keys)[0]}, {join.tables[leaf], (*keys)[1]},
                               Holds(pinned, host) ? goal : Goal::kRows);
    join.rest &= ~(TableSet{1} << leaf);
  }
}

}  // namespace statstore::estimator

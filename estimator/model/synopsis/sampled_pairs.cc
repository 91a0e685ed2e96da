#include "estimator/model/synopsis/sampled_pairs.h"

#include <algorithm>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/reconcile.h"
#include "estimator/model/synopsis/shrink.h"
#include "estimator/relation/key_numbering.h"

namespace statstore::estimator {

const std::vector<float>& SampledPairs::ChancesOf(const FilteredTable& table) {
  const auto [entry, is_new] = chances_.try_emplace(&table, table.synopsis().weights.size());
  for (size_t i = 0; is_new && i < table.passing.size(); ++i) {
    entry->second[table.passing[i]] = table.Chance(i);
  }
  return entry->second;
}

double SampledPairs::ExpectedShare(const JoinTree& tree, const JoinTree::Member& a,
                                   const JoinTree::Member& b) {
  const TableSet both = TableSet{1} << a.table | TableSet{1} << b.table;
  JoinTree wider = tree;
  for (const size_t index : {a.table, b.table}) {
    const FilteredTable& table = *tree.tables[index];
    FilteredTable::Ptr& unfiltered = unfiltered_[{table.index, table.first_column}];
    if (!unfiltered || unfiltered->derived != table.derived)
      unfiltered = joiner_.Keep(table.Unfiltered());
    wider.tables[index] = unfiltered.get();
  }
  const double all =
      joiner_.Rows(wider, both) * tree.tables[a.table]->scale * tree.tables[b.table]->scale;
  return all > 0 ? joiner_.Rows(tree, both) / all : 0;
}

double SampledPairs::Measure(const JoinTree& tree, const JoinTree::Member& a,
                             const JoinTree::Member& b, const std::vector<Equality>& equalities) {
  const FilteredTable& left = *tree.tables[a.table];
  const FilteredTable& right = *tree.tables[b.table];
  const KeyNumbering& numbering = a.key->Numbering();
  std::vector<KeyNumbering::Pair> pairs =
      *numbering.PairWith(b.key->Numbering(), left.synopsis().outliers, right.synopsis().outliers);
  double factor = 1;
  for (const auto& [columns, prior] : equalities) {
    const KeyNumbering& own = left.Key({columns.first})->Numbering();
    const KeyNumbering& other = right.Key({columns.second})->Numbering();
    const auto link = own.LinkTo(other);
    const auto tried = static_cast<double>(pairs.size());
    std::erase_if(pairs, [&](const KeyNumbering::Pair& pair) {
      const uint32_t key = other.of_row()[pair.other];
      return key == other.none() || (*link)[own.of_row()[pair.own]] != key;
    });
    factor *= Shrink(static_cast<double>(pairs.size()), tried, prior, kResidualPriorStrength);
  }
  if (pairs.empty() || (left.is_unfiltered() && right.is_unfiltered())) return factor;

  // The pairs of one key have rows in common, so they count as one observation.
  const BySide<const float*> chances = {ChancesOf(left).data(), ChancesOf(right).data()};
  Observation seen;
  Observation tried;
  Observation passed;
  for (size_t i = 0; i < pairs.size();) {
    const uint32_t key = numbering.of_row()[pairs[i].own];
    const size_t first = i;
    const double before = passed.sum;
    for (; i < pairs.size() && numbering.of_row()[pairs[i].own] == key; ++i) {
      passed.Add(static_cast<double>(chances[0][pairs[i].own]) * chances[1][pairs[i].other]);
    }
    seen.Add(passed.sum - before);
    tried.Add(static_cast<double>(i - first));
  }
  const double count = tried.sum;
  const double unit =
      std::max(seen.Unit(0), tried.Unit(1) * passed.Unit(left.most_chance * right.most_chance));
  return unit > 0 ? factor * Reconcile(count * ExpectedShare(tree, a, b) / unit, seen.sum / unit)
                  : factor;
}

double SampledPairs::Correct(JoinTree& tree) {
  double factor = 1;
  for (const JoinTree::Variable& variable : tree.variables) {
    const JoinTree::Member* previous = nullptr;
    for (const JoinTree::Member& member : variable) {
      const FilteredTable* table = tree.tables[member.table];
      if (table->is_whole()) continue;
      const JoinTree::Member* partner = std::exchange(previous, &member);
      if (partner == nullptr) continue;
      const FilteredTable* other = tree.tables[partner->table];
      std::vector<Equality> equalities;
      std::vector<ColumnEquality> name;
      std::erase_if(tree.left_over, [&](const Residual& residual) {
        ColumnEquality columns(residual.condition.args[0].column,
                               residual.condition.args[1].column);
        if (!other->Has(columns.first)) std::swap(columns.first, columns.second);
        if (!other->Has(columns.first) || !table->Has(columns.second)) return false;
        equalities.push_back({name.emplace_back(columns), residual.prior});
        return true;
      });
      const auto [known, is_new] = factors_.try_emplace({other, table, name, member.key->id()});
      if (is_new) known->second = Measure(tree, *partner, member, equalities);
      factor *= known->second;
    }
  }
  return factor;
}

}  // namespace statstore::estimator

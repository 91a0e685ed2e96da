#include "estimator/model/synopsis/residual_share.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/shrink.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

// How a table is reached from one that was reached before.
struct WalkStep {
  size_t table;
  // Null for a table that is not joined by a key.
  const KeyIndex* key = nullptr;
  size_t from = 0;
  const KeyIndex* from_key = nullptr;
};

// The steps that lead to the tables `wanted`, from the one with the fewest passing rows.
std::vector<WalkStep> PlanWalk(const JoinTree& tree, TableSet wanted, TableSet within) {
  std::vector<WalkStep> steps;
  TableSet reached = 0;
  while ((wanted & ~reached) != 0) {
    size_t start = std::countr_zero(wanted & ~reached);
    for (size_t table = 0; table < tree.tables.size(); ++table) {
      if (Holds(wanted & ~reached, table) &&
          tree.tables[table]->passing.size() < tree.tables[start]->passing.size()) {
        start = table;
      }
    }
    reached |= TableSet{1} << start;
    steps.push_back({start});
    for (size_t next = steps.size() - 1; next < steps.size(); ++next) {
      for (const JoinTree::Variable& variable : tree.variables) {
        const auto from = std::ranges::find(variable, steps[next].table, &JoinTree::Member::table);
        for (const JoinTree::Member& member : variable) {
          if (from == variable.end() || !Holds(within & ~reached, member.table)) continue;
          reached |= TableSet{1} << member.table;
          steps.push_back({member.table, member.key, from->table, from->key});
        }
      }
    }
  }
  for (size_t i = steps.size(); i-- > 0;) {
    if (Holds(wanted, steps[i].table) && steps[i].key != nullptr) {
      wanted |= TableSet{1} << steps[i].from;
    }
  }
  std::erase_if(steps, [&](const WalkStep& step) { return !Holds(wanted, step.table); });
  return steps;
}

// Weighted combinations of one sampled row from each of some tables.
class Combinations {
 public:
  Combinations(const JoinTree& tree, const std::vector<WalkStep>& steps, bool filtered)
      : tree_(tree), weights_{1} {
    for (const WalkStep& step : steps) Extend(step, filtered);
  }

  // The shares that pass and are tried, scaled to as many equal observations as they are worth.
  std::optional<std::pair<double, double>> Try(const Expr& condition) {
    std::deque<std::vector<uint32_t>> gathered;
    const ColumnFinder find = [&](ColumnId id) -> std::optional<CodedColumn> {
      for (const auto& [table, rows] : rows_) {
        const IndexedColumn* column = tree_.tables[table]->Column(id);
        if (column == nullptr) continue;
        std::vector<uint32_t>& codes = gathered.emplace_back(rows.size());
        std::ranges::transform(rows, codes.begin(),
                               [&](uint32_t row) { return column->codes[row]; });
        return CodedColumn{column->type, column->dictionary, codes};
      }
      return std::nullopt;
    };
    const auto truths = weights_.empty() ? Truths() : TruthByRow(condition, find, weights_.size());
    if (!truths) return std::nullopt;
    double passed = 0;
    double tried = 0;
    double squares = 0;
    for (size_t i = 0; i < weights_.size(); ++i) {
      tried += weights_[i];
      squares += weights_[i] * weights_[i];
      if ((*truths)[i] == Truth::kTrue) {
        passed += weights_[i];
      } else {
        weights_[i] = 0;
      }
    }
    return squares > 0 ? std::pair(passed * tried / squares, tried * tried / squares)
                       : std::pair(0.0, 0.0);
  }

 private:
  void Extend(const WalkStep& step, bool filtered) {
    const FilteredTable& table = *tree_.tables[step.table];
    const std::vector<float>& row_weights = table.synopsis().weights;
    std::vector<float> chances(row_weights.size(), filtered ? 0 : 1);
    for (size_t i = 0; filtered && i < table.passing.size(); ++i) {
      chances[table.passing[i]] = table.Chance(i);
    }
    std::vector<KeyIndex::HashedRow> candidates;
    if (step.key != nullptr) {
      std::ranges::copy_if(step.key->RowsByHash(), std::back_inserter(candidates),
                           [&](auto& one) { return chances[one.row] > 0; });
    } else {
      for (uint32_t row = 0; row < chances.size(); ++row) {
        if (chances[row] > 0) candidates.push_back({0, row});
      }
    }

    const size_t each =
        std::max<size_t>(1, kMostCombinations / std::max<size_t>(1, weights_.size()));
    const size_t most =
        step.key != nullptr ? std::clamp<size_t>(each, 2, kMostPartnersPerRow) : each;
    std::map<size_t, std::vector<uint32_t>> rows;
    std::vector<size_t> parents;
    std::vector<double> weights;
    std::vector<uint32_t>& added = rows[step.table];
    for (size_t i = 0; i < weights_.size() && weights.size() < 2 * kMostCombinations; ++i) {
      std::span<const KeyIndex::HashedRow> partners = candidates;
      if (step.key != nullptr) {
        const uint64_t hash = step.from_key->RowHashes()[rows_.at(step.from)[i]];
        partners = std::ranges::equal_range(candidates, hash, {}, &KeyIndex::HashedRow::hash);
      }
      const size_t taken = std::min(partners.size(), most);
      const uint64_t offset = Scramble(i + (step.table << 32));
      for (size_t j = 0; j < taken; ++j) {
        const uint32_t row = partners[(offset + j * partners.size() / taken) % partners.size()].row;
        // In a join of a table with itself, a sampled row is sure to meet itself.
        const bool repeated = std::ranges::any_of(rows_, [&](const auto& earlier) {
          return tree_.tables[earlier.first]->index == table.index && earlier.second[i] == row;
        });
        added.push_back(row);
        parents.push_back(i);
        weights.push_back(weights_[i] * chances[row] * (repeated ? 1 : row_weights[row]) *
                          static_cast<double>(partners.size()) / static_cast<double>(taken));
      }
    }
    for (const auto& [earlier, old_rows] : rows_) {
      std::vector<uint32_t>& copied = rows[earlier];
      for (const size_t parent : parents) copied.push_back(old_rows[parent]);
    }
    rows_ = std::move(rows);
    weights_ = std::move(weights);
  }

  const JoinTree& tree_;
  // By table.
  std::map<size_t, std::vector<uint32_t>> rows_;
  std::vector<double> weights_;
};

}  // namespace

TableSet TablesRead(const JoinTree& tree, const Expr& condition) {
  TableSet read = 0;
  for (const ColumnId id : ColumnsOf(condition)) {
    for (size_t table = 0; table < tree.tables.size(); ++table) {
      if (tree.tables[table]->Has(id)) read |= TableSet{1} << table;
    }
  }
  return read;
}

double ResidualShare(const JoinTree& tree, const std::vector<Residual>& residuals,
                     TableSet tables) {
  std::map<TableSet, std::vector<const Residual*>> by_tables;
  for (const auto* list : {&tree.left_over, &residuals}) {
    for (const Residual& residual : *list) {
      const TableSet read = TablesRead(tree, residual.condition);
      if ((read & ~tables) == 0) by_tables[read].push_back(&residual);
    }
  }
  double share = 1;
  for (const auto& [read, conditions] : by_tables) {
    const std::vector<WalkStep> steps = PlanWalk(tree, read, tables);
    Combinations filtered(tree, steps, true);
    std::optional<Combinations> unfiltered;
    // Each is tried on the combinations that passed those before it.
    for (size_t i = 0; i < conditions.size(); ++i) {
      double rate = conditions[i]->prior;
      const auto outcome = filtered.Try(conditions[i]->condition);
      if (outcome && outcome->first < kEnoughPasses && !unfiltered) {
        unfiltered.emplace(tree, steps, false);
        for (size_t earlier = 0; earlier < i; ++earlier) {
          unfiltered->Try(conditions[earlier]->condition);
        }
      }
      for (const auto& tried :
           {unfiltered ? unfiltered->Try(conditions[i]->condition) : std::nullopt, outcome}) {
        if (tried) rate = Shrink(tried->first, tried->second, rate, kResidualPriorStrength);
      }
      share *= rate;
    }
  }
  return share;
}

}  // namespace statstore::estimator

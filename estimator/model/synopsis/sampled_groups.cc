#include "estimator/model/synopsis/sampled_groups.h"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>
#include <set>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/derived_column.h"
#include "estimator/model/synopsis/folder.h"
#include "estimator/model/synopsis/grouped_rows.h"
#include "estimator/sql/query_limits.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

struct SeenGroups {
  double seen = 0;
  double unseen = 0;
  // The rows that they were seen in.
  double rows = 0;
};

// Chao's estimate for a sample drawn without replacement (Chao and Lin, Biometrics 68, 2012).
SeenGroups CountSeen(const Synopsis& synopsis, const std::vector<const IndexedColumn*>& columns,
                     const std::vector<uint32_t>& rows) {
  std::vector<uint64_t> hashes(rows.size());
  for (const IndexedColumn* column : columns) {
    for (size_t i = 0; i < rows.size(); ++i) {
      hashes[i] = Scramble(hashes[i] + column->codes[rows[i]] + 1);
    }
  }
  // An outlier stands for itself alone, so the low bit marks it.
  for (size_t i = 0; i < rows.size(); ++i) {
    hashes[i] = hashes[i] << 1 | (rows[i] < synopsis.outliers ? 1 : 0);
  }
  boost::sort::pdqsort_branchless(hashes.begin(), hashes.end());
  SeenGroups groups{.rows = static_cast<double>(rows.size())};
  double once = 0;
  double twice = 0;
  for (size_t first = 0, end = 0; first < hashes.size(); first = end) {
    while (end < hashes.size() && hashes[end] >> 1 == hashes[first] >> 1) ++end;
    ++groups.seen;
    if ((hashes[end - 1] & 1) != 0) continue;
    once += end - first == 1 ? 1 : 0;
    twice += end - first == 2 ? 1 : 0;
  }
  const auto sampled = static_cast<double>(synopsis.weights.size() - synopsis.outliers);
  const double others =
      static_cast<double>(synopsis.rows) - static_cast<double>(synopsis.weights.size());
  // A lone value among repeated ones is taken to have a neighbour that was seen twice.
  const double doubt = groups.seen < groups.rows && twice == 0 ? 1 : 0;
  if (once > 0 && others > 0) {
    groups.unseen = once * once / (2 * twice + doubt + once * sampled / others);
  }
  return groups;
}

// In the whole table, with NULL as a value. Nothing unless they are counted together.
std::optional<double> KnownGroups(const FilteredTable& table, std::vector<ColumnId> ids) {
  if (const IndexedColumn* only = table.Column(ids[0]); ids.size() == 1 && only->light_rows <= 0) {
    return static_cast<double>(only->dictionary.size() + (only->stats->nulls > 0 ? 1 : 0));
  }
  std::ranges::sort(ids);
  for (const KeyIndex* key : table.CountedKeys(ids)) {
    const bool has_nulls = key->stats().nulls > 0;
    if (key->positions().size() == ids.size() && (ids.size() == 1 || !has_nulls)) {
      return (key->rows() > 0 ? key->distinct() : 0) + (has_nulls ? 1 : 0);
    }
  }
  return std::nullopt;
}

double GroupsOfTable(KeyJoiner& joiner, const JoinBlock& block, size_t index,
                     const std::vector<ColumnId>& ids) {
  Folder& folder = joiner.folder();
  const FoldedJoin join = folder.Fold(folder.Start(block, block.AllTables()), TableSet{1} << index,
                                      Folder::Goal::kMatches);
  for (const FilteredTable::Ptr& table : join.tables) joiner.Keep(table);
  const FilteredTable& table = *join.tables[index];
  const Synopsis& synopsis = table.synopsis();
  const JoinTree tree(join.tables, join.equal.equalities(), join.rest);
  const KeyJoiner::Matches matches =
      joiner.FindMatches(tree, index, tree.Reach(index, join.rest), 1);
  const double rows = table.rows * matches.share;
  std::vector<uint32_t> remaining;
  for (size_t i = 0; i < table.passing.size(); ++i) {
    const double luck = static_cast<double>(Scramble(table.passing[i] + 1) >> 11) * 0x1p-53;
    if (luck < table.Chance(i) * matches.chances[i] * table.scale) {
      remaining.push_back(table.passing[i]);
    }
  }
  double most = 1;
  std::vector<const IndexedColumn*> columns;
  for (const ColumnId id : ids) {
    columns.push_back(table.Column(id));
    most = std::min(most * KnownGroups(table, {id}).value_or(rows), kMaxRows);
  }
  const std::optional<double> known = KnownGroups(table, ids);
  most = known.value_or(most);
  if (known && remaining.size() == synopsis.weights.size()) return *known;
  if (remaining.size() < 2) return std::min(rows, most * ChanceOfAny(1 / most, rows));

  SeenGroups groups = CountSeen(synopsis, columns, remaining);
  if (groups.seen == groups.rows) return std::min(rows, most * ChanceOfAny(1 / most, rows));
  if (known && groups.unseen > 0) {
    // The estimate is low for skewed values, by about as much as it is for the whole table.
    std::vector<uint32_t> all(synopsis.weights.size());
    std::iota(all.begin(), all.end(), 0);
    const SeenGroups whole = CountSeen(synopsis, columns, all);
    if (whole.unseen > 0) {
      groups.unseen *= std::clamp((*known - whole.seen) / whole.unseen, 1 / kMostGroupCorrection,
                                  kMostGroupCorrection);
    }
  }
  return std::min({groups.seen + groups.unseen, most, rows});
}

// Makes each group a column of one table, and leaves out those that are constant. False if one
// cannot be.
bool DeriveGroups(JoinBlock& block, std::vector<ColumnId>& groups) {
  std::vector<ColumnId> columns;
  for (const ColumnId id : groups) {
    const Expr expr = block.Resolve(Expr::Bound(id, ""));
    const auto owners = block.OwnersOf(ColumnsOf(expr));
    if (owners == 0) continue;
    if (!owners || !std::has_single_bit(*owners)) return false;
    if (!expr.is_column()) {
      FilteredTable table = *block.tables[std::countr_zero(*owners)];
      const DerivedColumn::Ptr derived = Derive(id, expr, table);
      if (!derived) return false;
      table.derived.push_back(derived);
      block.tables[std::countr_zero(*owners)] = std::make_shared<FilteredTable>(std::move(table));
    }
    if (block.Column(columns.emplace_back(expr.is_column() ? expr.column : id)) == nullptr)
      return false;
  }
  groups = std::move(columns);
  return true;
}

std::optional<double> GroupsOfBlock(SampledOperators& operators, JoinBlock block,
                                    std::vector<ColumnId> groups) {
  const double rows = operators.Rows(block);
  if (!DeriveGroups(block, groups)) return std::nullopt;
  // The columns that equal each group column, itself included.
  std::vector<std::set<ColumnId>> wanted;
  for (const ColumnId id : groups) {
    std::set<ColumnId> equal{id};
    for (size_t size = 0; equal.size() > std::exchange(size, equal.size());) {
      for (const auto& [a, b] : block.equalities) {
        if (equal.contains(a) || equal.contains(b)) equal.insert({a, b});
      }
    }
    if (std::ranges::count(wanted, equal) == 0) wanted.push_back(std::move(equal));
  }
  // A table's other columns add nothing to a key of it.
  for (const FilteredTable::Ptr& table : block.tables) {
    for (const SynopsisIndex::Facts& key : table->index->facts()) {
      const auto has = [&](size_t position, const std::set<ColumnId>& equal) {
        return equal.contains(table->first_column + position);
      };
      if (key.stats->uniqueness < Uniqueness::kWithinPartitions || key.stats->nulls > 0 ||
          !std::ranges::all_of(key.positions, [&](size_t position) {
            return std::ranges::any_of(wanted, std::bind_front(has, position));
          })) {
        continue;
      }
      std::erase_if(wanted, [&](const std::set<ColumnId>& equal) {
        return std::ranges::any_of(equal, [&](ColumnId id) { return table->Has(id); }) &&
               std::ranges::none_of(key.positions,
                                    [&](size_t position) { return has(position, equal); });
      });
    }
  }

  double possible = 1;
  double largest = 1;
  int parts = 0;
  for (; !wanted.empty(); ++parts) {
    // The table that has the most of the columns is asked, and of those the one with the fewest
    // rows.
    size_t best = 0;
    std::vector<ColumnId> best_columns;
    for (size_t index = 0; index < block.tables.size(); ++index) {
      const FilteredTable& table = *block.tables[index];
      std::vector<ColumnId> columns;
      for (const std::set<ColumnId>& equal : wanted) {
        const auto own = std::ranges::find_if(equal, [&](ColumnId id) { return table.Has(id); });
        if (own != equal.end()) columns.push_back(*own);
      }
      if (std::pair(columns.size(), -table.rows) >=
          std::pair(best_columns.size(), -block.tables[best]->rows)) {
        best = index;
        best_columns = std::move(columns);
      }
    }
    std::erase_if(wanted, [&](const std::set<ColumnId>& equal) {
      return std::ranges::any_of(equal, [&](ColumnId id) { return block.tables[best]->Has(id); });
    });
    const double count =
        std::max(1.0, GroupsOfTable(operators.joiner(), block, best, best_columns));
    largest = std::max(largest, count);
    possible = std::min(possible * count, kMaxRows);
  }
  return std::min(
      rows, parts > 1 ? std::max(largest, possible * ChanceOfAny(1 / possible, rows)) : largest);
}

}  // namespace

std::optional<double> CountSampledGroups(SampledOperators& operators, const SampledRelation& input,
                                         const std::vector<ColumnId>& groups) {
  // Columns of several tables or blocks are best counted together, where the kept rows suffice.
  const auto spans_tables = [&](const JoinBlock& block) {
    TableSet owners = 0;
    for (const ColumnId id : groups)
      owners |= block.OwnersOf(ColumnsOf(block.Resolve(Expr::Bound(id, "")))).value_or(0);
    return std::popcount(owners) > 1 || !block.residuals.empty();
  };
  if (input.blocks.size() > 1 || std::ranges::any_of(input.blocks, spans_tables)) {
    if (const auto seen = GroupedRows::Of(operators, input, groups, {});
        seen && seen->HasSeenAll()) {
      return seen->EstimateGroups();
    }
  }
  double count = 0;
  double largest = 0;
  for (const JoinBlock& block : input.blocks) {
    const auto own = GroupsOfBlock(operators, block, groups);
    if (!own) return std::nullopt;
    count += *own;
    largest = std::max(largest, *own);
  }
  // The blocks' groups may be the same or all different.
  count = std::sqrt(count * largest);
  if (groups.size() > 1) return count;
  for (const JoinBlock& block : input.blocks) {
    if (const IndexedColumn* column = block.Column(groups[0]);
        column != nullptr && column->stats->counts.value().complete()) {
      return std::min(count, static_cast<double>(column->stats->counts.value().keys.size() + 1));
    }
  }
  return count;
}

}  // namespace statstore::estimator

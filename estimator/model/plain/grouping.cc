#include "estimator/model/plain/grouping.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "estimator/guarantees/keys.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

constexpr double kAssumedGroupSize = 10;

// NULL forms a group of its own.
double GroupsOfColumn(const ColumnEstimate& column, double rows, Reasoning& why) {
  if (!column.distinct) {
    why.Guess(fmt::format("no distinct count for {}; assumed {} rows to a value", column.name,
                          kAssumedGroupSize));
    return std::max(1.0, rows / kAssumedGroupSize);
  }
  if (column.distinct_is_guess) why.Guess("assumed the distinct count of " + column.name);
  why.Cite(column.Summary());
  if (column.NonNullShare() <= 0) return 1;
  return column.distinct->present + std::min(1.0, rows * (1 - column.NonNullShare()));
}

// The distinct outcomes of `draws` draws from `possible` equally likely ones.
double Occupied(double possible, double draws) {
  return possible * ChanceOfAny(1 / possible, draws);
}

double CountGroups(const std::vector<ColumnId>& groups, const Relation& input,
                   const ColumnTable& columns, Reasoning& why) {
  const Key* key = FindKeyWithin(input.keys, groups, columns);
  if (key != nullptr &&
      std::ranges::none_of(key->columns, [&](ColumnId id) { return columns[id].null_share > 0; })) {
    why.rule = "the grouping columns hold a key, so every row is a group";
    why.Cite(key->reason);
    return input.rows;
  }
  why.rule = "distinct combinations of the grouping columns";
  // The columns of one scan have no more combinations than it has rows, however a join repeats
  // them.
  std::map<ColumnId, double> by_scan;
  std::set<ColumnId> seen;
  double possible = 1;
  double largest = 1;
  for (const ColumnId id : groups) {
    if (!seen.insert(columns.Representative(id)).second) continue;
    const double count = GroupsOfColumn(columns[id], input.rows, why);
    largest = std::max(largest, count);
    if (const auto& origin = columns[id].origin; origin && !input.chain) {
      double& product = by_scan.try_emplace(origin->scan, 1).first->second;
      product = std::max({product, count, std::min(product * count, origin->surviving_rows)});
    } else {
      possible = std::min(possible * count, kMaxRows);
    }
  }
  for (const auto& [scan, product] : by_scan) {
    possible = std::min(possible * product, kMaxRows);
    largest = std::max(largest, product);
  }
  return std::min(input.rows, std::max(largest, Occupied(possible, input.rows)));
}

}  // namespace

double ApplyGrouping(const std::vector<ColumnId>& groups, const Relation& input,
                     ColumnTable& columns, Reasoning& why, std::optional<double> known_rows) {
  const double rows = known_rows ? *known_rows : CountGroups(groups, input, columns, why);
  for (const ColumnId id : groups) {
    ColumnEstimate& column = columns[id];
    if (!column.distinct && groups.size() == 1) {
      column.distinct = DistinctCounts::Of(std::max(1.0, rows));
      column.distinct_is_guess = true;
    }
    if (column.distribution && groups.size() == 1) {
      column.distribution = column.distribution->Flattened();
    }
    if (column.null_share > 0 && column.null_share < 1 && column.distinct) {
      column.null_share = 1 / (column.distinct->present + 1);
    }
    Thin(column, rows, rows);
  }
  return rows;
}

}  // namespace statstore::estimator

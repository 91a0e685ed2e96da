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

void AppendToUnion(ColumnEstimate& merged, double rows_so_far, const ColumnEstimate& column,
                   double rows) {
  const bool nullable = merged.nullable || column.nullable;
  if (rows_so_far == 0) merged = column;
  merged.nullable = nullable;
  merged.origin.reset();
  if (rows_so_far == 0 || rows == 0) return;

  const Distribution* a = merged.distribution.get();
  const Distribution* b = column.distribution.get();
  const bool comparable = a != nullptr && b != nullptr && merged.kind == column.kind;
  if (merged.distinct && column.distinct) {
    // Without ranges the smaller set is taken to lie within the larger, unless it is one value,
    // such as a literal that tags each input.
    double overlap = column.distinct->domain == 1 && column.name != merged.name ? 0 : 1;
    if (comparable) {
      overlap = std::max(a->RangeShare(b->low(), b->end()), b->RangeShare(a->low(), a->end()));
    }
    const DistinctCounts first = *merged.distinct;
    const DistinctCounts& second = *column.distinct;
    const double domain =
        first.domain + second.domain - overlap * std::min(first.domain, second.domain);
    const double shared =
        overlap * first.present * second.present / std::max(first.domain, second.domain);
    merged.distinct = {std::max({first.base, second.base, domain}), domain,
                       std::min(domain, first.present + second.present - shared)};
  } else {
    merged.distinct.reset();
  }
  merged.distinct_is_guess |= column.distinct_is_guess;
  merged.distribution = comparable ? a->Spanning(*b) : nullptr;
  if (merged.null_share && column.null_share) {
    merged.null_share =
        (*merged.null_share * rows_so_far + *column.null_share * rows) / (rows_so_far + rows);
  } else {
    merged.null_share.reset();
  }
  if (!merged.kind) merged.kind = column.kind;
  merged.source = "the inputs of a union";
}

}  // namespace statstore::estimator

#include "estimator/advice/subjoins.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "common/error.h"
#include "estimator/guarantees/upper_bound.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// By size, and then by their bits.
std::vector<TableSet> ConnectedSets(const JoinNest& nest) {
  const auto refuse = [] {
    throw Error(ErrorCode::kInvalidInput, "The join has more than {} connected sub-joins or {} inputs",
                kMaxSubjoins, kMostNestedInputs);
  };
  if (nest.inputs.size() > kMostNestedInputs) refuse();
  std::set<std::pair<int, TableSet>> found;
  for (size_t input = 0; input < nest.inputs.size(); ++input) found.emplace(1, TableSet{1} << input);
  std::vector<TableSet> sets;
  // What is added is larger, and so still to come.
  for (const auto& [size, set] : found) {
    sets.push_back(set);
    for (const JoinNest::Edge& edge : nest.edges) {
      if ((edge.inputs & set) != 0) found.emplace(std::popcount(set | edge.inputs), set | edge.inputs);
    }
    if (found.size() > kMaxSubjoins) refuse();
  }
  return sets;
}

// The most rows of the input `added` that one row of the `others` can join.
double MostPartners(const JoinNest& nest, size_t added, TableSet others) {
  const JoinNest::Input& input = nest.inputs[added];
  std::vector<ColumnId> columns;
  for (const JoinNest::Edge& edge : nest.edges) {
    if (!edge.equated || !Holds(edge.inputs, added) || (edge.inputs & others) == 0) continue;
    const auto [a, b] = *edge.equated;
    columns.push_back(std::ranges::binary_search(input.columns, a) ? a : b);
  }
  return std::min(input.upper_bound.value_or(HUGE_VAL), MostRepeats(input.frequencies, columns));
}

}  // namespace

std::vector<Subjoin> ListSubjoins(const JoinNest& nest, const SubjoinModel& model, double rows,
                                  std::optional<double> upper_bound) {
  std::vector<Subjoin> subjoins;
  std::map<TableSet, double> bounds;
  for (const TableSet set : ConnectedSets(nest)) {
    Subjoin& subjoin = subjoins.emplace_back();
    const bool is_single = std::has_single_bit(set);
    double bound = model.bound && !is_single ? model.bound(set).value_or(HUGE_VAL) : HUGE_VAL;
    for (size_t input = 0; input < nest.inputs.size(); ++input) {
      if (!Holds(set, input)) continue;
      subjoin.tables.push_back(nest.inputs[input].name);
      const TableSet others = set & ~(TableSet{1} << input);
      const auto known = bounds.find(others);
      if (!is_single && known == bounds.end()) continue;
      const double before = is_single ? 1 : known->second;
      const double partners = MostPartners(nest, input, others);
      bound = std::min(bound, before == 0 || partners == 0 ? 0 : before * partners);
    }
    const bool is_all = subjoin.tables.size() == nest.inputs.size();
    bounds[set] = bound = is_all ? std::min(bound, upper_bound.value_or(HUGE_VAL)) : bound;
    const double estimate = is_all ? rows : model.rows && !is_single ? model.rows(set) : nest.Rows(set);
    subjoin.rows = std::min(std::max(estimate, 1.0), bound);
    if (bound < kMaxRows) subjoin.upper_bound = bound;
  }
  return subjoins;
}

}  // namespace statstore::estimator

#include "estimator/advice/subjoins.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "common/error.h"
#include "estimator/guarantees/upper_bound.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

// A join that keeps fewer of its host's rows is a filter, which may depend on others.
constexpr double kLeastShareOfLookup = 0.9;

struct Figures {
  double rows;
  double bound = HUGE_VAL;
};

// By size, and then by their bits.
std::vector<TableSet> ConnectedSets(const JoinNest& nest, std::optional<size_t> most) {
  const auto refuse = [] {
    throw Error(ErrorCode::kInvalidInput,
                "The join has more than {} connected sub-joins or {} inputs", kMaxSubjoins,
                kMostNestedInputs);
  };
  if (nest.inputs.size() > kMostNestedInputs) refuse();
  std::set<std::pair<int, TableSet>> found;
  for (size_t input = 0; input < nest.inputs.size(); ++input)
    found.emplace(1, TableSet{1} << input);
  std::vector<TableSet> sets;
  // What is added is larger, and so still to come.
  for (const auto& [size, set] : found) {
    if (most && size > 2 && sets.size() >= std::min(*most, kMaxSubjoins)) {
      std::erase_if(sets,
                    [too_many = size](TableSet one) { return std::popcount(one) == too_many; });
      break;
    }
    sets.push_back(set);
    for (const JoinNest::Edge& edge : nest.edges) {
      if ((edge.inputs & set) != 0)
        found.emplace(std::popcount(set | edge.inputs), set | edge.inputs);
    }
    if (!most && found.size() > kMaxSubjoins) refuse();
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

class SubjoinLister {
 public:
  SubjoinLister(const JoinNest& nest, const SubjoinModel& model) : nest_(nest), model_(model) {}

  // After all the smaller sets.
  Subjoin Add(TableSet set, std::optional<Figures> all) {
    Figures figures = all ? *all : Measure(set);
    Subjoin subjoin;
    for (size_t input = 0; input < nest_.inputs.size(); ++input) {
      if (!Holds(set, input)) continue;
      subjoin.tables.push_back(nest_.inputs[input].name);
      const TableSet others = set & ~(TableSet{1} << input);
      const auto before = known_.find(others);
      if (before == known_.end()) continue;
      const double partners = MostPartners(nest_, input, others);
      figures.bound = std::min(figures.bound, before->second.bound == 0 || partners == 0
                                                  ? 0
                                                  : before->second.bound * partners);
    }
    known_[set] = figures;
    subjoin.rows = std::min(std::max(figures.rows, 1.0), figures.bound);
    if (figures.bound < kMaxRows) subjoin.upper_bound = figures.bound;
    return subjoin;
  }

 private:
  Figures Measure(TableSet set) const {
    if (std::has_single_bit(set)) return {nest_.Rows(set)};
    for (size_t input = 0; input < nest_.inputs.size() && std::popcount(set) > 2; ++input) {
      const TableSet others = set & ~(TableSet{1} << input);
      const auto share = Holds(set, input) ? ShareKeptByLookup(input, others) : std::nullopt;
      if (share) return {known_.at(others).rows * *share};
    }
    return {model_.rows ? model_.rows(set) : nest_.Rows(set),
            model_.bound ? model_.bound(set).value_or(HUGE_VAL) : HUGE_VAL};
  }

  // Most tables of a large join only add columns to one other. Such a lookup keeps about the same
  // share of the rows in every sub-join, so the model is spared those.
  std::optional<double> ShareKeptByLookup(size_t input, TableSet others) const {
    const TableSet own = TableSet{1} << input;
    TableSet hosts = 0;
    for (const JoinNest::Edge& edge : nest_.edges) {
      if (!Holds(edge.inputs, input) || (edge.inputs & ~(others | own)) != 0) continue;
      if (!edge.equated) return std::nullopt;
      hosts |= edge.inputs & others;
    }
    if (!std::has_single_bit(hosts) || !known_.contains(others) ||
        MostPartners(nest_, input, hosts) > 1)
      return std::nullopt;
    const double share = known_.at(hosts | own).rows / std::max(known_.at(hosts).rows, 1.0);
    return share >= kLeastShareOfLookup ? std::optional(std::min(share, 1.0)) : std::nullopt;
  }

  const JoinNest& nest_;
  const SubjoinModel& model_;
  // The join of no input has one row.
  std::map<TableSet, Figures> known_{{0, {1, 1}}};
};

}  // namespace

std::vector<Subjoin> ListSubjoins(const JoinNest& nest, const SubjoinModel& model, double rows,
                                  std::optional<double> upper_bound, std::optional<size_t> most) {
  SubjoinLister lister(nest, model);
  std::vector<Subjoin> subjoins;
  for (const TableSet set : ConnectedSets(nest, most)) {
    const bool is_all = std::cmp_equal(std::popcount(set), nest.inputs.size());
    subjoins.push_back(lister.Add(
        set, is_all ? std::optional(Figures{rows, upper_bound.value_or(HUGE_VAL)}) : std::nullopt));
  }
  return subjoins;
}

}  // namespace statstore::estimator

#include "estimator/model/synopsis/grouped_rows.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <numeric>

#include "estimator/model/synopsis/computing.h"
#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/joined_rows.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

uint64_t HashOf(const Datum& value) {
  if (value.kind == ValueKind::kString) return HiveHash(value.text);
  return value.is_null() ? 0 : Scramble(std::hash<long double>()(value.number) + 1);
}

// An expression's value in each joined row.
struct Computed {
  static std::optional<Computed> Of(const Expr& expr, JoinedRows& joined) {
    std::vector<CodedColumn> columns;
    for (const ColumnId id : ColumnsOf(expr)) {
      const auto column = joined.Column(id);
      if (!column) return std::nullopt;
      columns.push_back(*column);
    }
    const size_t rows = columns.empty() ? 1 : joined.weights().size();
    const bool by_code = columns.size() == 1 && columns[0].dictionary.size() < rows;
    Computed computed{.codes = by_code ? columns[0].codes : std::span<const uint32_t>()};
    const auto take = [&](const Datum& value) {
      computed.values.push_back(value);
      computed.hashes.push_back(HashOf(value));
    };
    if (!ComputeEach(expr, columns, by_code ? std::nullopt : std::optional(rows), take))
      return std::nullopt;
    return computed;
  }

  size_t PlaceOf(size_t row) const {
    return codes.empty() ? std::min(row, values.size() - 1) : codes[row];
  }

  std::span<const uint32_t> codes;
  std::vector<Datum> values;
  std::vector<uint64_t> hashes;
};

// One aggregate function, for all groups.
class Accumulator {
 public:
  explicit Accumulator(const Expr& call) : call_(call) {
    const bool is_extreme = call.name == "min" || call.name == "max";
    const bool is_total = call.name == "sum" || call.name == "avg" || call.name == "mean" ||
                          call.name == "count" || call.name == "count_if";
    is_known_ = call.args.size() <= 1 && ((call.is_plain_aggregate && (is_extreme || is_total)) ||
                                          (call.is_distinct_aggregate && call.name == "count"));
  }

  Expr Operand() const {
    return is_known_ && !call_.args.empty() ? call_.args[0] : Expr::Literal(Value::Integer(1));
  }
  void GiveUp() { is_known_ = false; }

  // `groups` and `weights` go by row.
  void Add(const Computed& operand, std::span<const uint32_t> groups,
           std::span<const double> weights) {
    const int sign = call_.name == "max" ? 1 : call_.name == "min" ? -1 : 0;
    for (size_t row = 0; is_known_ && row < groups.size(); ++row) {
      const size_t place = operand.PlaceOf(row);
      const Datum& value = operand.values[place];
      if (weights[row] == 0 || value.is_null()) continue;
      if (groups[row] >= states_.size()) states_.resize(groups[row] + 1);
      State& state = states_[groups[row]];
      if (call_.is_distinct_aggregate) {
        state.count += seen_.insert(Scramble(groups[row]) + operand.hashes[place]).second ? 1 : 0;
        continue;
      }
      if (sign != 0 && (state.count == 0 || (sign > 0 ? Compare(value, state.best) > 0
                                                      : Compare(value, state.best) < 0))) {
        state.best = value;
      }
      state.count += weights[row];
      state.sum += weights[row] * static_cast<double>(value.number);
    }
  }

  // Empty if it is not known.
  std::vector<Datum> Finish(size_t groups, bool is_complete) && {
    if (!is_known_ || (call_.is_distinct_aggregate && !is_complete)) return {};
    states_.resize(groups);
    std::vector<Datum> results(groups);
    std::ranges::transform(states_, results.begin(), [&](const State& state) {
      if (call_.name == "count") return Datum::Integer(std::round(state.count));
      if (call_.name == "count_if") return Datum::Integer(std::round(state.sum));
      if (state.count == 0 || call_.name == "min" || call_.name == "max") return state.best;
      return Datum::Real(call_.name == "sum" ? state.sum : state.sum / state.count);
    });
    return results;
  }

 private:
  struct State {
    double count = 0;
    double sum = 0;
    Datum best;
  };

  const Expr& call_;
  bool is_known_;
  std::vector<State> states_;
  boost::unordered_flat_set<uint64_t> seen_;
};

class Grouper {
 public:
  Grouper(SampledOperators& operators, const std::vector<ColumnId>& groups,
          const std::vector<ComputedColumn>& aggregates)
      : operators_(operators),
        groups_(groups),
        result_{.keys = std::vector<std::vector<Datum>>(groups.size())} {
    for (const ComputedColumn& aggregate : aggregates) accumulators_.emplace_back(aggregate.expr);
  }

  // Returns false if its groups cannot be computed.
  bool Add(const JoinBlock& block, size_t most_rows) {
    const auto wanted = TablesToJoin(block);
    if (!wanted) return false;
    Folder& folder = operators_.joiner().folder();
    JoinedRows joined(folder, folder.Start(block, block.AllTables()), *wanted, most_rows);
    result_.is_complete &= joined.is_complete() && block.factor == 1;
    for (const Residual& residual : block.residuals) {
      result_.is_complete &= joined.Keep(residual.condition).has_value();
    }
    std::vector<double> weights = joined.weights();
    const double total = std::reduce(weights.begin(), weights.end());
    if (total <= 0) return true;
    const double scale = operators_.Rows(block) / total;
    for (double& weight : weights) weight *= scale;

    std::vector<Computed> keys;
    for (const ColumnId id : groups_) {
      auto key = Computed::Of(block.Resolve(Expr::Bound(id, "")), joined);
      if (!key) return false;
      keys.push_back(std::move(*key));
    }
    const std::vector<uint32_t> group_of_row = Assign(keys, weights);
    for (Accumulator& accumulator : accumulators_) {
      const auto operand = Computed::Of(block.Resolve(accumulator.Operand()), joined);
      operand ? accumulator.Add(*operand, group_of_row, weights) : accumulator.GiveUp();
    }
    return true;
  }

  GroupedRows Finish() && {
    for (Accumulator& accumulator : accumulators_) {
      result_.aggregates.push_back(
          std::move(accumulator).Finish(result_.seen.size(), result_.is_complete));
    }
    return std::move(result_);
  }

 private:
  // Those that are read, and those that cannot be folded into them.
  std::optional<TableSet> TablesToJoin(const JoinBlock& block) const {
    const auto read_by = [&](const Expr& expr) {
      return block.OwnersOf(ColumnsOf(block.Resolve(expr)));
    };
    TableSet wanted = 0;
    for (const ColumnId id : groups_) {
      const auto read = read_by(Expr::Bound(id, ""));
      if (!read) return std::nullopt;
      wanted |= *read;
    }
    for (const Accumulator& accumulator : accumulators_)
      wanted |= read_by(accumulator.Operand()).value_or(0);
    for (const Residual& residual : block.residuals)
      wanted |= read_by(residual.condition).value_or(0);
    for (size_t table = 0; table < block.tables.size(); ++table) {
      if (!block.tables[table]->is_whole()) wanted |= TableSet{1} << table;
    }
    return wanted != 0 ? wanted : 1;
  }

  std::vector<uint32_t> Assign(const std::vector<Computed>& keys,
                               const std::vector<double>& weights) {
    std::vector<uint32_t> group_of_row(weights.size());
    for (size_t row = 0; row < weights.size(); ++row) {
      if (weights[row] == 0) continue;
      uint64_t hash = 0;
      for (const Computed& key : keys) hash = Scramble(hash + key.hashes[key.PlaceOf(row)] + 1);
      const auto [entry, is_new] = numbers_.try_emplace(hash, result_.seen.size());
      if (is_new) result_.seen.push_back(0);
      for (size_t i = 0; is_new && i < keys.size(); ++i) {
        result_.keys[i].push_back(keys[i].values[keys[i].PlaceOf(row)]);
      }
      ++result_.seen[group_of_row[row] = entry->second];
    }
    return group_of_row;
  }

  SampledOperators& operators_;
  const std::vector<ColumnId>& groups_;
  std::vector<Accumulator> accumulators_;
  boost::unordered_flat_map<uint64_t, uint32_t> numbers_;
  GroupedRows result_;
};

}  // namespace

std::optional<GroupedRows> GroupedRows::Of(SampledOperators& operators,
                                           const SampledRelation& input,
                                           const std::vector<ColumnId>& groups,
                                           const std::vector<ComputedColumn>& aggregates) {
  Grouper grouper(operators, groups, aggregates);
  const size_t width = std::max<size_t>(1, groups.size() + aggregates.size());
  for (const JoinBlock& block : input.blocks) {
    if (!grouper.Add(block, kMostGroupedValues / width / input.blocks.size() + 1))
      return std::nullopt;
  }
  return std::move(grouper).Finish();
}

bool GroupedRows::HasSeenAll() const {
  const auto lone = static_cast<double>(std::ranges::count(seen, 1));
  return is_complete ||
         (!seen.empty() && lone <= kMostUnseenShare * std::reduce(seen.begin(), seen.end(), 0.0));
}

// Chao's estimate.
double GroupedRows::EstimateGroups() const {
  const auto once = static_cast<double>(is_complete ? 0 : std::ranges::count(seen, 1));
  const auto twice = static_cast<double>(std::ranges::count(seen, 2));
  return static_cast<double>(seen.size()) + once * std::max(once - 1, 0.0) / (2 * (twice + 1));
}

bool GroupedRows::TellsAggregates() const {
  return is_complete || std::reduce(seen.begin(), seen.end(), 0.0) >=
                            kLeastRowsPerGroup * static_cast<double>(seen.size());
}

}  // namespace statstore::estimator

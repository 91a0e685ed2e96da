#include "estimator/model/plain/join_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "estimator/guarantees/keys.h"
#include "estimator/model/plain/selectivity.h"
#include "estimator/sql/query_limits.h"

namespace statstore::estimator {
namespace {

using OperandPair = BySide<ColumnEstimate>;

double LargerDomain(const OperandPair& pair) {
  return std::max(pair[kLeftSide].distinct->domain, pair[kRightSide].distinct->domain);
}

// How much more or less often two values match than if both columns were uniform, with the smaller
// domain inside the larger. Frequent values are matched one by one. The rest are scaled by the
// overlap of the ranges, as seen from the side that overlaps more: a range that lies within the
// other is not penalized for the other's outliers.
double MatchFactor(const OperandPair& pair) {
  const Distribution* a = pair[kLeftSide].distribution.get();
  const Distribution* b = pair[kRightSide].distribution.get();
  const bool same_unit = pair[kLeftSide].kind == pair[kRightSide].kind ||
                         (IsNumeric(pair[kLeftSide].kind) && IsNumeric(pair[kRightSide].kind));
  if (a == nullptr || b == nullptr || !same_unit || !a->complete() || !b->complete()) return 1;
  if (a->end() <= b->low() || b->end() <= a->low()) return 0;

  std::set<long double> frequent;
  for (const Distribution* side : {a, b}) {
    for (const auto& [value, share] : side->frequent()) frequent.insert(value);
  }
  double matches = 0;
  double seen_a = 0;
  double seen_b = 0;
  for (const long double value : frequent) {
    const double in_a = a->EqualShare(value, pair[kLeftSide].distinct->domain);
    const double in_b = b->EqualShare(value, pair[kRightSide].distinct->domain);
    matches += in_a * in_b;
    seen_a += in_a;
    seen_b += in_b;
  }
  matches /= std::max(1.0, seen_a) * std::max(1.0, seen_b);
  const double overlap =
      std::max(a->RangeShare(b->low(), b->end()), b->RangeShare(a->low(), a->end()));
  const double domain = LargerDomain(pair);
  matches += std::max(0.0, 1 - seen_a) * std::max(0.0, 1 - seen_b) * overlap /
             std::max(1.0, domain - static_cast<double>(frequent.size()));
  return matches * domain;
}

class JoinEstimator {
 public:
  JoinEstimator(const BoundPlan& join, const JoinCondition& condition,
                const BySide<Relation>& inputs, ColumnTable& columns, Reasoning& why)
      : join_(join),
        condition_(condition),
        inputs_(inputs),
        columns_(columns),
        why_(why),
        foreign_key_(MatchForeignKey(condition, columns)) {}

  double Apply(std::optional<double> known_rows) {
    for (size_t i = 0; i < condition_.equalities.size(); ++i) ReadEquality(i);
    double pairs = EqualPairs();
    const BySide<double> own = {Selectivity(condition_.one_sided[kLeftSide], columns_, why_),
                                Selectivity(condition_.one_sided[kRightSide], columns_, why_)};
    const double others = Selectivity(condition_.others, columns_, why_);
    const double residual = own[kLeftSide] * own[kRightSide] * others;
    if (residual < 1) why_.Cite("other conditions keep " + FormatFigure(residual));
    if (known_rows && join_.IsInnerJoin() && residual > 0) pairs = *known_rows / residual;
    const double inner = AtLeastOneRow(pairs * residual);

    BySide<double> matched{};
    for (const size_t side : {kLeftSide, kRightSide}) {
      const double rows = MatchedRows(side, pairs, own[1 - side] * others) * own[side];
      matched[side] = std::min({AtLeastOneRow(rows), inner, inputs_[side].rows});
    }
    const JoinType type = join_.join_type;
    if (ReturnsLeftOnly(type)) return FinishSemiJoin(matched[kLeftSide]);

    const BySide<bool> preserved = {PadsRight(type), PadsLeft(type)};
    BySide<double> unmatched{};
    for (const size_t side : {kLeftSide, kRightSide}) {
      if (!preserved[side]) continue;
      unmatched[side] = inputs_[side].rows - matched[side];
      why_.rule += side == kLeftSide ? ", plus unmatched left rows" : ", plus unmatched right rows";
      why_.Cite(fmt::format("{} {} rows have no match", FormatFigure(unmatched[side]),
                            side == kLeftSide ? "left" : "right"));
    }
    const double rows = std::max({inner + unmatched[kLeftSide] + unmatched[kRightSide],
                                  preserved[kLeftSide] ? inputs_[kLeftSide].rows : 0,
                                  preserved[kRightSide] ? inputs_[kRightSide].rows : 0});
    for (const size_t side : {kLeftSide, kRightSide}) {
      if (!preserved[side]) KeepMatched(side, matched[side]);
      if (unmatched[1 - side] > 0) Pad(side, unmatched[1 - side] / rows);
    }
    return rows;
  }

 private:
  bool IsDeclared(size_t equality) const {
    return foreign_key_ && std::ranges::count(foreign_key_->equalities, equality) > 0;
  }

  // Afterwards both operands have distinct counts.
  void ReadEquality(size_t index) {
    const JoinEquality& equality = condition_.equalities[index];
    OperandPair& pair = operands_.emplace_back();
    for (const size_t side : {kLeftSide, kRightSide}) {
      pair[side] = columns_.Describe(*equality.operands[side]);
      if (equality.conjunct->op == ExprOp::kEqual) non_null_[side] *= pair[side].NonNullShare();
      if (pair[side].distinct) why_.Cite(pair[side].Summary());
      if (pair[side].distinct_is_guess) {
        why_.Guess("assumed the distinct count of " + pair[side].name);
      }
    }
    if (IsDeclared(index) && !pair[foreign_key_->parent_side].origin->pruned) {
      // Every value of a foreign key is one of its parent's.
      ColumnEstimate& parent = pair[foreign_key_->parent_side];
      ColumnEstimate& child = pair[1 - foreign_key_->parent_side];
      if (!parent.distinct) {
        parent.distinct = DistinctCounts::Of(std::max(1.0, parent.origin->rows));
      }
      if (!child.distinct || child.distinct->domain > parent.distinct->base) {
        child.distinct = DistinctCounts::Of(parent.distinct->base);
      }
    }
    const auto table_rows = [&](size_t side) {
      return std::max(1.0, pair[side].origin ? pair[side].origin->rows : inputs_[side].rows);
    };
    for (const size_t side : {kLeftSide, kRightSide}) {
      if (pair[side].distinct) continue;
      const auto& other = pair[1 - side].distinct;
      const double count = std::min(table_rows(side), other ? other->base : table_rows(1 - side));
      why_.Guess(fmt::format("no distinct count for {}; assumed {}", pair[side].name,
                             FormatFigure(count)));
      pair[side].distinct = DistinctCounts::Of(count);
    }
  }

  // The pairs of rows that satisfy the equalities.
  double EqualPairs() {
    const double product = inputs_[kLeftSide].rows * inputs_[kRightSide].rows;
    if (operands_.empty()) {
      why_.rule = "no equality: left rows x right rows";
      return product;
    }
    // Skew in several columns at once is not known; only a lack of overlap carries over.
    double factor = MatchFactor(operands_[0]);
    for (size_t i = 1; i < operands_.size(); ++i) {
      factor = std::min({1.0, factor, MatchFactor(operands_[i])});
    }
    if (std::abs(factor - 1) > 0.005) {
      why_.Cite("range overlap and frequent values scale matches by " + FormatFigure(factor));
    }

    const BySide<std::optional<Key>> keys = {JoinedKey(kLeftSide), JoinedKey(kRightSide)};
    for (const size_t side : {kLeftSide, kRightSide}) is_unique_[side] = keys[side].has_value();
    if (keys[kLeftSide] || keys[kRightSide]) {
      size_t side = inputs_[kRightSide].rows < inputs_[kLeftSide].rows ? kRightSide : kLeftSide;
      if (foreign_key_) side = foreign_key_->parent_side;
      if (!keys[side]) side = 1 - side;
      return KeyJoinPairs(side, *keys[side], factor);
    }
    why_.rule = "NDV formula: left rows x right rows / the larger distinct count";
    const double domain = std::max(Combinations(kLeftSide, &DistinctCounts::domain),
                                   Combinations(kRightSide, &DistinctCounts::domain));
    if (operands_.size() > 1) {
      why_.Cite(
          fmt::format("{} combinations of the {} columns", FormatFigure(domain), operands_.size()));
    }
    return product * non_null_[kLeftSide] * non_null_[kRightSide] * std::min(1.0, factor / domain);
  }

  // A key of one side that the equalities cover.
  std::optional<Key> JoinedKey(size_t side) const {
    const Key* key = FindKeyWithin(inputs_[side].keys, condition_.PlainColumns(side), columns_);
    if (key != nullptr && !key->columns.empty()) return *key;
    if (!foreign_key_ || foreign_key_->parent_side != side || !inputs_[side].chain) {
      return std::nullopt;
    }
    Key parent{.evidence = Evidence::kDeclared, .reason = "a foreign key refers to it"};
    for (const size_t i : foreign_key_->equalities) {
      parent.columns.push_back(
          columns_.Representative(condition_.equalities[i].operands[side]->column));
      parent.population = std::max(parent.population, operands_[i][side].origin->rows);
    }
    return parent;
  }

  double KeyJoinPairs(size_t side, const Key& key, double factor) {
    why_.rule = "key join: foreign-key rows x min(1, key-side selectivity x NDV scaling)";
    const double selectivity = inputs_[side].rows * non_null_[side] / key.population;
    std::set<ColumnId> uncovered(key.columns.begin(), key.columns.end());
    double scaling = 1;
    // Equalities beyond the key tend to follow from it, so each counts for less than the last.
    double beyond_key = 1;
    double exponent = 1;
    for (size_t i = 0; i < operands_.size(); ++i) {
      const JoinEquality& equality = condition_.equalities[i];
      const double domain = LargerDomain(operands_[i]);
      if (equality.is_plain &&
          uncovered.erase(columns_.Representative(equality.operands[side]->column)) > 0) {
        const double values =
            key.columns.size() == 1 ? key.population : operands_[i][side].distinct->base;
        scaling = std::min(scaling * values / domain, kMaxRows);
      } else if (!IsDeclared(i)) {
        beyond_key /= std::pow(domain, exponent /= 2);
      }
    }
    const double foreign_rows = inputs_[1 - side].rows * non_null_[1 - side];
    why_.Cite(fmt::format("the key side is the {} ({})", side == kLeftSide ? "left" : "right",
                          key.reason));
    if (foreign_key_) {
      why_.Cite("a declared foreign key refers to " + foreign_key_->declared->parent_table);
    }
    why_.Cite(fmt::format("foreign-key rows {}, key-side selectivity {}, NDV scaling {}",
                          FormatFigure(foreign_rows), FormatFigure(selectivity),
                          FormatFigure(scaling)));
    if (beyond_key < 1) why_.Cite("equalities beyond the key keep " + FormatFigure(beyond_key));
    const double pairs = foreign_rows * std::min(1.0, selectivity * scaling * factor) * beyond_key;
    return is_unique_[1 - side] ? std::min(pairs, inputs_[side].rows) : pairs;
  }

  // How many combinations one side's join columns take. Those of one scan have no more than it
  // has rows.
  double Combinations(size_t side, double DistinctCounts::* count) const {
    std::map<ColumnId, double> by_scan;
    double total = 1;
    for (const OperandPair& pair : operands_) {
      const double values = (*pair[side].distinct).*count;
      if (const auto& origin = pair[side].origin) {
        double& product = by_scan.try_emplace(origin->scan, 1).first->second;
        product = std::min(product * values, std::max(values, origin->rows));
      } else {
        total = std::min(total * values, std::max(values, inputs_[side].rows));
      }
    }
    for (const auto& [scan, product] : by_scan) total = std::min(total * product, kMaxRows);
    return total;
  }

  // The rows of one side that have a match, when each equal pair passes with `chance`.
  double MatchedRows(size_t side, double pairs, double chance) const {
    const size_t other = 1 - side;
    const double partners = inputs_[other].rows * non_null_[other];
    const double per_value =
        is_unique_[other] ? 1
                          : std::max(1.0, partners / Combinations(other, &DistinctCounts::present));
    return std::min(inputs_[side].rows * non_null_[side], pairs / per_value) *
           ChanceOfAny(chance, per_value);
  }

  double FinishSemiJoin(double matched) {
    const double left_rows = inputs_[kLeftSide].rows;
    why_.Cite(fmt::format("{} left rows have a match, by {}", FormatFigure(matched), why_.rule));
    if (join_.join_type == JoinType::kSemi) {
      why_.rule = "left rows that have a match";
      KeepMatched(kLeftSide, matched);
      return matched;
    }
    why_.rule = "left rows that have no match";
    double rows = std::min(left_rows, std::max(1.0, left_rows - matched));
    if (join_.is_not_in && inputs_[kRightSide].rows > 0) {
      rows = std::min(left_rows, std::max(1.0, left_rows * non_null_[kLeftSide] - matched));
      if (inputs_[kRightSide].rows * (1 - non_null_[kRightSide]) > 0.5) {
        why_.rule = "NOT IN is never true when its subquery returns a NULL";
        rows = 0;
      }
    }
    for (const ColumnId id : inputs_[kLeftSide].columns) Thin(columns_[id], left_rows, rows);
    return rows;
  }

  // The side's join columns are left with the values that both sides have.
  void KeepMatched(size_t side, double matched) {
    for (const ColumnId id : inputs_[side].columns) Thin(columns_[id], inputs_[side].rows, matched);
    for (size_t i = 0; i < operands_.size(); ++i) {
      const JoinEquality& equality = condition_.equalities[i];
      if (!equality.is_plain) continue;
      const ColumnEstimate& own = operands_[i][side];
      const ColumnEstimate& other = operands_[i][1 - side];
      ColumnEstimate& column = columns_[equality.operands[side]->column];
      column.null_share = 0;
      if (!column.distinct) continue;
      column.distinct->domain = std::min(own.distinct->domain, other.distinct->domain);
      column.distinct->present =
          std::min({column.distinct->present, other.distinct->present, column.distinct->domain});
      if (other.distribution && other.kind == own.kind &&
          other.distinct->domain < own.distinct->domain) {
        column.distribution = other.distribution;
      }
    }
  }

  void Pad(size_t side, double padded_share) {
    for (const ColumnId id : inputs_[side].columns) {
      columns_[id].null_share = 1 - columns_[id].NonNullShare() * (1 - padded_share);
    }
  }

  const BoundPlan& join_;
  const JoinCondition& condition_;
  const BySide<Relation>& inputs_;
  ColumnTable& columns_;
  Reasoning& why_;
  const std::optional<ForeignKeyMatch> foreign_key_;
  // One for each equality.
  std::vector<OperandPair> operands_;
  // The share of each side's rows whose join columns are all non-null.
  BySide<double> non_null_ = {1, 1};
  BySide<bool> is_unique_{};
};

}  // namespace

double ApplyJoin(const BoundPlan& join, const JoinCondition& condition,
                 const BySide<Relation>& inputs, ColumnTable& columns, Reasoning& why,
                 std::optional<double> known_rows) {
  const double rows = JoinEstimator(join, condition, inputs, columns, why).Apply(known_rows);
  return known_rows.value_or(rows);
}

}  // namespace statstore::estimator

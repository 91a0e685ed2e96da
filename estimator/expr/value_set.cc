#include "estimator/expr/value_set.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "common/calendar.h"

namespace statstore::estimator {
namespace {

constexpr long double kEndless = std::numeric_limits<long double>::infinity();

Position Successor(const Position& position, bool is_text) {
  return is_text ? Position{0, position.text + '\0'} : Position{JustAbove(position.number)};
}

}  // namespace

std::optional<Position> Position::Of(const Value& value, std::optional<ValueKind> column) {
  const auto read = column ? Coerce(value, *column) : value;
  if (!read) return std::nullopt;
  if (read->kind == ValueKind::kString) return Position{0, read->text};
  if (!IsTemporal(column) || read->kind == column) return Position{read->number};
  return Position{column == ValueKind::kDate ? read->number / kSecondsPerDay
                                             : read->number * kSecondsPerDay};
}

long double JustAbove(long double number) { return std::nextafter(number, kEndless); }

bool Interval::IsPoint() const { return to == Successor(from, !to.text.empty()); }

ValueSet ValueSet::Comparing(ExprOp op, const Position& bound, bool is_text) {
  const Position after = Successor(bound, is_text);
  ValueSet set;
  if (IsInequality(op)) {
    const bool cut_after = op == ExprOp::kLessOrEqual || op == ExprOp::kGreater;
    set.intervals_.push_back({{-kEndless}, cut_after ? after : bound});
  } else {
    set.intervals_.push_back({bound, after});
  }
  const bool inverted =
      op == ExprOp::kNotEqual || op == ExprOp::kGreater || op == ExprOp::kGreaterOrEqual;
  return inverted ? set.Complement() : set;
}

ValueSet ValueSet::Union(const std::vector<ValueSet>& sets) { return InAtLeast(1, sets); }

ValueSet ValueSet::Intersection(const std::vector<ValueSet>& sets) {
  return InAtLeast(sets.size(), sets);
}

ValueSet ValueSet::InAtLeast(size_t count, const std::vector<ValueSet>& sets) {
  std::map<Position, int64_t> changes;
  for (const ValueSet& set : sets) {
    for (const Interval& interval : set.intervals_) {
      ++changes[interval.from];
      --changes[interval.to];
    }
  }
  ValueSet result;
  int64_t covering = 0;
  for (const auto& [position, change] : changes) {
    const bool was_inside = std::cmp_greater_equal(covering, count);
    const bool is_inside = std::cmp_greater_equal(covering += change, count);
    if (is_inside && !was_inside) result.intervals_.push_back({position});
    if (was_inside && !is_inside) result.intervals_.back().to = position;
  }
  return result;
}

ValueSet ValueSet::Complement() const {
  ValueSet result;
  Position from{-kEndless};
  for (const Interval& interval : intervals_) {
    if (from < interval.from) result.intervals_.push_back({from, interval.from});
    from = interval.to;
  }
  if (from.number < kEndless) result.intervals_.push_back({from, {kEndless}});
  return result;
}

bool ValueSet::OnlyPoints() const { return std::ranges::all_of(intervals_, &Interval::IsPoint); }

}  // namespace statstore::estimator

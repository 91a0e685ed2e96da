// Sets of one column's values, so that conditions on the same column combine exactly.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "estimator/expr/expression.h"

namespace statstore::estimator {

// A place in a column's order. Strings use `text`; other kinds use `number`, in Bound's unit.
struct Position {
  long double number = 0;
  std::string text;

  // Nothing when `value` cannot be compared with a column of this kind.
  static std::optional<Position> Of(const Value& value, std::optional<ValueKind> column);

  auto operator<=>(const Position&) const = default;
};

// The least number above `number`.
long double JustAbove(long double number);

// From `from` up to, but not including, `to`.
struct Interval {
  Position from;
  Position to;

  bool IsPoint() const;
};

// NULL is never a member. The default is empty.
class ValueSet {
 public:
  // The values v for which `v op bound` holds. `is_text` says which part of a Position counts.
  static ValueSet Comparing(ExprOp op, const Position& bound, bool is_text);
  static ValueSet Union(const std::vector<ValueSet>& sets);
  static ValueSet Intersection(const std::vector<ValueSet>& sets);
  ValueSet Complement() const;

  // Ascending and disjoint.
  const std::vector<Interval>& intervals() const { return intervals_; }
  bool OnlyPoints() const;

 private:
  static ValueSet InAtLeast(size_t count, const std::vector<ValueSet>& sets);

  std::vector<Interval> intervals_;
};

}  // namespace statstore::estimator

#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stats/column_stats.h"
#include "stats/decimal.h"

namespace statstore::estimator {

// A literal or a partition's value. The default is NULL.
struct Value {
  std::optional<ValueKind> kind;
  std::string text;
  // In the unit of Bound: days for a date, seconds for a timestamp. A boolean is 0 or 1.
  long double number = 0;
  // Set for integers and decimals.
  std::optional<Decimal> exact;
  // Set for an integer that is known to have 64 bits, however small it is.
  bool is_bigint = false;

  static Value Boolean(bool value);
  static Value Integer(int64_t value);
  static Value String(std::string text);
  static std::optional<Value> Parse(std::string_view text, ValueKind kind);

  bool is_null() const { return !kind; }
  bool operator==(const Value&) const = default;
};

constexpr bool IsNumeric(std::optional<ValueKind> kind) {
  return kind == ValueKind::kInteger || kind == ValueKind::kDecimal || kind == ValueKind::kFloating;
}

constexpr bool IsTemporal(std::optional<ValueKind> kind) {
  return kind == ValueKind::kDate || kind == ValueKind::kTimestamp;
}

// `value` as SQL reads it beside a value of kind `other`: text becomes a number or a date.
// Nothing when the two cannot be compared, or when engines disagree on how.
std::optional<Value> Coerce(const Value& value, ValueKind other);

// Neither value may be NULL. Unordered when Coerce gives nothing in both directions.
std::partial_ordering Compare(const Value& a, const Value& b);

}  // namespace statstore::estimator

// A value as estimates compute with it. Unlike a Value it is quick and promises nothing: a decimal
// is a floating-point number, and all times are in UTC.
#pragma once

#include <compare>
#include <optional>
#include <string>

#include "estimator/expr/value.h"
#include "stats/cell.h"

namespace statstore::estimator {

// The default is NULL.
struct Datum {
  // Never kDecimal or kBinary.
  std::optional<ValueKind> kind;
  // Days for a date, and seconds for a timestamp. A boolean is 0 or 1.
  long double number = 0;
  std::string text;

  static Datum Boolean(bool value) { return {ValueKind::kBoolean, value ? 1.0L : 0.0L}; }
  static Datum Integer(long double value) { return {ValueKind::kInteger, value}; }
  static Datum Real(long double value) { return {ValueKind::kFloating, value}; }
  static Datum Date(long double days) { return {ValueKind::kDate, days}; }
  static Datum Timestamp(long double seconds) { return {ValueKind::kTimestamp, seconds}; }
  static Datum String(std::string text) { return {ValueKind::kString, 0, std::move(text)}; }
  static Datum Of(const Value& value);
  static Datum Of(const Cell& cell, const ColumnType& type);

  bool is_null() const { return !kind; }
  bool is_true() const { return kind == ValueKind::kBoolean && number != 0; }

  // As CAST gives it: NULL for text that is no such value.
  Datum As(ValueKind target) const;
  std::string ToText() const;
  // Nothing for NULL, and for what no value of the type equals.
  std::optional<Cell> ToCell(const ColumnType& type) const;
  Value ToValue() const;
};

// Unordered if either is NULL, or is text that does not read as the other's kind.
std::partial_ordering Compare(const Datum& a, const Datum& b);

}  // namespace statstore::estimator

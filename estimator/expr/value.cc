#include "estimator/expr/value.h"

#include <cmath>
#include <utility>

#include "common/calendar.h"
#include "common/text.h"

namespace statstore::estimator {
namespace {

long double EpochSeconds(const Value& value) {
  return value.kind == ValueKind::kDate ? value.number * kSecondsPerDay : value.number;
}

}  // namespace

Value Value::Boolean(bool value) {
  return {ValueKind::kBoolean, value ? "true" : "false", value ? 1.0L : 0.0L};
}

Value Value::Integer(int64_t value) {
  const std::string digits = std::to_string(value);
  return {ValueKind::kInteger, digits, static_cast<long double>(value), Decimal::Parse(digits)};
}

Value Value::String(std::string text) { return {ValueKind::kString, std::move(text)}; }

std::optional<Value> Value::Parse(std::string_view text, ValueKind kind) {
  switch (kind) {
    case ValueKind::kString:
    case ValueKind::kBinary:
      return String(std::string(text));
    case ValueKind::kBoolean:
      if (EqualsIgnoreCase(text, "true")) return Boolean(true);
      if (EqualsIgnoreCase(text, "false")) return Boolean(false);
      break;
    case ValueKind::kInteger:
      if (const auto integer = ParseNumber<int64_t>(text)) return Integer(*integer);
      break;
    case ValueKind::kDecimal:
      if (const auto decimal = Decimal::Parse(text)) {
        return Value{kind, std::string(text), decimal->ToDouble(), decimal};
      }
      break;
    case ValueKind::kFloating:
      if (const auto real = ParseNumber<double>(text); real && std::isfinite(*real)) {
        return Value{kind, std::string(text), *real};
      }
      break;
    case ValueKind::kDate:
      if (const auto days = ParseDate(text)) {
        return Value{kind, FormatDate(*days), static_cast<long double>(*days)};
      }
      break;
    case ValueKind::kTimestamp:
      if (const auto micros = ParseTimestampMicros(text)) {
        return Value{kind, std::string(text), static_cast<long double>(*micros) / 1e6L};
      }
      break;
  }
  return std::nullopt;
}

std::optional<Value> Coerce(const Value& value, ValueKind other) {
  if (value.is_null() || value.kind == other || (IsNumeric(value.kind) && IsNumeric(other)) ||
      (IsTemporal(value.kind) && IsTemporal(other))) {
    return value;
  }
  if (value.kind != ValueKind::kString) return std::nullopt;
  return Value::Parse(value.text, other);
}

std::partial_ordering Compare(const Value& a, const Value& b) {
  const bool a_is_text = a.kind == ValueKind::kString;
  const bool b_is_text = b.kind == ValueKind::kString;
  if (a_is_text && b_is_text) return a.text <=> b.text;
  if (a_is_text || b_is_text) {
    const auto read = a_is_text ? Coerce(a, *b.kind) : Coerce(b, *a.kind);
    if (!read || read->kind == ValueKind::kString) return std::partial_ordering::unordered;
    return a_is_text ? Compare(*read, b) : Compare(a, *read);
  }
  if (a.exact && b.exact) return *a.exact <=> *b.exact;
  if (IsTemporal(a.kind) && IsTemporal(b.kind)) return EpochSeconds(a) <=> EpochSeconds(b);
  if (a.kind == b.kind || (IsNumeric(a.kind) && IsNumeric(b.kind))) {
    return static_cast<double>(a.number) <=> static_cast<double>(b.number);
  }
  return std::partial_ordering::unordered;
}

}  // namespace statstore::estimator

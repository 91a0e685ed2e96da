#include "estimator/expr/datum.h"

#include <re2/re2.h>

#include <fmt/core.h>

#include <cmath>

#include "common/calendar.h"
#include "common/text.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

// Years 1 to 9999, and a little more.
constexpr long double kFarthestSecond = 3e11;
constexpr long double kLargestInteger = 0x1p63L - 1;

// Takes "Z", "UTC" or "+05:30" off the end of a timestamp, and returns its offset in seconds.
int64_t TakeZone(std::string_view& text) {
  static const RE2 kZoned(R"((.*:[\d.]+) ?(?:Z|UTC|([+-])(\d\d):(\d\d)))");
  std::string local;
  std::string sign;
  std::string hours;
  std::string minutes;
  if (text.size() <= std::size("2024-01-31 10:00") ||
      !RE2::FullMatch(std::string(text), kZoned, &local, &sign, &hours, &minutes)) {
    return 0;
  }
  text = text.substr(0, local.size());
  const int64_t seconds = ParseNumber<int64_t>(hours).value_or(0) * 3'600 +
                          ParseNumber<int64_t>(minutes).value_or(0) * 60;
  return sign == "-" ? -seconds : seconds;
}

Datum ReadText(std::string_view text, ValueKind kind) {
  text = Trim(text);
  if (IsTemporal(kind)) {
    const int64_t offset = TakeZone(text);
    std::string spaced(text);
    std::ranges::replace(spaced, 'T', ' ');
    const auto micros = ParseTimestampMicros(spaced);
    return micros
               ? Datum::Timestamp(*micros / 1e6L - (kind == ValueKind::kDate ? 0 : offset)).As(kind)
               : Datum();
  }
  if (kind == ValueKind::kBoolean) return Datum::Of(Value::Parse(text, kind).value_or(Value()));
  if (const auto integer = ParseNumber<int64_t>(text)) return Datum::Integer(*integer).As(kind);
  const auto real = ParseNumber<double>(text);
  return real ? Datum::Real(*real).As(kind) : Datum();
}

}  // namespace

Datum Datum::Of(const Value& value) {
  if (value.is_null()) return {};
  if (value.kind == ValueKind::kString || value.kind == ValueKind::kBinary) {
    return String(value.text);
  }
  return {value.kind == ValueKind::kDecimal ? ValueKind::kFloating : value.kind, value.number};
}

Datum Datum::Of(const Cell& cell, const ColumnType& type) {
  if (type.kind == ValueKind::kDecimal || type.kind == ValueKind::kFloating) {
    return Real(CellToDouble(cell, type));
  }
  if (type.has_bytes()) return String(std::get<std::string>(cell));
  const auto number = static_cast<long double>(std::get<int64_t>(cell));
  return {type.kind, type.kind == ValueKind::kTimestamp ? number / kMicrosPerSecond : number};
}

Datum Datum::As(ValueKind target) const {
  if (is_null()) return {};
  if (target == ValueKind::kString || target == ValueKind::kBinary) return String(ToText());
  if (kind == ValueKind::kString) return ReadText(text, target);
  if (target == ValueKind::kBoolean) return Boolean(number != 0);
  if (target == ValueKind::kInteger) {
    return std::abs(number) <= kLargestInteger ? Integer(std::trunc(number)) : Datum();
  }
  if (!IsTemporal(target)) return Real(number);
  const long double seconds = kind == ValueKind::kDate ? number * kSecondsPerDay : number;
  if (std::isnan(seconds) || std::abs(seconds) > kFarthestSecond) return {};
  return target == ValueKind::kDate ? Date(std::floor(seconds / kSecondsPerDay))
                                    : Timestamp(seconds);
}

std::string Datum::ToText() const {
  if (is_null() || kind == ValueKind::kString) return text;
  if (kind == ValueKind::kBoolean) return number != 0 ? "true" : "false";
  const Datum valid = As(*kind);
  const auto whole =
      static_cast<int64_t>(kind == ValueKind::kFloating ? 0 : std::floor(valid.number));
  if (kind == ValueKind::kDate) return FormatDate(whole);
  if (kind == ValueKind::kTimestamp) return FormatTimestamp(whole);
  if (kind == ValueKind::kInteger) return std::to_string(whole);
  return fmt::format("{:#}", static_cast<double>(number));
}

std::optional<Cell> Datum::ToCell(const ColumnType& type) const {
  const Datum value = As(type.kind);
  if (value.is_null() || (IsOrdered(type.kind) && Compare(*this, value) != 0)) return std::nullopt;
  if (value.kind == ValueKind::kString) return Abbreviate(value.text);
  if (type.kind == ValueKind::kFloating) return EncodeDouble(static_cast<double>(value.number));
  const int digits = type.kind == ValueKind::kTimestamp ? 6 : type.scale;
  const long double scaled = digits == 0 ? value.number : value.number * std::pow(10.0L, digits);
  if (std::isnan(scaled) || std::abs(scaled) > kLargestInteger) return std::nullopt;
  const int64_t cell = std::llround(scaled);
  return type.is_wide_decimal() ? Cell(EncodeWideDecimal(cell)) : Cell(cell);
}

Value Datum::ToValue() const {
  if (is_null()) return {};
  return Value::Parse(ToText(), *kind).value_or(Value());
}

std::partial_ordering Compare(const Datum& a, const Datum& b) {
  if (a.is_null() || b.is_null()) return std::partial_ordering::unordered;
  if (a.kind == ValueKind::kString && b.kind == ValueKind::kString) return a.text <=> b.text;
  if (a.kind == ValueKind::kString) return 0 <=> Compare(b, a);
  if (b.kind == ValueKind::kString) {
    return Compare(a, b.As(IsNumeric(a.kind) ? ValueKind::kFloating : *a.kind));
  }
  if (a.kind != b.kind && IsTemporal(a.kind) && IsTemporal(b.kind)) {
    return Compare(a.As(ValueKind::kTimestamp), b.As(ValueKind::kTimestamp));
  }
  if (a.kind == ValueKind::kFloating || b.kind == ValueKind::kFloating) {
    return static_cast<double>(a.number) <=> static_cast<double>(b.number);
  }
  return a.number <=> b.number;
}

}  // namespace statstore::estimator

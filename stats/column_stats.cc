#include "stats/column_stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/calendar.h"
#include "common/text.h"

namespace statstore {
namespace {

// The first name of each kind is its KindName.
constexpr std::array<std::pair<std::string_view, ValueKind>, 17> kTypeKinds{{
    {"boolean", ValueKind::kBoolean},
    {"integer", ValueKind::kInteger},
    {"int", ValueKind::kInteger},
    {"bigint", ValueKind::kInteger},
    {"smallint", ValueKind::kInteger},
    {"tinyint", ValueKind::kInteger},
    {"double", ValueKind::kFloating},
    {"double precision", ValueKind::kFloating},
    {"float", ValueKind::kFloating},
    {"decimal", ValueKind::kDecimal},
    {"date", ValueKind::kDate},
    {"timestamp", ValueKind::kTimestamp},
    {"timestamp_ntz", ValueKind::kTimestamp},
    {"string", ValueKind::kString},
    {"varchar", ValueKind::kString},
    {"char", ValueKind::kString},
    {"binary", ValueKind::kBinary},
}};

}  // namespace

std::optional<ValueKind> KindOfType(std::string_view type) {
  const std::string_view base = Trim(type.substr(0, type.find('(')));
  if (EqualsIgnoreCase(base, "timestamp with local time zone")) return ValueKind::kTimestamp;
  for (const auto& [name, kind] : kTypeKinds) {
    if (EqualsIgnoreCase(name, base)) return kind;
  }
  return std::nullopt;
}

std::string_view KindName(ValueKind kind) {
  return std::ranges::find(kTypeKinds, kind, [](const auto& entry) { return entry.second; })->first;
}

bool FitsIntegerType(int64_t value, std::string_view type) {
  if (EqualsIgnoreCase(type, "tinyint")) return std::in_range<int8_t>(value);
  if (EqualsIgnoreCase(type, "smallint")) return std::in_range<int16_t>(value);
  return EqualsIgnoreCase(type, "bigint") || std::in_range<int32_t>(value);
}

double BoundToDouble(const Bound& bound) {
  if (const auto* integer = std::get_if<int64_t>(&bound)) return static_cast<double>(*integer);
  if (const auto* decimal = std::get_if<Decimal>(&bound)) return decimal->ToDouble();
  return std::get<double>(bound);
}

std::string FormatBound(const Bound& bound, ValueKind kind) {
  if (const auto* decimal = std::get_if<Decimal>(&bound)) return decimal->ToString();
  if (const auto* real = std::get_if<double>(&bound)) return fmt::format("{}", *real);
  const int64_t integer = std::get<int64_t>(bound);
  if (kind == ValueKind::kDate) return FormatDate(integer);
  if (kind == ValueKind::kTimestamp) return FormatTimestamp(integer);
  return std::to_string(integer);
}

std::optional<Bound> ParseBound(std::string_view text, ValueKind kind) {
  switch (kind) {
    case ValueKind::kInteger:
      return ParseNumber<int64_t>(text);
    case ValueKind::kDecimal:
      return Decimal::Parse(text);
    case ValueKind::kDate:
      return ParseDate(text);
    case ValueKind::kFloating: {
      const auto value = ParseNumber<double>(text);
      return value && !std::isnan(*value) ? value : std::nullopt;
    }
    case ValueKind::kTimestamp: {
      const auto micros = ParseTimestampMicros(text);
      return micros ? std::optional(FloorDivide(*micros, 1'000'000)) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

std::optional<std::string_view> FindContradiction(const ColumnStats& stats,
                                                  std::optional<int64_t> rows) {
  if (stats.low && stats.high && *stats.high < *stats.low) return "low is above high";
  if (!rows) return std::nullopt;
  if (stats.nulls.value_or(0) > *rows) return "more nulls than rows";
  if (stats.trues.value_or(0) > *rows - stats.falses.value_or(0)) {
    return "more true and false values than rows";
  }
  // Sketches never report less than one distinct value, and Trino counts NULL as one.
  if (*rows == 0 && stats.distinct.value_or(0) > 1) return "distinct values but no rows";
  return std::nullopt;
}

}  // namespace statstore

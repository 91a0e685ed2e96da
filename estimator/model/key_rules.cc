#include "estimator/model/key_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace statstore::estimator {
namespace {

// The relative standard deviation of Hive's HyperLogLog, with its 1,024 registers.
constexpr double kSketchError = 0.0325;
// How far short a count of unknown origin may fall and still confirm a full range.
constexpr double kUnknownShortfall = 0.1;
// Below this many values a sketch's count is nearly always exact, and a single one matters.
constexpr int64_t kFewValues = 20;
// From this many values, one more or fewer is within any sketch's error.
constexpr int64_t kManyValues = 100;

// Evidence of a repeated value that does not depend on the distinct count.
bool MustRepeat(const ColumnStats& stats, int64_t values) {
  if (stats.kind == ValueKind::kBoolean) {
    return values > 2 || stats.trues.value_or(0) > 1 || stats.falses.value_or(0) > 1;
  }
  if (const auto room = ValuesInRange(stats); room && *room < values) return true;
  // A bin of several rows holds one value. Doubles blur large integers, so those are left out.
  return stats.histogram && stats.histogram->height > 2 && stats.kind != ValueKind::kTimestamp &&
         std::ranges::any_of(stats.histogram->bins, [](const EquiHeightHistogram::Bin& bin) {
           return bin.low == bin.high && std::abs(bin.low) < 0x1p53;
         });
}

}  // namespace

std::optional<long double> ValuesInRange(const ColumnStats& stats) {
  if (!IsDiscrete(stats.kind) || !stats.low || !stats.high) return std::nullopt;
  const auto* low = std::get_if<int64_t>(&*stats.low);
  const auto* high = std::get_if<int64_t>(&*stats.high);
  if (low == nullptr || high == nullptr || *high < *low) return std::nullopt;
  return static_cast<long double>(*high) - static_cast<long double>(*low) + 1;
}

KeyVerdict JudgeKey(const ScanStats::Column& column, int64_t rows) {
  const ColumnStats& stats = column.stats;
  const int64_t nulls = std::clamp<int64_t>(stats.nulls.value_or(0), 0, rows);
  const int64_t values = rows - nulls;
  if (values == 0 || (values == 1 && nulls > 0) || MustRepeat(stats, values)) return {};
  if (stats.distinct.value_or(0) <= 0) return {false, "has no distinct count"};

  const bool may_count_null = nulls > 0 && !column.distinct_excludes_null && values < kManyValues;
  const int64_t distinct = *stats.distinct - (may_count_null ? 1 : 0);
  const std::string figures = fmt::format("{} distinct values in {} {}rows", *stats.distinct,
                                          values, nulls > 0 ? "non-null " : "");
  if (distinct >= values) return {true, figures};
  if (values < kFewValues) return {};

  const double shortfall = static_cast<double>(values - distinct) / static_cast<double>(values);
  const std::optional<double> error =
      column.distinct_error || stats.ndv_sketch.empty() ? column.distinct_error : kSketchError;
  const bool is_close = shortfall < (error ? 3 * *error : kUnknownShortfall);
  if (!is_close) return {};
  if (ValuesInRange(stats) == values) {
    return {true,
            fmt::format("{}, which fill the range {} to {}", figures,
                        FormatBound(*stats.low, stats.kind), FormatBound(*stats.high, stats.kind))};
  }
  if (values >= kManyValues && shortfall <= error.value_or(0)) {
    return {true, fmt::format("{}, within the count's error of {:.2g}%", figures, *error * 100)};
  }
  return {false,
          fmt::format("is nearly unique, with about {}; only an exact count can tell", figures)};
}

KeyVerdict JudgeKeyLikeHive(const ColumnStats& stats, std::optional<int64_t> distinct,
                            int64_t rows) {
  if (distinct >= rows) {
    return {true, fmt::format("{} distinct values in {} rows", *distinct, rows)};
  }
  if (!stats.low || !stats.high) return {};
  const double span = BoundToDouble(*stats.high) - BoundToDouble(*stats.low) + 1;
  if (std::abs(static_cast<double>(rows) - span) < 0.00001) {
    return {true, fmt::format("high - low + 1 equals the {} rows", rows)};
  }
  return {};
}

}  // namespace statstore::estimator

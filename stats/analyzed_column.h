// ColumnStats as the AnalyzedColumn of analysis.thrift. That type is a parameter, so that this
// library needs no generated code.
#pragma once

#include <algorithm>
#include <cmath>

#include "common/calendar.h"
#include "common/error.h"
#include "stats/column_stats.h"
#include "stats/hive_hll.h"
#include "stats/kll_sketch.h"

namespace statstore {

// `stats` has a count of nulls.
template <typename Analyzed>
Analyzed StatsToAnalyzed(const std::string& name, const std::string& type, ColumnStats stats,
                         bool answerable) {
  Analyzed column;
  column.name = name;
  column.type = type;
  if (stats.low) column.__set_low(FormatBound(*stats.low, ValueKind::kInteger));
  if (stats.high) column.__set_high(FormatBound(*stats.high, ValueKind::kInteger));
  column.nulls = stats.nulls.value();
  if (stats.distinct) column.__set_distinct(*stats.distinct);
  if (stats.trues) column.__set_trues(*stats.trues);
  if (stats.falses) column.__set_falses(*stats.falses);
  if (stats.max_length) column.__set_max_length(*stats.max_length);
  if (stats.average_length) column.__set_average_length(*stats.average_length);
  column.ndv_sketch = std::move(stats.ndv_sketch);
  column.fine_ndv_sketch = std::move(stats.fine_ndv_sketch);
  column.kll_sketch = std::move(stats.kll_sketch);
  column.answerable = answerable;
  return column;
}

// Throws kInvalidInput if they are malformed, or cannot be true of so many rows.
template <typename Analyzed>
ColumnStats StatsOfAnalyzed(const Analyzed& column, int64_t rows) {
  const auto kind = KindOfType(column.type);
  const auto& set = column.__isset;
  const auto if_set = [](bool is_set, auto value) {
    return is_set ? std::optional(value) : std::nullopt;
  };
  const auto bound = [&](bool is_set, const std::string& text) -> std::optional<Bound> {
    if (!is_set || !kind || !IsOrdered(*kind)) return std::nullopt;
    const bool is_time = kind == ValueKind::kDate || kind == ValueKind::kTimestamp;
    return ParseBound(text, is_time ? ValueKind::kInteger : *kind);
  };
  ColumnStats stats{.kind = kind.value_or(ValueKind::kString),
                    .low = bound(set.low, column.low),
                    .high = bound(set.high, column.high),
                    .nulls = column.nulls,
                    .distinct = if_set(set.distinct, column.distinct),
                    .trues = if_set(set.trues, column.trues),
                    .falses = if_set(set.falses, column.falses),
                    .max_length = if_set(set.max_length, column.max_length),
                    .average_length = if_set(set.average_length, column.average_length),
                    .ndv_sketch = column.ndv_sketch,
                    .kll_sketch = column.kll_sketch,
                    .fine_ndv_sketch = column.fine_ndv_sketch,
                    .analyzed_at = NowSeconds()};
  const bool well_formed =
      kind && stats.low.has_value() == set.low && stats.high.has_value() == set.high &&
      std::min({column.nulls, column.distinct, column.trues, column.falses, column.max_length}) >=
          0 &&
      column.average_length >= 0 && std::isfinite(column.average_length) &&
      (stats.ndv_sketch.empty() || HiveHll::Parse(stats.ndv_sketch)) &&
      (stats.kll_sketch.empty() || KllSketch::Parse(stats.kll_sketch));
  if (const auto fault = well_formed ? FindContradiction(stats, rows) : "they are malformed") {
    throw Error(ErrorCode::kInvalidInput, "cannot store the statistics of {}: {}", column.name,
                *fault);
  }
  return stats;
}

}  // namespace statstore

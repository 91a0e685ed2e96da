#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "stats/decimal.h"

namespace statstore {

// The families of column types that have statistics.
enum class ValueKind {
  kBoolean,
  kInteger,
  kFloating,
  kDecimal,
  kDate,
  kTimestamp,
  kString,
  kBinary
};

// The kind of a Hive type such as "int" or "varchar(5)". Nested and unknown types have none.
std::optional<ValueKind> KindOfType(std::string_view type);

// A stable lower-case name, which KindOfType maps back to the kind.
std::string_view KindName(ValueKind kind);

// Whether `value` is within the range of an integer type such as "tinyint".
bool FitsIntegerType(int64_t value, std::string_view type);

// Whether statistics of this kind have a low and a high.
constexpr bool IsOrdered(ValueKind kind) {
  return kind != ValueKind::kBoolean && kind != ValueKind::kString && kind != ValueKind::kBinary;
}

// Whether values of this kind are whole numbers with no value between neighbours.
constexpr bool IsDiscrete(ValueKind kind) {
  return kind == ValueKind::kInteger || kind == ValueKind::kDate;
}

// The lowest or highest value of a column. Integers, dates (days since the epoch) and timestamps
// (whole seconds since the epoch) are int64_t. A double is never NaN.
using Bound = std::variant<int64_t, double, Decimal>;

double BoundToDouble(const Bound& bound);
// The bound as a user would write it: "2024-01-02" for a date.
std::string FormatBound(const Bound& bound, ValueKind kind);
// Nothing for malformed text, NaN, and kinds that have no bounds.
std::optional<Bound> ParseBound(std::string_view text, ValueKind kind);

// Every bin holds `height` rows. Dates are in days and timestamps in seconds, as in Bound.
struct EquiHeightHistogram {
  struct Bin {
    double low = 0;
    double high = 0;
    int64_t distinct = 0;
    bool operator==(const Bin&) const = default;
  };
  double height = 0;
  std::vector<Bin> bins;
  bool operator==(const EquiHeightHistogram&) const = default;
};

// What is known about one column of a table or partition. An empty optional means unknown.
struct ColumnStats {
  ValueKind kind = ValueKind::kString;
  std::optional<Bound> low;
  std::optional<Bound> high;
  std::optional<int64_t> nulls;
  // As the writer reported it, so it may be 0 for a column that has values.
  std::optional<int64_t> distinct;
  std::optional<int64_t> trues;
  std::optional<int64_t> falses;
  std::optional<int64_t> max_length;
  std::optional<double> average_length;
  // Valid NdvSketch and KllSketch encodings, or empty.
  std::string ndv_sketch;
  std::string kll_sketch;
  // A HiveHll at kFinePrecision over HashCell, which only `analyze` writes, or empty.
  std::string fine_ndv_sketch;
  // Only Spark's statistics have one.
  std::optional<EquiHeightHistogram> histogram;
  // Seconds since the epoch.
  std::optional<int64_t> analyzed_at;

  bool operator==(const ColumnStats&) const = default;
};

// Says what cannot be true about `stats` for a table of `rows` rows, if anything.
std::optional<std::string_view> FindContradiction(const ColumnStats& stats,
                                                  std::optional<int64_t> rows);

}  // namespace statstore

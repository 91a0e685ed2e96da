// A column's values in the two forms that statistics are kept in: a number or bytes.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "stats/column_stats.h"

namespace statstore {

// A primitive Hive type.
struct ColumnType {
  static constexpr int kMaxNarrowPrecision = 18;

  ValueKind kind = ValueKind::kString;
  // Of an integer or floating-point type.
  int bits = 64;
  int precision = 0;
  int scale = 0;
  // In characters, for char and varchar.
  std::optional<int64_t> max_length;
  // Whether final spaces mean nothing, as in char.
  bool padded = false;

  // Nothing for a nested or unknown type.
  static std::optional<ColumnType> Parse(std::string_view type);

  bool is_wide_decimal() const {
    return kind == ValueKind::kDecimal && precision > kMaxNarrowPrecision;
  }
  // Whether its cells are bytes and not numbers.
  bool has_bytes() const {
    return kind == ValueKind::kString || kind == ValueKind::kBinary || is_wide_decimal();
  }
  bool operator==(const ColumnType&) const = default;
};

// A value that is not NULL. Cells of one type are equal and ordered as their values are.
//
//   boolean     0 or 1                   timestamp            microseconds since 1970, in UTC
//   integer     itself                   decimal, 18 digits   the digits
//   floating    EncodeDouble             wider decimal        EncodeWideDecimal
//   date        days since 1970          string, binary       the bytes
using Cell = std::variant<int64_t, std::string>;

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kNanCell = std::numeric_limits<int64_t>::max();

// As in SQL, the two zeros are one value, and every NaN is one value above all others.
inline int64_t EncodeDouble(double value) {
  if (std::isnan(value)) return kNanCell;
  const auto bits = std::bit_cast<int64_t>(value == 0 ? 0.0 : value);
  return bits < 0 ? bits ^ std::numeric_limits<int64_t>::max() : bits;
}

inline double DecodeDouble(int64_t cell) {
  return std::bit_cast<double>(cell < 0 ? cell ^ std::numeric_limits<int64_t>::max() : cell);
}

// Sixteen big-endian bytes with the sign bit inverted.
std::string EncodeWideDecimal(__int128 digits);
__int128 DecodeWideDecimal(std::string_view cell);

// Nothing for NaN and for kinds without bounds. A timestamp loses its fraction of a second.
std::optional<Bound> CellToBound(const Cell& cell, const ColumnType& type);

// As a user would write it. Binary values are in hexadecimal.
std::string FormatCell(const Cell& cell, const ColumnType& type);
// From text such as a partition's value. Nothing unless it is exactly a value of the type.
std::optional<Cell> ParseCell(std::string_view text, const ColumnType& type);

double DecimalToDouble(__int128 digits, int scale);
// For ordered kinds. Dates are in days and timestamps in seconds.
double CellToDouble(const Cell& cell, const ColumnType& type);

}  // namespace statstore

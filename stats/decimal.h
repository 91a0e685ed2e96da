#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace statstore {

// An exact decimal of up to 38 digits, with 0 to 38 of them after the point.
// Comparison is by value: 1.50 equals 1.5.
class Decimal {
 public:
  Decimal() = default;

  // `unscaled` times 10^-scale, if that has few enough digits.
  static std::optional<Decimal> Make(__int128 unscaled, int scale);
  // From Hive's wire form: big-endian two's complement digits, times 10^-scale.
  static std::optional<Decimal> FromWire(std::string_view unscaled, int scale);
  // From text such as "-1.25" or "1E+3".
  static std::optional<Decimal> Parse(std::string_view text);

  // The shortest big-endian two's complement form of the digits.
  std::string UnscaledBytes() const;
  // The value times 10^scale, if that is a whole number of at most 38 digits.
  std::optional<__int128> DigitsAt(int scale) const;
  // The digits as a decimal(precision, scale), rounded half away from zero, if they fit.
  std::optional<__int128> RoundedTo(int precision, int scale) const;
  int scale() const { return scale_; }
  std::string ToString() const;
  double ToDouble() const;
  // 32 bytes that sort as the values do.
  std::string SortKey() const;

  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return (*this <=> other) == 0; }

 private:
  Decimal(__int128 unscaled, int scale) : unscaled_(unscaled), scale_(scale) {}
  // The whole part, and the fraction at 38 digits. A common scale could need 76 in all.
  std::pair<__int128, __int128> Parts() const;

  __int128 unscaled_ = 0;
  int scale_ = 0;
};

}  // namespace statstore

#include "stats/decimal.h"

#include <fmt/format.h>

#include <cstdint>
#include <utility>

#include "common/bytes.h"
#include "common/text.h"

namespace statstore {
namespace {

constexpr int kMaxDigits = 38;

constexpr __int128 PowerOfTen(int exponent) {
  __int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

// Whether one more digit would still leave at most 38.
bool HasRoomForDigit(__int128 unscaled) {
  return unscaled < PowerOfTen(kMaxDigits - 1) && unscaled > -PowerOfTen(kMaxDigits - 1);
}

// Whether the first byte only repeats the sign of the second.
bool StartsWithSignPadding(std::string_view bytes) {
  return bytes.size() > 1 &&
         static_cast<int8_t>(bytes[0]) == (static_cast<int8_t>(bytes[1]) < 0 ? -1 : 0);
}

}  // namespace

std::optional<Decimal> Decimal::Make(__int128 unscaled, int scale) {
  for (; scale > kMaxDigits && unscaled % 10 == 0; --scale) unscaled /= 10;
  for (; scale < 0 && HasRoomForDigit(unscaled); ++scale) unscaled *= 10;
  if (scale < 0 || scale > kMaxDigits || !HasRoomForDigit(unscaled / 10)) return std::nullopt;
  return Decimal(unscaled, scale);
}

std::optional<__int128> Decimal::DigitsAt(int scale) const {
  __int128 digits = unscaled_;
  int at = scale_;
  for (; at > scale && digits % 10 == 0; --at) digits /= 10;
  for (; at < scale && HasRoomForDigit(digits); ++at) digits *= 10;
  return at == scale ? std::optional(digits) : std::nullopt;
}

std::optional<__int128> Decimal::RoundedTo(int precision, int scale) const {
  std::optional<__int128> digits = DigitsAt(scale);
  if (scale < scale_) {
    const __int128 unit = PowerOfTen(scale_ - scale);
    digits = unscaled_ / unit + unscaled_ % unit / (unit / 2);
  }
  const __int128 limit = PowerOfTen(precision);
  return digits && *digits < limit && *digits > -limit ? digits : std::nullopt;
}

std::optional<Decimal> Decimal::FromWire(std::string_view unscaled, int scale) {
  while (StartsWithSignPadding(unscaled)) unscaled.remove_prefix(1);
  if (unscaled.empty() || unscaled.size() > sizeof(__int128)) return std::nullopt;
  __int128 value = static_cast<int8_t>(unscaled[0]) < 0 ? -1 : 0;
  for (const char byte : unscaled) value = value << 8 | static_cast<uint8_t>(byte);
  return Make(value, scale);
}

std::optional<Decimal> Decimal::Parse(std::string_view text) {
  int scale = 0;
  if (const size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view digits = text.substr(mark + 1);
    if (digits.starts_with('+')) digits.remove_prefix(1);
    const auto exponent = ParseNumber<int16_t>(digits);
    if (!exponent) return std::nullopt;
    scale = -*exponent;
    text = text.substr(0, mark);
  }
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text == ".") return std::nullopt;
  __int128 unscaled = 0;
  bool after_point = false;
  for (const char c : text) {
    if (c == '.' && !std::exchange(after_point, true)) continue;
    if (c < '0' || c > '9' || !HasRoomForDigit(unscaled)) return std::nullopt;
    unscaled = unscaled * 10 + (c - '0');
    if (after_point) ++scale;
  }
  return Make(negative ? -unscaled : unscaled, scale);
}

std::string Decimal::UnscaledBytes() const {
  std::string bytes;
  AppendBig(bytes, unscaled_);
  std::string_view shortest = bytes;
  while (StartsWithSignPadding(shortest)) shortest.remove_prefix(1);
  return std::string(shortest);
}

std::string Decimal::ToString() const {
  std::string text = fmt::format("{:0{}}", unscaled_ < 0 ? -unscaled_ : unscaled_, scale_ + 1);
  if (scale_ > 0) text.insert(text.size() - scale_, ".");
  return unscaled_ < 0 ? "-" + text : text;
}

double Decimal::ToDouble() const {
  return static_cast<double>(static_cast<long double>(unscaled_) /
                             static_cast<long double>(PowerOfTen(scale_)));
}

std::pair<__int128, __int128> Decimal::Parts() const {
  const __int128 one = PowerOfTen(scale_);
  return {unscaled_ / one, unscaled_ % one * PowerOfTen(kMaxDigits - scale_)};
}

std::string Decimal::SortKey() const {
  std::string key;
  for (const __int128 part : {Parts().first, Parts().second}) {
    AppendBig(key, static_cast<unsigned __int128>(part) ^ static_cast<unsigned __int128>(1) << 127);
  }
  return key;
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  return scale_ == other.scale_ ? unscaled_ <=> other.unscaled_ : Parts() <=> other.Parts();
}

}  // namespace statstore

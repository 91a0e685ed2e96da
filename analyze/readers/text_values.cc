#include "analyze/readers/text_values.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "common/calendar.h"
#include "common/error.h"
#include "common/text.h"
#include "stats/cell.h"

namespace statstore::analyze {
namespace {

constexpr int kMaxDecimalDigits = 38;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Each Take function removes what it reads from the front of `text`.
bool TakeChar(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// Whether the sign is a minus.
bool TakeSign(std::string_view& text) { return !TakeChar(text, '+') && TakeChar(text, '-'); }

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<unsigned> TakeUpTo(std::string_view& text, unsigned max) {
  const std::string_view digits = TakeDigits(text);
  const auto value = digits.size() <= 2 ? ParseNumber<unsigned>(digits) : std::nullopt;
  return value && *value <= max ? value : std::nullopt;
}

std::optional<int64_t> TakeDate(std::string_view& text, TimeSyntax syntax) {
  const std::string_view year = TakeDigits(text);
  if (year.size() != 4) return std::nullopt;
  const auto take_part = [&]() -> std::optional<unsigned> {
    if (text.empty() && syntax == TimeSyntax::kSpark) return 1;
    return TakeChar(text, '-') ? TakeUpTo(text, 31) : std::nullopt;
  };
  const auto month = take_part();
  const auto day = take_part();
  if (!month || !day) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(*ParseNumber<int>(year)),
                                         std::chrono::month(*month), std::chrono::day(*day)};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<int64_t> TakeTimeMicros(std::string_view& text) {
  const auto hour = TakeUpTo(text, 23);
  const auto minute = TakeChar(text, ':') ? TakeUpTo(text, 59) : 0;
  const auto second = TakeChar(text, ':') ? TakeUpTo(text, 59) : 0;
  if (!hour || !minute || !second) return std::nullopt;
  int64_t micros = (*hour * 60 + *minute) * 60 + *second;
  const std::string_view fraction = TakeChar(text, '.') ? TakeDigits(text) : "";
  for (size_t i = 0; i < 6; ++i) {
    micros = micros * 10 + (i < fraction.size() ? fraction[i] - '0' : 0);
  }
  return micros;
}

// "Z", "UTC", "+01", "-0130" or "GMT+01:30", as seconds ahead of UTC.
std::optional<int64_t> ZoneOffsetSeconds(std::string_view zone) {
  if (zone.starts_with("UTC") || zone.starts_with("GMT")) zone.remove_prefix(3);
  if (zone.empty() || zone == "Z") return 0;
  if (zone[0] != '+' && zone[0] != '-') {
    if (zone.size() < 3 || zone[0] < 'A' || zone[0] > 'Z') return std::nullopt;
    throw Error(ErrorCode::kUnsupported, "a timestamp names the zone '{}'; only offsets are read",
                zone.substr(0, 40));
  }
  const bool behind = TakeSign(zone);
  const std::string_view digits = TakeDigits(zone);
  if (digits.empty() || digits.size() == 3 || digits.size() > 4) return std::nullopt;
  const int64_t hours = *ParseNumber<int64_t>(digits.substr(0, 2));
  std::optional<unsigned> minutes = 0;
  if (digits.size() == 4) {
    minutes = ParseNumber<unsigned>(digits.substr(2));
  } else if (TakeChar(zone, ':')) {
    minutes = TakeUpTo(zone, 59);
  }
  if (!zone.empty() || hours > 18 || !minutes || *minutes > 59) return std::nullopt;
  return (hours * 60 + *minutes) * (behind ? -60 : 60);
}

template <typename Real>
std::optional<double> UnsignedReal(std::string_view text) {
  Real value = 0;
  const char* const end = text.data() + text.size();
  const auto result = fast_float::from_chars(std::to_address(text.begin()), end, value);
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace

std::string_view TrimControls(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

std::optional<bool> BooleanFromText(std::string_view text) {
  if (EqualsIgnoreCase(text, "true")) return true;
  if (EqualsIgnoreCase(text, "false")) return false;
  return std::nullopt;
}

std::optional<int64_t> IntegerFromText(std::string_view text) {
  if (TakeChar(text, '+') && text.starts_with('-')) return std::nullopt;
  return ParseNumber<int64_t>(text);
}

std::optional<double> FloatingFromText(std::string_view text, int bits) {
  text = TrimControls(text);
  const double sign = TakeSign(text) ? -1 : 1;
  if (text.empty() || (!IsDigit(text[0]) && text[0] != '.')) {
    if (text == "NaN") return NAN;
    if (text == "Infinity") return sign * INFINITY;
    return std::nullopt;
  }
  if (const int suffix = text.back() | 0x20; suffix == 'd' || suffix == 'f') text.remove_suffix(1);
  const auto value = bits == 32 ? UnsignedReal<float>(text) : UnsignedReal<double>(text);
  return value ? std::optional(sign * *value) : std::nullopt;
}

std::optional<__int128> DecimalFromText(std::string_view text, int scale) {
  const bool negative = TakeSign(text);
  const std::string_view whole = TakeDigits(text);
  const std::string_view fraction = TakeChar(text, '.') ? TakeDigits(text) : "";
  const auto written = std::ssize(whole) + std::ssize(fraction);
  std::optional<int64_t> exponent = 0;
  if (!text.empty()) {
    exponent = TakeChar(text, 'e') || TakeChar(text, 'E') ? IntegerFromText(text) : std::nullopt;
  }
  if (written == 0 || !exponent) return std::nullopt;
  const auto digit_at = [&](int64_t i) {
    if (i < 0 || i >= written) return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  // A larger shift has the same result: zero, or too many digits.
  const int64_t reach = written + int64_t{2} * kMaxDecimalDigits;
  const int64_t kept = std::ssize(whole) + std::clamp(*exponent, -reach, reach) + scale;
  __int128 digits = 0;
  int significant = 0;
  for (int64_t i = 0; i < kept; ++i) {
    if ((digits != 0 || digit_at(i) != 0) && ++significant > kMaxDecimalDigits) return std::nullopt;
    digits = digits * 10 + digit_at(i);
  }
  if (digit_at(kept) >= 5) ++digits;
  return negative ? -digits : digits;
}

std::optional<int64_t> DateFromText(std::string_view text, TimeSyntax syntax) {
  text = TrimControls(text);
  const auto days = TakeDate(text, syntax);
  return text.empty() || text[0] == ' ' || text[0] == 'T' ? days : std::nullopt;
}

std::optional<int64_t> TimestampFromText(std::string_view text, TimeSyntax syntax) {
  text = TrimControls(text);
  const auto days = TakeDate(text, syntax);
  if (!days) return std::nullopt;
  const int64_t midnight = *days * kSecondsPerDay * kMicrosPerSecond;
  if (text.empty() && syntax == TimeSyntax::kSpark) return midnight;
  if (!TakeChar(text, ' ') && !TakeChar(text, 'T')) return std::nullopt;
  const size_t colons = std::ranges::count(text.substr(0, 6), ':');
  const auto time = TakeTimeMicros(text);
  if (!time) return std::nullopt;
  if (text.empty() && (colons == 2 || syntax == TimeSyntax::kSpark)) return midnight + *time;
  if (syntax == TimeSyntax::kHive || colons < 2) return std::nullopt;
  const auto offset = ZoneOffsetSeconds(TrimControls(text));
  if (!offset) return std::nullopt;
  return midnight + *time - *offset * kMicrosPerSecond;
}

bool IsUsualForm(std::string_view text, ValueKind kind, TimeSyntax syntax) {
  if (TrimControls(text).size() != text.size()) return false;
  if (kind != ValueKind::kDate && kind != ValueKind::kTimestamp) return true;
  constexpr size_t kDateLength = 10;
  const std::string_view date = text.substr(0, kDateLength);
  // Java's old calendar has no year 0, and lacks ten days of October 1582.
  if (date.size() < kDateLength || date[7] != '-' || !IsDigit(date.back()) ||
      date.starts_with("0000") || date.starts_with("1582-10")) {
    return false;
  }
  const std::string_view time = text.substr(kDateLength);
  if (time.empty() || kind == ValueKind::kDate) return time.empty();
  if (time.size() < 6 || time[3] != ':' || !IsDigit(time[5])) return false;
  if (syntax == TimeSyntax::kSpark) return true;
  constexpr size_t kUpToSeconds = std::size(" 10:00:00") - 1;
  constexpr size_t kUpToMicros = std::size(" 10:00:00.000000") - 1;
  return time[0] == ' ' && time.size() >= kUpToSeconds && time.size() <= kUpToMicros + 3 &&
         IsDigit(time[kUpToSeconds - 1]) && IsDigit(time.back()) &&
         time.find_first_not_of('0', kUpToMicros) == std::string_view::npos;
}

bool MightBeValue(std::string_view text, ValueKind kind) {
  if (kind == ValueKind::kBoolean) return BooleanFromText(TrimControls(text)).has_value();
  const bool has_digit = std::ranges::any_of(text, IsDigit);
  if (kind == ValueKind::kDate || kind == ValueKind::kTimestamp) return has_digit;
  const size_t length = text.size();
  text = TrimControls(text);
  const bool is_padded = text.size() < length;
  TakeSign(text);
  // A whole number that was not read is too large.
  if (std::ranges::all_of(text, IsDigit)) return has_digit && is_padded;
  if (kind == ValueKind::kFloating && (text.starts_with("0x") || EqualsIgnoreCase(text, "nan") ||
                                       EqualsIgnoreCase(text.substr(0, 3), "inf"))) {
    return true;
  }
  return text.find_first_not_of("0123456789+-.,eE") == std::string_view::npos &&
         (has_digit || text == ".");
}

}  // namespace statstore::analyze

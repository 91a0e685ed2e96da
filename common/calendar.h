// Dates and timestamps as text. The calendar is proleptic Gregorian and the zone is UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace statstore {

inline constexpr int64_t kSecondsPerDay = 86'400;

// "2024-01-02" or "2024-1-2" as days since 1970-01-01.
std::optional<int64_t> ParseDate(std::string_view text);
std::string FormatDate(int64_t days);

// A date, optionally followed by " HH:MM[:SS[.fraction]]", as microseconds since the epoch.
std::optional<int64_t> ParseTimestampMicros(std::string_view text);
// "2024-01-02 03:04:05".
std::string FormatTimestamp(int64_t seconds);

// For days that Java counted, in the Julian calendar before October 1582: the day that has the same
// year, month and day here.
int64_t FromJulianDays(int64_t days);

int64_t NowSeconds();

// Division that rounds down, also for negative dividends. `divisor` must be positive.
constexpr int64_t FloorDivide(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

}  // namespace statstore

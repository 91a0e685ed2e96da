#include "common/calendar.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "common/text.h"

namespace statstore {
namespace {

// Keeps years within what std::chrono::year can hold.
constexpr int64_t kMaxDays = 11'000'000;

std::optional<unsigned> ParseField(std::string_view text, unsigned max) {
  const auto value = ParseNumber<unsigned>(text);
  return value && *value <= max ? value : std::nullopt;
}

std::optional<int64_t> ParseTimeOfDayMicros(std::string_view text) {
  const size_t point = text.find('.');
  std::string fraction(point == std::string_view::npos ? "" : text.substr(point + 1));
  if (fraction.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  fraction.resize(6, '0');
  auto fields = Split(text.substr(0, point), ':');
  if (fields.size() == 2 && point == std::string_view::npos) fields.emplace_back("0");
  if (fields.size() != 3) return std::nullopt;
  const auto hour = ParseField(fields[0], 23);
  const auto minute = ParseField(fields[1], 59);
  const auto second = ParseField(fields[2], 59);
  if (!hour || !minute || !second) return std::nullopt;
  return int64_t{(*hour * 60 + *minute) * 60 + *second} * 1'000'000 +
         *ParseNumber<int64_t>(fraction);
}

}  // namespace

std::optional<int64_t> ParseDate(std::string_view text) {
  const auto fields = Split(text, '-');
  if (fields.size() != 3 || fields[0].size() != 4) return std::nullopt;
  const auto year = ParseField(fields[0], 9999);
  const auto month = ParseField(fields[1], 12);
  const auto day = ParseField(fields[2], 31);
  if (!year || !month || !day) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(*year)),
                                         std::chrono::month(*month), std::chrono::day(*day)};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::string FormatDate(int64_t days) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(std::clamp(days, -kMaxDays, kMaxDays)))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::optional<int64_t> ParseTimestampMicros(std::string_view text) {
  const size_t gap = text.find_first_of(" T");
  const auto days = ParseDate(text.substr(0, gap));
  const auto time = gap == std::string_view::npos ? 0 : ParseTimeOfDayMicros(text.substr(gap + 1));
  if (!days || !time) return std::nullopt;
  return *days * kSecondsPerDay * 1'000'000 + *time;
}

std::string FormatTimestamp(int64_t seconds) {
  const int64_t time = (seconds % kSecondsPerDay + kSecondsPerDay) % kSecondsPerDay;
  return fmt::format("{} {:02}:{:02}:{:02}", FormatDate(FloorDivide(seconds, kSecondsPerDay)),
                     time / 3600, time / 60 % 60, time % 60);
}

int64_t FromJulianDays(int64_t days) {
  constexpr int64_t kFirstGregorianDay = -141'427;
  constexpr int64_t kJulianMarchOfYearZero = -719'470;
  if (days >= kFirstGregorianDay) return days;
  // Years that start in March differ only in the leap days that centuries leave out.
  const int64_t year = FloorDivide(4 * (days - kJulianMarchOfYearZero) + 3, 1461);
  return days + 2 - FloorDivide(year, 100) + FloorDivide(year, 400);
}

int64_t NowSeconds() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

}  // namespace statstore

// Dates and timestamps. Every zone is taken to be UTC.

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <cmath>

#include "common/calendar.h"
#include "common/text.h"
#include "estimator/expr/scalar_functions.h"

namespace statstore::estimator {
namespace {

namespace chrono = std::chrono;
using Compute = std::function<Datum(Arguments)>;

// A moment, to the second.
struct Moment {
  explicit Moment(int64_t since_epoch)
      : seconds(since_epoch),
        days(FloorDivide(seconds, kSecondsPerDay)),
        date(chrono::sys_days(chrono::days(days))) {}

  int64_t year() const { return static_cast<int>(date.year()); }
  int64_t month() const { return static_cast<unsigned>(date.month()); }
  int64_t day() const { return static_cast<unsigned>(date.day()); }
  int64_t months() const { return year() * 12 + month() - 1; }
  int64_t of_day() const { return seconds - days * kSecondsPerDay; }
  // From 0 for Monday.
  int64_t weekday() const { return days + 3 - FloorDivide(days + 3, 7) * 7; }
  int64_t day_of_year() const { return days - FirstDayOf(year() * 12) + 1; }

  static int64_t FirstDayOf(int64_t months) {
    const auto year = static_cast<int>(FloorDivide(months, 12));
    const auto month = static_cast<int>(months - int64_t{year} * 12) + 1;
    return chrono::sys_days(chrono::year(year) / month / 1).time_since_epoch().count();
  }

  int64_t seconds;
  int64_t days;
  chrono::year_month_day date;
};

// Gives NULL where the argument at `place` is no date or timestamp.
template <typename Use>
Compute OnMoment(size_t place, const Use& use) {
  return [=](Arguments args) {
    const Datum time = args[place].As(ValueKind::kTimestamp);
    return time.is_null() ? Datum() : use(Moment(std::llround(std::floor(time.number))), args);
  };
}

// A length of time: in months, or else in seconds.
struct Unit {
  int64_t months = 0;
  int64_t seconds = 0;
};

std::optional<Unit> ReadUnit(const Expr& literal) {
  static const std::map<std::string, Unit> kUnits = {
      {"year", {12}},       {"yyyy", {12}},      {"yy", {12}},         {"quarter", {3}},
      {"month", {1}},       {"mon", {1}},        {"mm", {1}},          {"week", {0, 604'800}},
      {"day", {0, 86'400}}, {"dd", {0, 86'400}}, {"hour", {0, 3'600}}, {"minute", {0, 60}},
      {"second", {0, 1}}};
  const auto found = kUnits.find(Lower(literal.value.text));
  return found == kUnits.end() ? std::nullopt : std::optional(found->second);
}

// For a function whose argument at `place` names a unit.
template <typename Make>
auto WithUnit(size_t place, Make make) {
  return [=](std::span<const Expr> args) -> Compute {
    const std::optional<Unit> unit = ReadUnit(args[place]);
    return unit ? make(*unit) : Compute();
  };
}

Datum Truncate(const Moment& time, Unit unit) {
  if (unit.months > 0) {
    const int64_t months = FloorDivide(time.months(), unit.months) * unit.months;
    return Datum::Timestamp(Moment::FirstDayOf(months) * kSecondsPerDay);
  }
  if (unit.seconds > kSecondsPerDay) {
    return Datum::Timestamp((time.days - time.weekday()) * kSecondsPerDay);
  }
  return Datum::Timestamp(FloorDivide(time.seconds, unit.seconds) * unit.seconds);
}

// A date stays one unless it gains a time of day.
Datum Advance(const Moment& time, Unit unit, int64_t count, bool is_date) {
  constexpr int64_t kMostMonths = 100'000;
  int64_t seconds = time.seconds + count * unit.seconds;
  if (unit.months > 0) {
    const int64_t months =
        time.months() + std::clamp(count * unit.months, -kMostMonths, kMostMonths);
    const int64_t day =
        std::min(Moment::FirstDayOf(months) + time.day(), Moment::FirstDayOf(months + 1)) - 1;
    seconds = day * kSecondsPerDay + time.of_day();
  }
  const bool stays_date = is_date && seconds % kSecondsPerDay == 0;
  return Datum::Timestamp(seconds).As(stays_date ? ValueKind::kDate : ValueKind::kTimestamp);
}

// From the first of two moments to the second, with its fraction.
Compute Distance(size_t from, size_t to, Unit unit, ValueKind kind) {
  return OnMoment(from, [=](const Moment& start, Arguments args) {
    return OnMoment(to, [&](const Moment& end, Arguments /*args*/) {
      const long double months = end.months() - start.months() + (end.day() - start.day()) / 31.0L;
      const auto seconds = static_cast<long double>(end.seconds - start.seconds);
      return Datum::Real(unit.months > 0 ? months / unit.months : seconds / unit.seconds).As(kind);
    })(args);
  });
}

// The pattern is Java's, or MySQL's as Trino takes it. Gives fmt's, over the fields of a moment.
std::optional<std::string> ReadFormat(const Expr& literal) {
  std::string format = literal.value.text;
  if (literal.value.kind != ValueKind::kString || format.find_first_of("{}") != std::string::npos) {
    return std::nullopt;
  }
  static const std::vector<std::array<const char*, 3>> kFields = {
      {"yyyy", "%Y", "{0:04}"}, {"YYYY", "%Y", "{0:04}"}, {"MM", "%m", "{1:02}"},
      {"dd", "%d", "{2:02}"},   {"HH", "%H", "{3:02}"},   {"mm", "%i", "{4:02}"},
      {"ss", "%s", "{5:02}"},   {"yy", "%y", "{6:02}"}};
  for (const auto& [java, mysql, own] : kFields) {
    boost::replace_all(format, java, own);
    boost::replace_all(format, mysql, own);
  }
  const bool has_other =
      std::ranges::any_of(format, [](char c) { return std::isalpha(c & 0xff) != 0; });
  return has_other ? std::nullopt : std::optional(format);
}

Compute Format(std::span<const Expr> args) {
  const auto format = ReadFormat(args[1]);
  if (!format) return nullptr;
  return OnMoment(0, [format](const Moment& time, Arguments /*args*/) {
    return Datum::String(fmt::format(fmt::runtime(*format), time.year(), time.month(), time.day(),
                                     time.of_day() / 3'600, time.of_day() / 60 % 60,
                                     time.of_day() % 60, time.year() % 100));
  });
}

// Only formats whose fields have fixed places are known.
auto Parse(ValueKind kind) {
  return [=](std::span<const Expr> args) -> Compute {
    const auto format = ReadFormat(args[1]);
    if (!format) return nullptr;
    const std::string marked = fmt::format(fmt::runtime(*format), 1111, 22, 33, 44, 55, 66, 77);
    if (marked.find("1111") == std::string::npos) return nullptr;
    return [=](Arguments values) {
      const std::string text = values.Text(0);
      if (text.size() != marked.size()) return Datum();
      const auto field = [&](std::string_view mark, const char* otherwise) {
        const size_t at = marked.find(mark);
        return at == std::string::npos ? otherwise : text.substr(at, mark.size());
      };
      return Datum::String(fmt::format("{}-{}-{} {}:{}:{}", field("1111", ""), field("22", "01"),
                                       field("33", "01"), field("44", "00"), field("55", "00"),
                                       field("66", "00")))
          .As(kind);
    };
  };
}

void DefineFields(ScalarFunctions& functions) {
  const auto field = [&](std::string_view names, int64_t (*read)(const Moment&)) {
    Define(functions, names, {1, 1, OnMoment(0, [=](const Moment& time, Arguments /*args*/) {
                                return Datum::Integer(read(time));
                              })});
  };
  field("year", [](const Moment& time) { return time.year(); });
  field("quarter", [](const Moment& time) { return (time.month() + 2) / 3; });
  field("month", [](const Moment& time) { return time.month(); });
  field("day dayofmonth day_of_month", [](const Moment& time) { return time.day(); });
  field("dayofyear day_of_year doy", [](const Moment& time) { return time.day_of_year(); });
  field("dayofweek dow", [](const Moment& time) { return (time.weekday() + 1) % 7 + 1; });
  field("day_of_week", [](const Moment& time) { return time.weekday() + 1; });
  field("weekday", [](const Moment& time) { return time.weekday(); });
  field("weekofyear week week_of_year", [](const Moment& time) {
    const Moment thursday((time.days - time.weekday() + 3) * kSecondsPerDay);
    return (thursday.day_of_year() + 6) / 7;
  });
  field("hour", [](const Moment& time) { return time.of_day() / 3'600; });
  field("minute", [](const Moment& time) { return time.of_day() / 60 % 60; });
  field("second", [](const Moment& time) { return time.of_day() % 60; });
  field("unix_timestamp to_unix_timestamp unix_seconds to_unixtime epoch",
        [](const Moment& time) { return time.seconds; });
  field("unix_date", [](const Moment& time) { return time.days; });
}

void DefineConversions(ScalarFunctions& functions) {
  const auto convert = [&](std::string_view names, ValueKind kind) {
    Define(functions, names, {1, 1, [=](Arguments args) { return args[0].As(kind); }});
  };
  convert("date to_date from_iso8601_date", ValueKind::kDate);
  convert("timestamp to_timestamp try_to_timestamp timestamp_seconds from_unixtime",
          ValueKind::kTimestamp);
  Define(functions, "to_date",
         {.fewest_args = 2, .most_args = 2, .prepare = Parse(ValueKind::kDate)});
  Define(functions, "to_timestamp date_parse parse_datetime",
         {.fewest_args = 2, .most_args = 2, .prepare = Parse(ValueKind::kTimestamp)});
  Define(functions, "date_format format_datetime from_unixtime",
         {.fewest_args = 2, .most_args = 2, .prepare = Format});
  Define(functions, "from_utc_timestamp to_utc_timestamp",
         {2, 2, [](Arguments args) { return args[0].As(ValueKind::kTimestamp); }});
  Define(functions, "timezone",
         {2, 2, [](Arguments args) { return args[1].As(ValueKind::kTimestamp); }});
  Define(functions, "make_date", {3, 3, [](Arguments args) {
                                    return Datum::String(fmt::format("{:04}-{}-{}", args.Count(0),
                                                                     args.Count(1), args.Count(2)))
                                        .As(ValueKind::kDate);
                                  }});
  const auto now = [&](std::string_view names, ValueKind kind) {
    Define(functions, names,
           {0, 0, [=](Arguments /*args*/) { return Datum::Timestamp(NowSeconds()).As(kind); }});
  };
  now("current_date curdate", ValueKind::kDate);
  now("current_timestamp now localtimestamp", ValueKind::kTimestamp);
  now("unix_timestamp", ValueKind::kInteger);
}

void DefineSteps(ScalarFunctions& functions) {
  // The places of the moment and of the count among the arguments.
  const auto advance = [](size_t moment, size_t count, int sign, Unit unit) {
    return OnMoment(moment, [=](const Moment& time, Arguments args) {
      return Advance(time, unit, int64_t{sign} * args.Count(count),
                     args[moment].kind != ValueKind::kTimestamp);
    });
  };
  const auto to_date = [](const Compute& compute) -> Compute {
    return [=](Arguments args) { return compute(args).As(ValueKind::kDate); };
  };
  constexpr Unit kDay{0, kSecondsPerDay};
  Define(functions, "date_add dateadd", {2, 2, to_date(advance(0, 1, 1, kDay))});
  Define(functions, "date_sub", {2, 2, to_date(advance(0, 1, -1, kDay))});
  Define(functions, "add_months", {2, 2, to_date(advance(0, 1, 1, {1}))});
  Define(functions, "add_interval",
         {.fewest_args = 3,
          .most_args = 3,
          .prepare = WithUnit(2, std::bind_front(advance, 0, 1, 1))});
  Define(functions, "date_add dateadd timestampadd",
         {.fewest_args = 3,
          .most_args = 3,
          .prepare = WithUnit(0, std::bind_front(advance, 2, 1, 1))});
  Define(functions, "last_day last_day_of_month",
         {1, 1, OnMoment(0, [](const Moment& time, Arguments /*args*/) {
            return Datum::Date(Moment::FirstDayOf(time.months() + 1) - 1);
          })});

  const auto truncate = [](size_t moment, Unit unit) {
    return OnMoment(moment,
                    [=](const Moment& time, Arguments /*args*/) { return Truncate(time, unit); });
  };
  Define(functions, "date_trunc",
         {.fewest_args = 2, .most_args = 2, .prepare = WithUnit(0, std::bind_front(truncate, 1))});
  Define(functions, "trunc",
         {.fewest_args = 2, .most_args = 2, .prepare = WithUnit(1, [=](Unit unit) {
                                              return to_date(truncate(0, unit));
                                            })});

  Define(functions, "datediff date_diff", {2, 2, [](Arguments args) {
                                             const Datum end = args[0].As(ValueKind::kDate);
                                             const Datum start = args[1].As(ValueKind::kDate);
                                             return end.is_null() || start.is_null()
                                                        ? Datum()
                                                        : Datum::Integer(end.number - start.number);
                                           }});
  Define(functions, "datediff date_diff timestampdiff",
         {.fewest_args = 3, .most_args = 3, .prepare = WithUnit(0, [](Unit unit) {
                                              return Distance(1, 2, unit, ValueKind::kInteger);
                                            })});
  Define(functions, "months_between", {2, 2, Distance(1, 0, {1}, ValueKind::kFloating)});
}

}  // namespace

void DefineTimeFunctions(ScalarFunctions& functions) {
  DefineFields(functions);
  DefineConversions(functions);
  DefineSteps(functions);
}

}  // namespace statstore::estimator

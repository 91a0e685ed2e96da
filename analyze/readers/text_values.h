// Values from text, without allocating. Each gives nothing for text that is not wholly a value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stats/column_stats.h"

namespace statstore::analyze {

// Without spaces and control characters at either end, as Java trims.
std::string_view TrimControls(std::string_view text);

std::optional<bool> BooleanFromText(std::string_view text);
// An optional sign and digits.
std::optional<int64_t> IntegerFromText(std::string_view text);
// Java's decimal forms, NaN and Infinity included, rounded to a float if `bits` is 32.
std::optional<double> FloatingFromText(std::string_view text, int bits);
// The digits at `scale`, rounded half away from zero. Nothing if there are more than 38.
std::optional<__int128> DecimalFromText(std::string_view text, int scale);

enum class TimeSyntax {
  kHive,   // A whole date. A timestamp has its time too, with the seconds.
  kSpark,  // Also a year or a month alone, and an offset from UTC.
};

// Days since 1970. A time after the date is ignored.
std::optional<int64_t> DateFromText(std::string_view text, TimeSyntax syntax);
// Microseconds since 1970. Throws kUnsupported for a named zone in Spark's syntax.
std::optional<int64_t> TimestampFromText(std::string_view text, TimeSyntax syntax);

// For text that one of the above has read: whether every version of the engine reads the same.
bool IsUsualForm(std::string_view text, ValueKind kind, TimeSyntax syntax);
// For text that they have not: whether some engine might take it for a value all the same.
bool MightBeValue(std::string_view text, ValueKind kind);

}  // namespace statstore::analyze

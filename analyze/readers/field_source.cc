#include "analyze/readers/field_source.h"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>

#include "common/bytes.h"
#include "common/calendar.h"

namespace statstore::analyze {

std::string SpellUuid(std::string_view bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<uint8_t>(bytes[i]));
  }
  return text;
}

std::string SpellTime(int64_t micros) {
  const int64_t seconds = micros / kMicrosPerSecond;
  return fmt::format("{:02}:{:02}:{:02}.{:06}", seconds / 3'600, seconds / 60 % 60, seconds % 60,
                     micros % kMicrosPerSecond);
}

std::string BytesOfSpelled(std::string_view text, ValueForm form) {
  std::string bytes;
  if (form == ValueForm::kTime) {
    AppendLittle(bytes, ParseTimestampMicros(fmt::format("1970-01-01 {}", text)).value_or(0));
    return bytes;
  }
  std::ranges::remove_copy(text, std::back_inserter(bytes), '-');
  return boost::algorithm::unhex(bytes);
}

}  // namespace statstore::analyze

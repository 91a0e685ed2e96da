#include "analyze/readers/orc_timestamps.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <re2/re2.h>

#include "analyze/readers/arrow_status.h"
#include "common/calendar.h"

namespace statstore::analyze {
namespace {

constexpr size_t kLargestStripeFooter = 64 << 20;
// Leaves room for the arithmetic in microseconds.
constexpr int64_t kFarthestSecond = INT64_MAX / kMicrosPerSecond / 2;

// As in the ORC libraries, a file that names no zone is taken to be from this machine's.
cctz::time_zone WriterZone(const std::optional<std::string>& name) {
  if (!name) return cctz::local_time_zone();
  if (name == "GMT" || name == "UTC") return cctz::utc_time_zone();
  // Java's name for a fixed offset. The zone database has no such names.
  static const RE2 kOffset(R"(GMT([+-])(\d\d):(\d\d))");
  char sign = 0;
  if (int hours = 0, minutes = 0; RE2::FullMatch(*name, kOffset, &sign, &hours, &minutes)) {
    return cctz::fixed_time_zone(std::chrono::minutes(hours * 60 + minutes) *
                                 (sign == '-' ? -1 : 1));
  }
  // The name becomes a path.
  static const RE2 kZoneName(R"([A-Za-z][\w+/-]*)");
  cctz::time_zone zone;
  if (!RE2::FullMatch(*name, kZoneName) || !cctz::load_time_zone(*name, &zone)) {
    throw Error(ErrorCode::kUnsupported, "the file was written in the unknown time zone '{}'",
                *name);
  }
  return zone;
}

}  // namespace

OrcTimestamps OrcTimestamps::Open(arrow::io::RandomAccessFile& file, const OrcFooter& footer,
                                  uint64_t stripe_offset, const OrcFooter::Column& column) {
  const auto file_bytes = static_cast<uint64_t>(OrThrow(file.GetSize()));
  const auto read = [&](const OrcExtent& extent) {
    if (extent.offset > file_bytes || extent.length > file_bytes - extent.offset) {
      throw Error(ErrorCode::kInvalidInput, "an ORC stream lies outside the file");
    }
    return OrcBytes(OrThrow(file.ReadAt(static_cast<int64_t>(extent.offset),
                                        static_cast<int64_t>(extent.length)))
                        ->ToString(),
                    footer.compression, footer.chunk_bytes);
  };
  std::string stripe_footer;
  for (OrcBytes bytes = read(footer.stripe_footers.at(stripe_offset)); !bytes.AtEnd();) {
    if (stripe_footer.size() == kLargestStripeFooter) {
      throw Error(ErrorCode::kInvalidInput, "an ORC stripe's footer is larger than 64 MiB");
    }
    stripe_footer += static_cast<char>(bytes.Next());
  }
  const auto streams = OrcColumnStreams::Parse(stripe_footer, stripe_offset, column.id);
  return {streams.present ? std::optional(OrcBits(read(*streams.present))) : std::nullopt,
          {read(streams.data), streams.is_version_2, OrcIntegers::Sign::kSigned},
          {read(streams.secondary), streams.is_version_2, OrcIntegers::Sign::kUnsigned},
          column.is_instant ? cctz::utc_time_zone() : WriterZone(streams.writer_zone),
          footer.julian};
}

OrcTimestamps::OrcTimestamps(std::optional<OrcBits> present, OrcIntegers seconds, OrcIntegers nanos,
                             cctz::time_zone zone, bool julian)
    : present_(std::move(present)),
      seconds_(std::move(seconds)),
      nanos_(std::move(nanos)),
      zone_(zone),
      epoch_(cctz::convert(cctz::civil_second(2015), zone).time_since_epoch().count()),
      julian_(julian) {}

void OrcTimestamps::AppendNext(ColumnBuilder& builder) {
  if (present_ && !present_->Next()) return builder.AppendNull();
  int64_t seconds = seconds_.Next();
  // The lowest three bits, unless they are 0, are one less than the zeros that were cut off.
  constexpr std::array<int64_t, 8> kScales{1,       100,       1'000,      10'000,
                                           100'000, 1'000'000, 10'000'000, 100'000'000};
  const int64_t packed = nanos_.Next();
  const int64_t scale = kScales.at(packed & 7);
  if (std::abs(packed >> 3) >= 1'000'000'000 / scale) {
    throw Error(ErrorCode::kInvalidInput, "an ORC timestamp's fraction is a second or more");
  }
  const int64_t nanos = (packed >> 3) * scale;
  if (seconds <= -kFarthestSecond || seconds >= kFarthestSecond) return builder.AppendMisfit();
  seconds += epoch_;
  // Writers round a time before 1970 towards zero, if its fraction is a millisecond or more.
  if (seconds < 0 && nanos > 999'999) --seconds;
  if (zone_ != cctz::utc_time_zone())
    seconds += zone_.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(seconds))).offset;
  const int64_t days = FloorDivide(seconds, kSecondsPerDay);
  if (julian_) seconds += (FromJulianDays(days) - days) * kSecondsPerDay;
  builder.AppendTimestamp(seconds * kMicrosPerSecond + FloorDivide(nanos, 1000), nanos % 1000);
}

}  // namespace statstore::analyze

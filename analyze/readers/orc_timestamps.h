#pragma once

#include <cctz/time_zone.h>

#include "analyze/readers/column_builder.h"
#include "analyze/readers/orc_streams.h"

namespace arrow::io {
class RandomAccessFile;
}

namespace statstore::analyze {

// Reads one timestamp column of one stripe. Arrow's adapter gives only nanoseconds, which end at
// the years 1678 and 2261, and tables often use 0001 and 9999 for "always" and "never".
class OrcTimestamps {
 public:
  // False for the one compression that only Arrow can read.
  static bool CanRead(const OrcFooter& footer) {
    return footer.compression != OrcCompression::kLzo;
  }

  static OrcTimestamps Open(arrow::io::RandomAccessFile& file, const OrcFooter& footer,
                            uint64_t stripe_offset, const OrcFooter::Column& column);

  // Appends the next row's value.
  void AppendNext(ColumnBuilder& builder);

 private:
  OrcTimestamps(std::optional<OrcBits> present, OrcIntegers seconds, OrcIntegers nanos,
                cctz::time_zone zone, bool julian);

  std::optional<OrcBits> present_;
  OrcIntegers seconds_;
  OrcIntegers nanos_;
  cctz::time_zone zone_;
  // The start of 2015 in that zone, from which the seconds count.
  int64_t epoch_;
  bool julian_;
};

}  // namespace statstore::analyze

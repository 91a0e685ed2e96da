// What an ORC file's footers say and Arrow's adapter does not pass on. Each Parse throws
// kInvalidInput for a malformed message.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statstore::analyze {

enum class OrcCompression { kNone, kZlib, kSnappy, kLzo, kLz4, kZstd };

struct OrcExtent {
  uint64_t offset = 0;
  uint64_t length = 0;
};

struct OrcFooter {
  struct Column {
    // Its number among all the file's types.
    uint64_t id = 0;
    bool is_timestamp = false;
    // A timestamp that is a point in time, and not what the writer's clock showed.
    bool is_instant = false;
  };

  // `tail` is a serialized FileTail message.
  static OrcFooter Parse(std::string_view tail);

  // The top-level ones.
  std::vector<Column> columns;
  // By the stripe's offset.
  std::map<uint64_t, OrcExtent> stripe_footers;
  OrcCompression compression = OrcCompression::kNone;
  // The most bytes that one compressed chunk holds.
  uint64_t chunk_bytes = 0;
  // The values that are not NULL, at their type's width or their own length.
  int64_t raw_bytes = 0;
  // Whether days before October 1582 are counted in the Julian calendar, as Java counts them.
  bool julian = false;
};

// What a stripe's footer says of one column.
struct OrcColumnStreams {
  static OrcColumnStreams Parse(std::string_view stripe_footer, uint64_t stripe_offset,
                                uint64_t column_id);

  // Absent if no value is NULL.
  std::optional<OrcExtent> present;
  OrcExtent data;
  OrcExtent secondary;
  // Of the run-length encoding of integers.
  bool is_version_2 = false;
  std::optional<std::string> writer_zone;
};

}  // namespace statstore::analyze

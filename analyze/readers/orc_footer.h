// What an ORC file's footer says and Arrow's adapter does not pass on.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace statstore::analyze {

struct OrcFooter {
  struct Column {
    // The lowest and highest timestamp.
    std::optional<int64_t> low_millis;
    std::optional<int64_t> high_millis;
  };

  // `tail` is a serialized FileTail message. Throws kInvalidInput if it is malformed.
  static OrcFooter Parse(std::string_view tail);

  // The top-level ones.
  std::vector<Column> columns;
  // The values that are not NULL, at their type's width or their own length.
  int64_t raw_bytes = 0;
  // Whether days before October 1582 are counted in the Julian calendar, as Java counts them.
  bool julian = false;
};

}  // namespace statstore::analyze

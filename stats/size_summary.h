#pragma once

#include <cstdint>
#include <optional>

namespace statstore {

// A table's or partition's current size, whichever engine reported it.
struct SizeSummary {
  std::optional<int64_t> rows;
  std::optional<int64_t> bytes;
};

}  // namespace statstore

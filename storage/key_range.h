#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace statstore::storage {

// The sort keys of one partition key from `low` to `high`, both included.
struct KeyRange {
  int64_t key_position = 0;
  std::string low;
  std::optional<std::string> high;  // Empty for no limit.
  auto operator<=>(const KeyRange&) const = default;
};

// The partitions that lie in any of the ranges.
using RangeUnion = std::vector<KeyRange>;

}  // namespace statstore::storage

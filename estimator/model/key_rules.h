// Whether one column's statistics make it a likely key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "estimator/plan/stats_source.h"

namespace statstore::estimator {

struct KeyVerdict {
  bool is_key = false;
  // Why it is a key, or why that could not be settled. Empty for a column that is plainly not one.
  std::string reason;
};

// `rows` are those that the statistics describe, which must be complete.
KeyVerdict JudgeKey(const ScanStats::Column& column, int64_t rows);

// As Hive does, given the distinct count that Hive would see.
KeyVerdict JudgeKeyLikeHive(const ColumnStats& stats, std::optional<int64_t> distinct,
                            int64_t rows);

// high - low + 1, for a column of whole numbers or dates.
std::optional<long double> ValuesInRange(const ColumnStats& stats);

}  // namespace statstore::estimator

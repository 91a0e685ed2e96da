#pragma once

#include <span>
#include <vector>

#include "analyze/readers/batch.h"

namespace statstore::analyze {

// Takes rows out of batches.
class RowFilter {
 public:
  // `is_live` has a byte for each row, 0 to drop it. The result is valid as long as `batch` is, and
  // until the next call.
  Batch Keep(const Batch& batch, std::span<const uint8_t> is_live);

 private:
  struct Kept {
    std::vector<uint8_t> present;
    std::vector<int32_t> codes;
    std::vector<int64_t> numbers;
    std::vector<std::string_view> bytes;
  };

  std::vector<Kept> kept_;
  std::vector<uint8_t> has_live_value_;
  std::vector<ColumnVector> vectors_;
};

}  // namespace statstore::analyze

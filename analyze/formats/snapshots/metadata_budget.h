#pragma once

#include <atomic>
#include <cstddef>

#include "common/error.h"

namespace statstore::analyze {

// Bounds what one listing takes from metadata, a small file of which can unpack to a great deal or
// be named many times. Both calls throw kUnsupported beyond that. Thread-safe.
class MetadataBudget {
 public:
  // Of a file, live or not. `bytes` are what is kept of its text.
  void CountEntry(size_t bytes) {
    if (++entries_ > kMostEntries) {
      throw Error(ErrorCode::kUnsupported, "the table has more than {} files", kMostEntries);
    }
    CountBytes(bytes);
  }

  void CountBytes(size_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= kSpareBytes + entries_ * kBytesPerEntry && bytes_ <= kMostBytes) return;
    throw Error(ErrorCode::kUnsupported,
                "the entries of its files have more than {} KiB each, or {} GiB together",
                kBytesPerEntry >> 10, kMostBytes >> 30);
  }

 private:
  static constexpr size_t kMostEntries = 10'000'000;
  static constexpr size_t kMostBytes = size_t{2} << 30;
  static constexpr size_t kBytesPerEntry = 64 << 10;
  static constexpr size_t kSpareBytes = 16 << 20;

  std::atomic<size_t> entries_ = 0;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace statstore::analyze

#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis_types.h"

namespace statstore::analyze {

// Carries results from the scanning threads to the one that publishes, in batches of bounded size.
class ResultQueue {
 public:
  struct Item {
    size_t job = 0;
    wire::AnalysisResult result;
    std::optional<std::string> failure;
  };

  // Waits while a full batch has not been taken.
  void Push(Item item) {
    size_t bytes = item.result.synopsis.size();
    for (const wire::AnalyzedColumn& column : item.result.columns) {
      bytes += sizeof column + column.ndv_sketch.size() + column.fine_ndv_sketch.size() +
               column.kll_sketch.size();
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return bytes_ < kBatchBytes || closed_; });
    if (closed_) return;
    items_.push_back(std::move(item));
    bytes_ += bytes;
    if (bytes_ >= kBatchBytes) changed_.notify_all();
  }

  // Later items are dropped.
  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  // Waits up to `patience` for a full batch. Nothing once the queue is closed and empty.
  std::optional<std::vector<Item>> Take(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [&] { return bytes_ >= kBatchBytes || closed_; });
    if (closed_ && items_.empty()) return std::nullopt;
    bytes_ = 0;
    changed_.notify_all();
    return std::exchange(items_, {});
  }

 private:
  static constexpr size_t kBatchBytes = size_t{4} << 20;

  std::mutex mutex_;
  std::condition_variable changed_;
  // All guarded by mutex_.
  std::vector<Item> items_;
  size_t bytes_ = 0;
  bool closed_ = false;
};

}  // namespace statstore::analyze

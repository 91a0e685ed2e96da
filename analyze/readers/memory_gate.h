#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace statstore::analyze {

// Makes threads take turns when their buffers together would pass a limit. Thread-safe.
class MemoryGate {
 public:
  // Waits until the bytes are free, and holds them for its lifetime. A thread may hold one at a
  // time. One for more than the limit waits to be alone.
  class Reservation {
   public:
    Reservation(MemoryGate& gate, int64_t bytes)
        : gate_(gate), bytes_(std::clamp<int64_t>(bytes, 0, gate.limit_)) {
      std::unique_lock lock(gate_.mutex_);
      gate_.released_.wait(lock, [&] { return gate_.held_ + bytes_ <= gate_.limit_; });
      gate_.held_ += bytes_;
    }
    Reservation(const Reservation&) = delete;
    ~Reservation() {
      const std::lock_guard lock(gate_.mutex_);
      gate_.held_ -= bytes_;
      gate_.released_.notify_all();
    }

   private:
    MemoryGate& gate_;
    const int64_t bytes_;
  };

  explicit MemoryGate(int64_t limit) : limit_(limit) {}
  int64_t limit() const { return limit_; }

 private:
  const int64_t limit_;
  std::mutex mutex_;
  std::condition_variable released_;
  int64_t held_ = 0;  // Guarded by mutex_.
};

}  // namespace statstore::analyze

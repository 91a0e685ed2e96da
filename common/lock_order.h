#pragma once

#include <cassert>
#include <utility>

namespace statstore {

// What a thread of the server may wait for, in the order in which it must take them. It holds at
// most one of each. docs/architecture.md has the whole order, with PostgreSQL's own locks.
enum class LockRank {
  kNone,
  kCacheFill,   // Its turn to compute an entry of a VersionedCache.
  kConnection,  // From the pool.
  kImage,       // A table's shared image.
};

// Make one before waiting, and keep it while holding. Debug builds check the order.
class RankedHold {
 public:
  explicit RankedHold(LockRank rank) : outer_(std::exchange(Highest(), rank)) {
    assert(outer_ < rank);
  }
  RankedHold(const RankedHold&) = delete;
  RankedHold& operator=(const RankedHold&) = delete;
  ~RankedHold() { Highest() = outer_; }

 private:
  static LockRank& Highest() {
    thread_local LockRank highest = LockRank::kNone;
    return highest;
  }

  const LockRank outer_;
};

}  // namespace statstore

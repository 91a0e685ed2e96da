#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

#include "common/lock_order.h"
#include "common/lru_cache.h"
#include "storage/table_rows.h"

namespace statstore::catalog {

// One value for each table, valid for one version of it. Callers read the current version from the
// database first, so an entry is never stale. Thread-safe.
template <typename Value>
class VersionedCache {
 public:
  explicit VersionedCache(size_t capacity_bytes) : entries_(capacity_bytes) {}

  std::shared_ptr<const Value> Find(const storage::TableVersion& version) {
    const auto entry = entries_.Find(version.id);
    if (entry && entry->version != version) ++outdated_;
    return entry && entry->version == version ? entry->value : nullptr;
  }

  CacheUsage CurrentUsage() {
    const size_t outdated = outdated_;
    CacheUsage usage = entries_.CurrentUsage();
    usage.hits -= outdated;
    usage.misses += outdated;
    return usage;
  }

  void Put(const storage::TableVersion& version, std::shared_ptr<const Value> value, size_t bytes) {
    entries_.Put(version.id, std::make_shared<Entry>(Entry{version, std::move(value)}), bytes);
  }

  // Callers who all miss an entry take turns, so that they do the work once. No mutex is held
  // meanwhile.
  class Turn {
   public:
    Turn(VersionedCache& cache, int64_t table_id) : cache_(cache), table_id_(table_id) {
      std::unique_lock lock(cache.mutex_);
      cache.turn_ended_.wait(lock, [&] { return cache.tables_in_turn_.insert(table_id).second; });
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const std::lock_guard lock(cache_.mutex_);
      cache_.tables_in_turn_.erase(table_id_);
      cache_.turn_ended_.notify_all();
    }

   private:
    const RankedHold hold_{LockRank::kCacheFill};
    VersionedCache& cache_;
    const int64_t table_id_;
  };

  // On a miss, calls `compute` in its turn for the value and its size.
  template <typename Compute>
  std::shared_ptr<const Value> FindOrCompute(const storage::TableVersion& version,
                                             const Compute& compute) {
    const Turn turn(*this, version.id);
    if (auto found = Find(version)) return found;
    const auto [value, bytes] = compute();
    Put(version, value, bytes);
    return value;
  }

 private:
  struct Entry {
    storage::TableVersion version;
    std::shared_ptr<const Value> value;
  };

  LruCache<int64_t, const Entry> entries_;
  std::atomic<size_t> outdated_ = 0;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  std::set<int64_t> tables_in_turn_;  // Guarded by mutex_.
};

}  // namespace statstore::catalog

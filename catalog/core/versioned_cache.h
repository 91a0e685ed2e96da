#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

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
    if (entry && entry->version != version.version) ++outdated_;
    return entry && entry->version == version.version ? entry->value : nullptr;
  }

  CacheUsage CurrentUsage() {
    const size_t outdated = outdated_;
    CacheUsage usage = entries_.CurrentUsage();
    usage.hits -= outdated;
    usage.misses += outdated;
    return usage;
  }

  void Put(const storage::TableVersion& version, std::shared_ptr<const Value> value, size_t bytes) {
    entries_.Put(version.id, std::make_shared<Entry>(Entry{version.version, std::move(value)}),
                 bytes);
  }

  // Held while an entry is computed, so that callers who all missed it do the work once.
  std::mutex& FillMutex(int64_t table_id) { return fill_mutexes_[table_id % fill_mutexes_.size()]; }

 private:
  struct Entry {
    int64_t version;
    std::shared_ptr<const Value> value;
  };

  LruCache<int64_t, const Entry> entries_;
  std::atomic<size_t> outdated_ = 0;
  std::array<std::mutex, 256> fill_mutexes_;
};

}  // namespace statstore::catalog

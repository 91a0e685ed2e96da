#pragma once

#include <array>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "storage/table_rows.h"

namespace statstore::catalog {

// Tables as they are served, each valid for one table version. Callers read the current version
// from the database first, so an entry is never stale. Thread-safe; evicts the least recently used.
class TableCache {
 public:
  explicit TableCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  std::shared_ptr<const wire::Table> Find(const storage::TableVersion& version);
  void Put(const storage::TableVersion& version, std::shared_ptr<const wire::Table> table);

  // Held while an entry is computed, so that callers who all missed it do the work once.
  std::mutex& FillMutex(int64_t table_id) { return fill_mutexes_[table_id % fill_mutexes_.size()]; }

 private:
  struct Entry {
    storage::TableVersion version;
    std::shared_ptr<const wire::Table> table;
    size_t bytes;
  };

  void Erase(int64_t table_id);

  const size_t capacity_bytes_;
  std::array<std::mutex, 256> fill_mutexes_;
  std::mutex mutex_;
  // All guarded by mutex_.
  std::list<Entry> newest_first_;
  std::unordered_map<int64_t, std::list<Entry>::iterator> by_id_;
  size_t bytes_ = 0;
};

}  // namespace statstore::catalog

#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace statstore {

struct CacheUsage {
  size_t bytes = 0;
  size_t capacity_bytes = 0;
  // Look-ups since the start.
  size_t hits = 0;
  size_t misses = 0;
};

// Keeps values up to a total size, and evicts the least recently used. Thread-safe.
template <typename Key, typename Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  // Null if there is none.
  std::shared_ptr<Value> Find(const Key& key) {
    const std::lock_guard lock(mutex_);
    return Touch(key);
  }

  // A new value counts as empty until it is Put.
  std::shared_ptr<Value> FindOrMake(const Key& key) {
    const std::lock_guard lock(mutex_);
    auto value = Touch(key);
    if (!value) Insert(key, value = std::make_shared<Value>(), sizeof(Value));
    return value;
  }

  void Put(const Key& key, std::shared_ptr<Value> value, size_t bytes) {
    const std::lock_guard lock(mutex_);
    Erase(key);
    Insert(key, std::move(value), bytes);
  }

  CacheUsage CurrentUsage() {
    const std::lock_guard lock(mutex_);
    return {bytes_, capacity_bytes_, hits_, misses_};
  }

 private:
  struct Entry {
    Key key;
    std::shared_ptr<Value> value;
    size_t bytes;
  };

  std::shared_ptr<Value> Touch(const Key& key) {
    const auto found = by_key_.find(key);
    ++(found == by_key_.end() ? misses_ : hits_);
    if (found == by_key_.end()) return nullptr;
    newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
    return found->second->value;
  }

  void Insert(const Key& key, std::shared_ptr<Value> value, size_t bytes) {
    if (bytes > capacity_bytes_) return;
    newest_first_.push_front({key, std::move(value), bytes});
    by_key_[key] = newest_first_.begin();
    bytes_ += bytes;
    while (bytes_ > capacity_bytes_) Erase(newest_first_.back().key);
  }

  void Erase(const Key& key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return;
    const auto entry = found->second;
    bytes_ -= entry->bytes;
    by_key_.erase(found);
    newest_first_.erase(entry);
  }

  const size_t capacity_bytes_;
  std::mutex mutex_;
  // All guarded by mutex_.
  std::list<Entry> newest_first_;
  std::unordered_map<Key, typename std::list<Entry>::iterator> by_key_;
  size_t bytes_ = 0;
  size_t hits_ = 0;
  size_t misses_ = 0;
};

}  // namespace statstore

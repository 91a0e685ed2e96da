#include "catalog/table_cache.h"

#include "storage/definition.h"

namespace statstore::catalog {
namespace {

size_t ApproximateBytes(const wire::Table& table) {
  constexpr size_t kBytesPerElement = 128;
  return sizeof(table) + storage::EncodeDefinition(table).size() +
         kBytesPerElement * (table.parameters.size() + table.sd.cols.size());
}

}  // namespace

std::shared_ptr<const wire::Table> TableCache::Find(const storage::TableVersion& version) {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find(version.id);
  if (found == by_id_.end() || found->second->version != version) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->table;
}

void TableCache::Put(const storage::TableVersion& version,
                     std::shared_ptr<const wire::Table> table) {
  const size_t bytes = ApproximateBytes(*table);
  const std::lock_guard lock(mutex_);
  Erase(version.id);
  newest_first_.push_front({version, std::move(table), bytes});
  by_id_[version.id] = newest_first_.begin();
  bytes_ += bytes;
  while (bytes_ > capacity_bytes_) Erase(newest_first_.back().version.id);
}

void TableCache::Erase(int64_t table_id) {
  const auto found = by_id_.find(table_id);
  if (found == by_id_.end()) return;
  bytes_ -= found->second->bytes;
  newest_first_.erase(found->second);
  by_id_.erase(found);
}

}  // namespace statstore::catalog

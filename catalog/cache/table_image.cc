#include "catalog/cache/table_image.h"

#include <algorithm>
#include <cassert>

#include "catalog/core/partition_selection.h"
#include "stats/partition_name.h"
#include "storage/change_log.h"

namespace statstore::catalog {
namespace {

using storage::PartitionSummary;

constexpr size_t kBytesPerRendering = 64;
constexpr size_t kBytesPerForm = 512;
// With its places in the maps.
constexpr size_t kBytesPerSlot = sizeof(PartitionSummary) + 80;
constexpr size_t kBytesPerTableElement = 256;
constexpr int64_t kMostIndexedPartitions = 20'000;
// Unused slots are given back by starting anew once they outnumber the others by this many.
constexpr size_t kMostUnusedSlots = 1'024;

}  // namespace

const std::string* TableImage::Renderings::Find(Slot slot) const {
  const auto found = by_slot_.find(slot);
  return found == by_slot_.end() ? nullptr : &found->second;
}

void TableImage::Renderings::Put(Slot slot, std::string bytes) {
  Erase(slot);
  bytes_ += bytes.size() + kBytesPerRendering;
  by_slot_.emplace(slot, std::move(bytes));
}

void TableImage::Renderings::Erase(Slot slot) {
  if (const std::string* old = Find(slot)) bytes_ -= old->size() + kBytesPerRendering;
  by_slot_.erase(slot);
}

storage::Connection& TableImage::db() const {
  if (db_ == nullptr) throw NeedsDatabase();
  return *db_;
}

bool TableImage::CatchUp(const storage::TableRecord& table) {
  if (table.incarnation != table_.incarnation) return false;
  if (table.version == table_.version) return true;
  if (summaries_.size() > 2 * by_id_.size() + kMostUnusedSlots) return false;
  auto changed = storage::FindChanges(db(), table.id, table_.version, table.version);
  if (!changed) return false;
  const bool table_level = std::erase(*changed, storage::kTableLevel) > 0;
  if (!complete_) std::erase_if(*changed, [&](int64_t id) { return !by_id_.contains(id); });
  std::vector<PartitionSummary> present = storage::FindPartitionSummariesById(db(), *changed);

  if (table_level) Forget(kTableSlot);
  if (table.table != table_.table || table.provenance != table_.provenance) renderings_.clear();
  if (table.table.partitionKeys != table_.table.partitionKeys) {
    index_.reset();
    filters_ = 0;
  }
  table_ = table;
  std::ranges::sort(*changed);
  std::vector<bool> stays(changed->size());
  std::erase_if(present, [&](const PartitionSummary& now) {
    const auto old = by_id_.find(now.id);
    if (old == by_id_.end() || summaries_[old->second].name != now.name) return false;
    stays[std::ranges::lower_bound(*changed, now.id) - changed->begin()] = true;
    // The name is equal and stays in place, where `by_name_` points.
    summaries_[old->second] = now;
    return true;
  });
  for (size_t i = 0; i < changed->size(); ++i) {
    const auto old = by_id_.find((*changed)[i]);
    if (old == by_id_.end()) continue;
    const Slot slot = old->second;
    Forget(slot);
    if (stays[i]) continue;
    if (index_) index_->Count(slot, summaries_[slot].name, -1);
    known_.Remove(slot);
    by_name_.erase(summaries_[slot].name);
    by_id_.erase(old);
  }
  for (PartitionSummary& added : present) Add(std::move(added));
  assert(known_.Count() == by_id_.size() && by_name_.size() == by_id_.size());
  return true;
}

void TableImage::Add(PartitionSummary summary) {
  const auto slot = static_cast<Slot>(summaries_.size());
  if (!by_id_.emplace(summary.id, slot).second) return;
  name_bytes_ += summary.name.size();
  by_name_[summaries_.emplace_back(std::move(summary)).name] = slot;
  known_.Add(slot);
  if (index_) index_->Count(slot, summaries_[slot].name, 1);
  for (auto& [name, tree] : trees_) tree.Forget(slot);
}

void TableImage::Forget(Slot slot) {
  for (auto& [form, renderings] : renderings_) renderings.Erase(slot);
  for (auto& [name, tree] : trees_) tree.Forget(slot);
}

std::vector<Slot> TableImage::Find(const std::vector<std::string>& names) {
  std::vector<Slot> slots;
  std::vector<std::string> missing;
  const auto look_up = [&] {
    slots.clear();
    slots.reserve(names.size());
    for (const std::string& name : names) {
      auto found = by_name_.find(name);
      if (found == by_name_.end()) {
        found = by_name_.find(missing.emplace_back(NormalizePartitionName(name)));
      }
      if (found != by_name_.end()) slots.push_back(found->second);
    }
  };
  look_up();
  if (slots.size() == names.size() || complete_) return slots;
  for (PartitionSummary& found : storage::FindPartitionSummaries(db(), table_.id, missing)) {
    Add(std::move(found));
  }
  missing.clear();
  look_up();
  return slots;
}

std::vector<std::string> TableImage::MatchingNames(const Filter& filter,
                                                   StringDefault string_default) {
  if (!index_) {
    storage::Connection& connection = db();
    // A table that is filtered again is worth indexing here, if it is small.
    if (++filters_ != 2 ||
        std::ssize(storage::ListPartitionNames(connection, table_.id, kMostIndexedPartitions + 1)) >
            kMostIndexedPartitions) {
      return catalog::MatchingNames(connection, table_, filter, string_default);
    }
    Complete();
    PartitionKeyIndex index(table_.table.partitionKeys);
    known_.ForEach([&](Slot slot) { index.Count(slot, summaries_[slot].name, 1); });
    index_.emplace(std::move(index));
  }
  const PartitionMatcher matcher(filter, table_.table.partitionKeys, string_default);
  const std::vector<storage::RangeUnion> ranges = matcher.IndexRanges();
  std::vector<std::string> names;
  (ranges.empty() ? known_ : index_->Candidates(ranges)).ForEach([&](Slot slot) {
    if (matcher.Matches(summaries_[slot].name)) names.push_back(summaries_[slot].name);
  });
  std::ranges::sort(names);
  return names;
}

void TableImage::Complete() {
  if (complete_) return;
  storage::ScanPartitionSummaries(db(), table_.id,
                                  [&](PartitionSummary& summary) { Add(std::move(summary)); });
  complete_ = true;
}

const std::vector<Slot>& TableImage::AllByName() {
  Complete();
  if (ordered_slots_ == summaries_.size() && order_.size() == by_id_.size()) return order_;
  std::erase_if(order_, [&](Slot slot) { return !known_.Has(slot); });
  const std::ptrdiff_t sorted = std::ssize(order_);
  for (; ordered_slots_ < summaries_.size(); ++ordered_slots_) {
    if (known_.Has(ordered_slots_)) order_.push_back(ordered_slots_);
  }
  const auto by_name = [&](Slot a, Slot b) { return summaries_[a].name < summaries_[b].name; };
  std::stable_sort(order_.begin() + sorted, order_.end(), by_name);
  std::inplace_merge(order_.begin(), order_.begin() + sorted, order_.end(), by_name);
  return order_;
}

ColumnTree& TableImage::Tree(const std::string& engine, const std::string& column, ValueKind kind) {
  return trees_.try_emplace({engine, column, kind}, column, kind).first->second;
}

size_t TableImage::SpareBytes() const {
  size_t bytes = 0;
  for (const auto& [form, renderings] : renderings_) {
    bytes += kBytesPerForm + form.size() + renderings.bytes();
  }
  for (const auto& [name, tree] : trees_) bytes += tree.part_bytes();
  return bytes;
}

void TableImage::ShedSpare() {
  if (SpareBytes() > spare_bytes_) {
    renderings_.clear();
    for (auto& [name, tree] : trees_) tree.DropPartsBefore();
  }
  size_t lowest_bytes = 0;
  for (const auto& [name, tree] : trees_) lowest_bytes += tree.node_bytes(0);
  if (lowest_bytes <= spare_bytes_) return;
  for (auto& [name, tree] : trees_) tree.DropLowestNodes();
}

size_t TableImage::ApproximateBytes() const {
  size_t bytes =
      sizeof(TableImage) + SpareBytes() + summaries_.size() * kBytesPerSlot + name_bytes_ +
      (table_.table.sd.cols.size() + table_.table.parameters.size()) * kBytesPerTableElement;
  if (index_) bytes += index_->ApproximateBytes();
  for (const auto& [name, tree] : trees_) {
    bytes += kBytesPerForm + std::get<0>(name).size();
    for (size_t level = 0; level < ColumnTree::kLevels; ++level) bytes += tree.node_bytes(level);
  }
  return bytes;
}

}  // namespace statstore::catalog

#include "catalog/cache/key_index.h"

namespace statstore::catalog {

void PartitionKeyIndex::Count(Slot slot, const std::string& name, int sign) {
  int64_t position = 0;
  for (std::string& key : IndexKeysOf(keys_, name)) {
    if (sign > 0) {
      entries_.emplace(position++, std::move(key), slot);
    } else {
      entries_.erase({position++, std::move(key), slot});
    }
  }
}

SlotSet PartitionKeyIndex::Candidates(const std::vector<storage::RangeUnion>& choices) const {
  SlotSet best;
  size_t fewest = SIZE_MAX;
  for (const storage::RangeUnion& choice : choices) {
    SlotSet slots;
    size_t count = 0;
    for (const storage::KeyRange& range : choice) {
      for (auto entry = entries_.lower_bound({range.key_position, range.low, 0});
           entry != entries_.end() && count < fewest; ++entry, ++count) {
        const auto& [position, key, slot] = *entry;
        if (position != range.key_position || (range.high && key > *range.high)) break;
        slots.Add(slot);
      }
    }
    if (count >= fewest) continue;
    fewest = count;
    best = std::move(slots);
  }
  return best;
}

size_t PartitionKeyIndex::ApproximateBytes() const {
  constexpr size_t kBytesPerEntry = 112;
  return entries_.size() * kBytesPerEntry;
}

}  // namespace statstore::catalog

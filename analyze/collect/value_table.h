#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace statstore::analyze {

// Counts values, which it tells apart by their hashes.
class ValueTable {
 public:
  struct Entry {
    uint64_t hash;
    int64_t count;
    // The number itself, or the offset and length of the bytes.
    int64_t value;
  };

  // In the order of their arrival.
  std::span<const Entry> entries() const { return entries_; }

  std::string_view BytesOf(const Entry& entry) const {
    return std::string_view(bytes_).substr(entry.value >> kLengthBits,
                                           entry.value & ((1 << kLengthBits) - 1));
  }

  // Starts to fetch what adding this hash will need first.
  void Prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  void Add(uint64_t hash, int64_t count, int64_t number) {
    if (Entry* added = Count(hash, count)) added->value = number;
  }

  // `bytes` has fewer than 65,536.
  void Add(uint64_t hash, int64_t count, std::string_view bytes) {
    if (Entry* added = Count(hash, count)) {
      added->value = static_cast<int64_t>(bytes_.size() << kLengthBits | bytes.size());
      bytes_ += bytes;
    }
  }

  void KeepAbove(int64_t count, bool has_bytes) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.count <= count; });
    if (has_bytes) {
      std::string kept;
      for (Entry& entry : entries_) {
        const std::string_view bytes = BytesOf(entry);
        entry.value = static_cast<int64_t>(kept.size() << kLengthBits | bytes.size());
        kept += bytes;
      }
      bytes_.assign(kept);
    }
    Index(slots_.size());
  }

 private:
  static constexpr int kLengthBits = 16;
  // Few lookups then meet another value's slot.
  static constexpr size_t kSlotsPerEntry = 4;

  // Returns the entry if it is new.
  Entry* Count(uint64_t hash, int64_t count) {
    const size_t mask = slots_.size() - 1;
    size_t slot = hash & mask;
    for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
      if (Entry& entry = entries_[slots_[slot] - 1]; entry.hash == hash) {
        entry.count += count;
        return nullptr;
      }
    }
    entries_.push_back({hash, count, 0});
    slots_[slot] = static_cast<uint32_t>(entries_.size());
    if (entries_.size() * kSlotsPerEntry > slots_.size()) Index(slots_.size() * 4);
    return &entries_.back();
  }

  void Index(size_t slots) {
    slots_.assign(slots, 0);
    for (uint32_t place = 0; place < entries_.size(); ++place) {
      size_t slot = entries_[place].hash & (slots - 1);
      while (slots_[slot] != 0) slot = (slot + 1) & (slots - 1);
      slots_[slot] = place + 1;
    }
  }

  std::vector<Entry> entries_;
  // One more than a place in entries_, or 0. A power of two of them.
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(1'024);
  std::string bytes_;
};

}  // namespace statstore::analyze

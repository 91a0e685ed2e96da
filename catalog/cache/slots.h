#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace statstore::catalog {

// A partition's place in a TableImage.
using Slot = uint32_t;

// Stands for the table's own statistics.
inline constexpr Slot kTableSlot = UINT32_MAX;

// Slots come in bundles, a bit for each.
class SlotSet {
 public:
  static constexpr size_t kBundleSize = 64;

  static uint64_t BitOf(Slot slot) { return uint64_t{1} << slot % kBundleSize; }

  // Calls `visit` with each slot of the bundle whose bit is set.
  template <typename Visit>
  static void ForEachIn(size_t bundle, uint64_t bits, const Visit& visit) {
    for (; bits != 0; bits &= bits - 1) {
      visit(static_cast<Slot>(bundle * kBundleSize + std::countr_zero(bits)));
    }
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (size_t bundle = 0; bundle < bundles(); ++bundle) ForEachIn(bundle, bits_[bundle], visit);
  }

  size_t bundles() const { return bits_.size(); }
  uint64_t Bundle(size_t bundle) const { return bundle < bits_.size() ? bits_[bundle] : 0; }
  bool Has(Slot slot) const { return (Bundle(slot / kBundleSize) & BitOf(slot)) != 0; }
  size_t Count() const {
    size_t count = 0;
    for (const uint64_t bits : bits_) count += std::popcount(bits);
    return count;
  }

  void Add(Slot slot) {
    bits_.resize(std::max(bits_.size(), slot / kBundleSize + 1));
    bits_[slot / kBundleSize] |= BitOf(slot);
  }
  void Remove(Slot slot) {
    if (Has(slot)) bits_[slot / kBundleSize] &= ~BitOf(slot);
  }
  void Intersect(const SlotSet& other) {
    for (size_t bundle = 0; bundle < bundles(); ++bundle) bits_[bundle] &= other.Bundle(bundle);
  }

 private:
  std::vector<uint64_t> bits_;
};

}  // namespace statstore::catalog

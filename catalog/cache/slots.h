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

// Slots come in blocks, a bit for each.
class SlotSet {
 public:
  static constexpr size_t kBlockSize = 64;

  static uint64_t BitOf(Slot slot) { return uint64_t{1} << slot % kBlockSize; }

  // Calls `visit` with each slot of the block whose bit is set.
  template <typename Visit>
  static void ForEachIn(size_t block, uint64_t bits, const Visit& visit) {
    for (; bits != 0; bits &= bits - 1) {
      visit(static_cast<Slot>(block * kBlockSize + std::countr_zero(bits)));
    }
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (size_t block = 0; block < blocks(); ++block) ForEachIn(block, bits_[block], visit);
  }

  size_t blocks() const { return bits_.size(); }
  uint64_t Block(size_t block) const { return block < bits_.size() ? bits_[block] : 0; }
  bool Has(Slot slot) const { return (Block(slot / kBlockSize) & BitOf(slot)) != 0; }
  size_t Count() const {
    size_t count = 0;
    for (const uint64_t bits : bits_) count += std::popcount(bits);
    return count;
  }

  void Add(Slot slot) {
    bits_.resize(std::max(bits_.size(), slot / kBlockSize + 1));
    bits_[slot / kBlockSize] |= BitOf(slot);
  }
  void Remove(Slot slot) {
    if (Has(slot)) bits_[slot / kBlockSize] &= ~BitOf(slot);
  }
  void Intersect(const SlotSet& other) {
    for (size_t block = 0; block < blocks(); ++block) bits_[block] &= other.Block(block);
  }

 private:
  std::vector<uint64_t> bits_;
};

}  // namespace statstore::catalog

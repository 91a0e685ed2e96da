#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "stats/hive_hll.h"

namespace statstore::analyze {

// Builds a HiveHll at kFinePrecision, and counts exactly while there are few hashes.
class DistinctSketcher {
 public:
  void Add(uint64_t hash) {
    if (registers_.empty()) {
      AddToSet(hash);
    } else {
      uint8_t& rank = registers_[hash & (kRegisters - 1)];
      rank = std::max(rank, HiveHll::RankOf(hash, HiveHll::kFinePrecision));
    }
  }

  // The same for the hash of each cell, with the registers held apart from what may alias them.
  template <typename Hash>
  void AddEach(std::span<const int64_t> cells, const Hash& hash_of) {
    size_t at = 0;
    for (; at < cells.size() && registers_.empty(); ++at) AddToSet(hash_of(cells[at]));
    uint8_t* const registers = registers_.data();
    for (const int64_t cell : cells.subspan(at)) {
      const uint64_t hash = hash_of(cell);
      const uint8_t rank = HiveHll::RankOf(hash, HiveHll::kFinePrecision);
      if (registers[hash % kRegisters] < rank) registers[hash % kRegisters] = rank;
    }
  }

  void Merge(const DistinctSketcher& other) {
    for (const uint64_t hash : other.hashes_) Add(hash);
    if (other.registers_.empty()) return;
    MakeDense();
    for (size_t i = 0; i < kRegisters; ++i) {
      registers_[i] = std::max(registers_[i], other.registers_[i]);
    }
  }

  std::optional<int64_t> ExactCount() const {
    return registers_.empty() ? std::optional(std::ssize(hashes_)) : std::nullopt;
  }

  HiveHll Sketch() const {
    return registers_.empty() ? HiveHll::FromHashes(HiveHll::kFinePrecision, hashes_)
                              : HiveHll::FromRegisters(registers_);
  }

 private:
  static constexpr size_t kRegisters = size_t{1} << HiveHll::kFinePrecision;
  static constexpr size_t kSlots = 8'192;

  void AddToSet(uint64_t hash) {
    size_t slot = hash % kSlots;
    for (; slots_[slot] != 0; slot = (slot + 1) % kSlots) {
      if (hashes_[slots_[slot] - 1] == hash) return;
    }
    hashes_.push_back(hash);
    slots_[slot] = static_cast<uint16_t>(hashes_.size());
    if (hashes_.size() == kSlots / 2) MakeDense();
  }

  void MakeDense() {
    registers_.resize(kRegisters);
    for (const uint64_t hash : std::exchange(hashes_, {})) Add(hash);
    slots_ = {};
  }

  std::vector<uint64_t> hashes_;
  // One more than a place in hashes_, or 0.
  std::vector<uint16_t> slots_ = std::vector<uint16_t>(kSlots);
  std::vector<uint8_t> registers_;
};

}  // namespace statstore::analyze

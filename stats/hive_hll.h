#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stats/hive_hash.h"

namespace statstore {

// Hive's HyperLogLog, byte-compatible with the `bitVectors` field. Not safe for concurrent
// mutation.
class HiveHll {
 public:
  // Hive aggregates at this precision and cannot take in a sketch of a lower one.
  static constexpr int kHivePrecision = 10;

  // For a standard error of 0.8%.
  static constexpr int kFinePrecision = 14;

  HiveHll() = default;

  static HiveHll FromHashes(int precision, std::span<const uint64_t> hashes);
  // A power of two of them, each the highest RankOf the hashes whose low bits are its index.
  static HiveHll FromRegisters(std::vector<uint8_t> registers);
  static uint8_t RankOf(uint64_t hash, int precision) {
    return static_cast<uint8_t>(std::countr_zero(hash >> precision | uint64_t{1} << 62) + 1);
  }

  // Rejects truncated or inconsistent encodings, and precisions that Hive could not merge.
  static std::optional<HiveHll> Parse(std::string_view bytes);
  std::string Serialize() const;

  void Add(uint64_t hash);
  // Order-independent and idempotent. The result has the lower of the two precisions.
  void Merge(const HiveHll& other);
  // Lowers the precision, if it is higher.
  void FoldTo(int precision);
  // Zero for an empty sketch.
  int64_t Estimate() const;
  size_t HeapBytes() const { return entries_.capacity() * sizeof(uint32_t) + registers_.size(); }

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(precision_, entries_, registers_);
  }

 private:
  bool sparse() const { return registers_.empty(); }
  void AddEntry(uint32_t entry);
  void MakeDense();
  uint32_t EntryOf(uint64_t hash) const;
  int64_t EstimateDense() const;

  int precision_ = kHivePrecision;
  // The sparse form: (low 25 bits of the hash) << 6 | rank, sorted, one entry per key.
  std::vector<uint32_t> entries_;
  // The dense form, or empty.
  std::vector<uint8_t> registers_;
};

}  // namespace statstore

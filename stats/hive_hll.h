#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statstore {

// The hash that Hive feeds to its HyperLogLog: a single-lane, 64-bit variant of Murmur3.
uint64_t HiveHash(std::string_view bytes);
uint64_t HiveHashInteger(int64_t value);
uint64_t HiveHashDouble(double value);

// Hive's HyperLogLog, byte-compatible with the `bitVectors` field. Not safe for concurrent
// mutation.
class HiveHll {
 public:
  // Hive aggregates at this precision and cannot take in a sketch of a lower one.
  static constexpr int kHivePrecision = 10;

  HiveHll() = default;

  // Rejects truncated or inconsistent encodings, and precisions that Hive could not merge.
  static std::optional<HiveHll> Parse(std::string_view bytes);
  std::string Serialize() const;

  void Add(uint64_t hash);
  // Order-independent and idempotent. The result has the lower of the two precisions.
  void Merge(const HiveHll& other);
  // Zero for an empty sketch.
  int64_t Estimate() const;

 private:
  bool sparse() const { return registers_.empty(); }
  void AddEntry(uint32_t entry);
  void MakeDense();
  void FoldTo(int precision);
  int64_t EstimateDense() const;

  int precision_ = kHivePrecision;
  // The sparse form: (low 25 bits of the hash) << 6 | rank, sorted, one entry per key.
  std::vector<uint32_t> entries_;
  // The dense form, or empty.
  std::vector<uint8_t> registers_;
};

}  // namespace statstore

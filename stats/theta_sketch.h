#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statstore {

// The 4,096 lowest hashes of some values, in the compact form of Apache DataSketches.
class ThetaSketch {
 public:
  // `hash` is a ThetaHash.
  void Add(uint64_t hash) {
    if (hash >= theta_ || hash == 0) return;
    hashes_.push_back(hash);
    if (hashes_.size() == 4 * kNominalSize) Trim();
  }
  void Merge(const ThetaSketch& other);

  // The number of distinct values.
  double Estimate();
  std::string Serialize();
  // Only of what Serialize wrote.
  static std::optional<ThetaSketch> Parse(std::string_view bytes);

 private:
  static constexpr size_t kNominalSize = 4'096;

  // Leaves the hashes ascending and distinct.
  void Trim();

  // All hashes below it are kept.
  uint64_t theta_ = INT64_MAX;
  std::vector<uint64_t> hashes_;
};

}  // namespace statstore

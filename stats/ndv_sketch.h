#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "stats/hive_hll.h"

namespace statstore {

// Either of the distinct-value sketches that Hive keeps in `bitVectors`: HyperLogLog or
// Flajolet-Martin. Not safe for concurrent mutation.
class NdvSketch {
 public:
  NdvSketch() = default;

  // Rejects damaged bytes, placeholders and Hive 2.3's text form; never reads outside `bytes`.
  static std::optional<NdvSketch> Parse(std::string_view bytes);
  std::string Serialize() const;

  // Order-independent and idempotent. Returns false, changing nothing, when the two sketches are
  // of different algorithms or sizes.
  bool Merge(const NdvSketch& other);
  int64_t Estimate() const;
  size_t HeapBytes() const;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(state_);
  }

 private:
  using FmVectors = std::vector<uint32_t>;

  explicit NdvSketch(std::variant<HiveHll, FmVectors> state) : state_(std::move(state)) {}

  std::variant<HiveHll, FmVectors> state_;
};

}  // namespace statstore

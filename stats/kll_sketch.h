#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statstore {

// A KLL quantile sketch of floats, byte-compatible with Apache DataSketches and so with Hive 4's
// `histogram` field. Hive enters dates and timestamps as epoch seconds. Compaction is
// deterministic: the same calls give the same bytes. Not safe for concurrent mutation.
class KllSketch {
 public:
  // A retained value and the number of values that it stands for.
  struct Item {
    float value;
    uint64_t weight;
  };

  KllSketch() = default;

  // From ascending items of any weights, at least one, between the exact extremes.
  static KllSketch FromSorted(const std::vector<Item>& items, float min, float max);

  // Rejects truncated or inconsistent encodings; never reads outside `bytes`.
  static std::optional<KllSketch> Parse(std::string_view bytes);
  std::string Serialize() const;

  // NaN is ignored. `weight` copies of the value are added.
  void Add(float value, uint64_t weight = 1);
  // Returns false, changing nothing, when the total count would overflow.
  bool Merge(const KllSketch& other);

  uint64_t count() const { return count_; }
  // The extremes are exact. They need count() > 0.
  float min() const { return min_; }
  float max() const { return max_; }

  size_t HeapBytes() const;

  // In ascending order. The weights add up to count().
  std::vector<Item> SortedItems() const;

  template <typename Archive>
  void Transfer(Archive& archive) {
    archive(k_, smallest_k_, count_, min_, max_, levels_);
  }

 private:
  size_t LevelCapacity(size_t level) const;
  size_t TotalCapacity() const;
  void WidenRange(float low, float high);
  void Compact();

  uint16_t k_ = 200;
  uint16_t smallest_k_ = 200;
  uint64_t count_ = 0;
  float min_ = 0;
  float max_ = 0;
  // An item on level l stands for 2^l values. Levels above the first are sorted.
  std::vector<std::vector<float>> levels_{1};
};

}  // namespace statstore

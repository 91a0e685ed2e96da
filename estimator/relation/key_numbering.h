#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/lru_cache.h"
#include "estimator/relation/synopsis_index.h"

namespace statstore::estimator {

// Numbers the values of a key that its kept rows have or that are counted, so that a join can look
// them up in arrays. Thread-safe.
class KeyNumbering {
 public:
  // Two kept rows that have the same key.
  struct Pair {
    uint32_t own;
    uint32_t other;
  };
  // Kept rows by their key's number.
  struct Groups {
    std::span<const uint32_t> Of(uint32_t number) const {
      return std::span(rows).subspan(starts[number], starts[number + 1] - starts[number]);
    }

    std::vector<uint32_t> starts;
    std::vector<uint32_t> rows;
  };

  KeyNumbering(const KeyIndex& key, std::span<const float> weights);

  // The number after the last, which stands for NULL and for a value that is not here. The lists
  // that go by number have a 0 for it.
  uint32_t none() const { return static_cast<uint32_t>(counted_.size() - 1); }
  std::span<const uint32_t> of_row() const { return of_row_; }
  // By number: the table's rows that are known to have it, and those that its kept rows stand for.
  const std::vector<float>& counted() const { return counted_; }
  const std::vector<float>& sampled() const { return sampled_.empty() ? counted_ : sampled_; }
  // The rows with a key that `counted` does not include.
  double uncounted_rows() const { return uncounted_rows_; }

  // Leaves out those that are NULL.
  Groups Group(std::span<const uint32_t> rows) const;
  // By number, that of the same value in `other`. The two keys' columns have the same cells.
  std::shared_ptr<const std::vector<uint32_t>> LinkTo(const KeyNumbering& other) const;
  // A uniform sample of the pairs of rows that the two keys join. The outliers are the
  // first kept rows of each.
  std::shared_ptr<const std::vector<Pair>> PairWith(const KeyNumbering& other, size_t outliers,
                                                    size_t other_outliers) const;

 private:
  void NumberByHash();
  // Whether all the rows with this key are likely to be kept, for its low rank.
  bool IsKeptByRank(uint32_t number, size_t outliers) const;

  const KeyIndex& key_;
  // Of a group, by number. A column is numbered by its dictionary.
  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> hashed_rows_;
  std::span<const uint32_t> of_row_;
  std::vector<float> counted_;
  // Empty if every row is kept.
  std::vector<float> sampled_;
  double uncounted_rows_ = 0;
  // By the other key's id.
  mutable LruCache<uint64_t, const std::vector<uint32_t>> links_;
  mutable LruCache<uint64_t, const std::vector<Pair>> pairs_;
};

}  // namespace statstore::estimator

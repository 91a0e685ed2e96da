#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "stats/cell.h"

namespace statstore {

struct KeyCount {
  // Abbreviated if long.
  Cell value;
  uint64_t hash = 0;
  int64_t count = 0;
  bool operator==(const KeyCount&) const = default;
};

struct KeyLimits {
  size_t heavy = 0;
  size_t sampled = 0;
  // A column with no more keys than this keeps them all.
  size_t all = 0;
};

// How often some of a column's values occur: the heaviest, and those with the smallest hashes.
// Every table uses one hash, so the samples of two join columns hold the same keys.
struct KeyCounts {
  static constexpr uint64_t kEveryHash = std::numeric_limits<uint64_t>::max();

  // Sorted by hash.
  std::vector<KeyCount> keys;
  // Every key whose hash is at most this is listed, with its exact count.
  uint64_t threshold = kEveryHash;
  // Of the other keys, those that were counted more often than this are listed: the heavy keys.
  int64_t cutoff = 0;
  // The most by which the count of such a key may fall short.
  int64_t error = 0;

  bool complete() const { return threshold == kEveryHash; }
  // The share of all keys that lies under the threshold.
  double rate() const { return complete() ? 1 : (static_cast<double>(threshold) + 1) * 0x1p-64; }
  int64_t ErrorOf(const KeyCount& key) const { return key.hash <= threshold ? 0 : error; }
  // No key that is not listed occurs more often.
  int64_t MostUnlisted() const { return complete() ? 0 : cutoff + error; }
  // No key at all occurs more often.
  int64_t MostFrequent() const;
  double EstimateDistinct() const;
  // The heaviest keys, most frequent first.
  std::vector<KeyCount> Top(size_t limit) const;

  // Sorts the keys and adds up those that are listed twice.
  void Normalize();
  // Drops keys down to the limits. The keys must be normalized.
  void Trim(KeyLimits limits);

  bool operator==(const KeyCounts&) const = default;
};

}  // namespace statstore

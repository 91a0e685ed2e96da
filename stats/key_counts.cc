#include "stats/key_counts.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <functional>

namespace statstore {

int64_t KeyCounts::MostFrequent() const {
  int64_t most = MostUnlisted();
  for (const KeyCount& key : keys) most = std::max(most, key.count + ErrorOf(key));
  return most;
}

double KeyCounts::EstimateDistinct() const {
  const auto heavy = std::ranges::count_if(keys, [&](auto& key) { return key.count > cutoff; });
  return static_cast<double>(heavy) + static_cast<double>(std::ssize(keys) - heavy) / rate();
}

std::vector<KeyCount> KeyCounts::Top(size_t limit) const {
  std::vector<KeyCount> top;
  std::ranges::copy_if(keys, std::back_inserter(top),
                       [&](auto& key) { return key.count > cutoff; });
  std::ranges::sort(top, [](const KeyCount& a, const KeyCount& b) {
    return a.count != b.count ? a.count > b.count : a.value < b.value;
  });
  top.resize(std::min(top.size(), limit));
  return top;
}

void KeyCounts::Normalize() {
  // Sorting places is several times quicker than moving the values about.
  std::vector<std::pair<uint64_t, size_t>> order(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) order[i] = {keys[i].hash, i};
  boost::sort::pdqsort_branchless(order.begin(), order.end(),
                                  [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<KeyCount> sorted;
  sorted.reserve(keys.size());
  for (const auto& [hash, place] : order) {
    if (!sorted.empty() && sorted.back().hash == hash) {
      sorted.back().count += keys[place].count;
    } else {
      sorted.push_back(std::move(keys[place]));
    }
  }
  keys = std::move(sorted);
}

void KeyCounts::Trim(KeyLimits limits) {
  if (complete() && keys.size() <= std::max(limits.heavy + limits.sampled, limits.all)) return;
  if (keys.size() > limits.sampled) {
    threshold = std::min(threshold, std::max<uint64_t>(keys[limits.sampled].hash, 1) - 1);
  }
  if (keys.size() > limits.heavy) {
    std::vector<int64_t> counts(keys.size());
    std::ranges::transform(keys, counts.begin(), &KeyCount::count);
    const auto first_light = counts.begin() + static_cast<std::ptrdiff_t>(limits.heavy);
    std::ranges::nth_element(counts, first_light, std::greater());
    cutoff = std::max(cutoff, *first_light);
  }
  std::erase_if(keys, [&](auto& key) { return key.hash > threshold && key.count <= cutoff; });
}

}  // namespace statstore

#include "stats/kll_sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/bytes.h"

namespace statstore {
namespace {

constexpr uint8_t kKllFamily = 15;
constexpr uint8_t kMinLevelCapacity = 8;
constexpr uint8_t kEmptyFlag = 1;
constexpr uint8_t kSingleValueFlag = 4;
constexpr uint8_t kShortPreamble = 2;
constexpr uint8_t kFullPreamble = 5;
constexpr size_t kMaxLevels = 61;
constexpr uint64_t kMaxCount = uint64_t{1} << (kMaxLevels - 1);

}  // namespace

// k * (2/3)^depth, rounded. Readers derive the layout from this, so it is part of the format.
size_t KllSketch::LevelCapacity(size_t level) const {
  const size_t depth = levels_.size() - level - 1;
  if (depth > 30) return kMinLevelCapacity;
  uint64_t power_of_three = 1;
  for (size_t i = 0; i < depth; ++i) power_of_three *= 3;
  const uint64_t doubled = (uint64_t{k_} << (depth + 1)) / power_of_three;
  return std::max<size_t>(kMinLevelCapacity, (doubled + 1) / 2);
}

size_t KllSketch::TotalCapacity() const {
  size_t total = 0;
  for (size_t level = 0; level < levels_.size(); ++level) total += LevelCapacity(level);
  return total;
}

// The top level takes as many evenly spaced values as it can hold. Each lower one takes at most
// one, so that the weights add up.
KllSketch KllSketch::FromSorted(const std::vector<Item>& items, float min, float max) {
  KllSketch sketch;
  for (const Item& item : items) sketch.count_ += item.weight;
  sketch.min_ = min;
  sketch.max_ = max;
  size_t top = 0;
  while (sketch.count_ >> top > sketch.k_) ++top;
  sketch.levels_.resize(top + 1);
  auto item = items.begin();
  uint64_t through = item->weight;
  uint64_t placed = 0;
  const auto place = [&](size_t level) {
    const uint64_t weight = uint64_t{1} << level;
    while (through <= placed + weight / 2) through += (++item)->weight;
    sketch.levels_[level].push_back(std::clamp(item->value, min, max));
    placed += weight;
  };
  for (uint64_t i = 0; i < sketch.count_ >> top; ++i) place(top);
  for (size_t level = top; level-- > 0;) {
    if ((sketch.count_ >> level & 1) != 0) place(level);
  }
  return sketch;
}

std::optional<KllSketch> KllSketch::Parse(std::string_view bytes) {
  ByteReader reader(bytes);
  const uint8_t preamble = reader.Byte();
  const uint8_t version = reader.Byte();
  const uint8_t family = reader.Byte();
  const uint8_t flags = reader.Byte();
  KllSketch sketch;
  sketch.k_ = sketch.smallest_k_ = reader.Little<uint16_t>();
  const uint8_t min_capacity = reader.Byte();
  reader.Byte();
  const bool is_short = (flags & (kEmptyFlag | kSingleValueFlag)) != 0;
  if (family != kKllFamily || (version != 1 && version != 2) || min_capacity != kMinLevelCapacity ||
      sketch.k_ < kMinLevelCapacity || preamble != (is_short ? kShortPreamble : kFullPreamble)) {
    return std::nullopt;
  }
  if (is_short) {
    if ((flags & kEmptyFlag) == 0) sketch.Add(reader.Little<float>());
    return reader.Finished() ? std::optional(sketch) : std::nullopt;
  }

  sketch.count_ = reader.Little<uint64_t>();
  sketch.smallest_k_ = reader.Little<uint16_t>();
  sketch.levels_.resize(reader.Byte());
  reader.Byte();
  if (sketch.levels_.empty() || sketch.levels_.size() > kMaxLevels) return std::nullopt;
  std::vector<size_t> offsets(sketch.levels_.size());
  for (size_t& offset : offsets) offset = reader.Little<uint32_t>();
  offsets.push_back(sketch.TotalCapacity());
  sketch.min_ = reader.Little<float>();
  sketch.max_ = reader.Little<float>();
  if (!std::ranges::is_sorted(offsets) ||
      reader.remaining() != (offsets.back() - offsets.front()) * sizeof(float)) {
    return std::nullopt;
  }
  unsigned __int128 weight = 0;
  for (size_t level = 0; level < sketch.levels_.size(); ++level) {
    std::vector<float>& items = sketch.levels_[level];
    items.resize(offsets[level + 1] - offsets[level]);
    for (float& item : items) {
      item = reader.Little<float>();
      if (std::isnan(item) || item < sketch.min_ || item > sketch.max_) return std::nullopt;
    }
    if (level > 0 && !std::ranges::is_sorted(items)) return std::nullopt;
    weight += static_cast<unsigned __int128>(items.size()) << level;
  }
  if (!reader.ok() || weight != sketch.count_ || weight == 0 || weight > kMaxCount ||
      std::isnan(sketch.min_) || std::isnan(sketch.max_)) {
    return std::nullopt;
  }
  return sketch;
}

std::string KllSketch::Serialize() const {
  std::string out;
  AppendLittle(out, count_ <= 1 ? kShortPreamble : kFullPreamble);
  AppendLittle<uint8_t>(out, count_ == 1 ? 2 : 1);
  AppendLittle(out, kKllFamily);
  AppendLittle<uint8_t>(out, count_ == 0 ? kEmptyFlag : (count_ == 1 ? kSingleValueFlag : 0));
  AppendLittle(out, k_);
  AppendLittle<uint16_t>(out, kMinLevelCapacity);
  if (count_ == 1) AppendLittle(out, min_);
  if (count_ <= 1) return out;

  AppendLittle(out, count_);
  AppendLittle(out, smallest_k_);
  AppendLittle(out, static_cast<uint16_t>(levels_.size()));
  size_t offset = TotalCapacity();
  for (const auto& items : levels_) offset -= items.size();
  for (const auto& items : levels_) {
    AppendLittle(out, static_cast<uint32_t>(offset));
    offset += items.size();
  }
  AppendLittle(out, min_);
  AppendLittle(out, max_);
  for (const auto& items : levels_) {
    for (const float item : items) AppendLittle(out, item);
  }
  return out;
}

void KllSketch::WidenRange(float low, float high) {
  min_ = count_ == 0 ? low : std::min(min_, low);
  max_ = count_ == 0 ? high : std::max(max_, high);
}

void KllSketch::Add(float value, uint64_t weight) {
  if (std::isnan(value) || weight == 0 || weight > kMaxCount - count_) return;
  WidenRange(value, value);
  count_ += weight;
  levels_.resize(std::max<size_t>(levels_.size(), std::bit_width(weight)));
  if ((weight & 1) != 0) levels_[0].push_back(value);
  for (size_t level = 1; weight >> level != 0; ++level) {
    std::vector<float>& items = levels_[level];
    if ((weight >> level & 1) != 0) items.insert(std::ranges::upper_bound(items, value), value);
  }
  Compact();
}

bool KllSketch::Merge(const KllSketch& other) {
  if (other.count_ > kMaxCount - count_) return false;
  if (other.count_ == 0) return true;
  WidenRange(other.min_, other.max_);
  count_ += other.count_;
  smallest_k_ = std::min(smallest_k_, other.smallest_k_);
  levels_.resize(std::max(levels_.size(), other.levels_.size()));
  for (size_t level = 0; level < other.levels_.size(); ++level) {
    std::vector<float>& items = levels_[level];
    const auto added =
        items.insert(items.end(), other.levels_[level].begin(), other.levels_[level].end());
    if (level > 0) std::inplace_merge(items.begin(), added, items.end());
  }
  Compact();
  return true;
}

// Halves the lowest full level into the one above until everything fits.
void KllSketch::Compact() {
  size_t retained = 0;
  for (const auto& items : levels_) retained += items.size();
  while (retained > TotalCapacity()) {
    size_t level = 0;
    while (levels_[level].size() < LevelCapacity(level)) ++level;
    if (level + 1 == levels_.size()) levels_.emplace_back();
    std::vector<float>& items = levels_[level];
    std::vector<float>& above = levels_[level + 1];
    std::ranges::sort(items);
    const size_t left_behind = items.size() % 2;
    // Which of each pair survives must not follow the data, or the errors would add up.
    const size_t coin = ((count_ + retained + level) * 0x9e3779b97f4a7c15U) >> 63;
    const auto old_size = static_cast<std::ptrdiff_t>(above.size());
    for (size_t i = left_behind + coin; i < items.size(); i += 2) above.push_back(items[i]);
    std::inplace_merge(above.begin(), above.begin() + old_size, above.end());
    retained -= items.size() / 2;
    items.resize(left_behind);
  }
}

size_t KllSketch::HeapBytes() const {
  size_t bytes = 0;
  for (const std::vector<float>& level : levels_) {
    bytes += sizeof(std::vector<float>) + level.capacity() * sizeof(float);
  }
  return bytes;
}

std::vector<KllSketch::Item> KllSketch::SortedItems() const {
  std::vector<Item> sorted;
  for (size_t level = 0; level < levels_.size(); ++level) {
    for (const float value : levels_[level]) sorted.push_back({value, uint64_t{1} << level});
  }
  std::ranges::stable_sort(sorted, {}, &Item::value);
  return sorted;
}

}  // namespace statstore

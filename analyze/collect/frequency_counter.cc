#include "analyze/collect/frequency_counter.h"

#include <algorithm>
#include <functional>

#include "stats/cell_hash.h"

namespace statstore::analyze {
namespace {

// Hashes that are checked for duplicates in memory, for each value that the table holds.
constexpr size_t kHashesPerEntry = 8;
// The values that retire together are summed up in a point for this many of them.
constexpr size_t kEntriesPerQuantilePoint = 8;

}  // namespace

FrequencyCounter::FrequencyCounter(const ColumnType& type, KeyLimits limits, size_t capacity)
    : type_(type),
      limits_(limits),
      capacity_(capacity),
      summary_(type),
      duplicates_(capacity * kHashesPerEntry) {}

void FrequencyCounter::AddEach(std::span<const int64_t> cells) {
  for (size_t i = 0; i < cells.size();) {
    if (i + kLookAhead < cells.size()) table_.Prefetch(HiveHashInteger(cells[i + kLookAhead]));
    // A column that the rows are sorted by has runs.
    const size_t first = i++;
    while (i < cells.size() && cells[i] == cells[first]) ++i;
    Add(cells[first], static_cast<int64_t>(i - first));
  }
}

int64_t FrequencyCounter::CountAtRank(size_t heavier) const {
  if (table_.entries().size() <= heavier) return 0;
  std::vector<int64_t> counts;
  for (const Entry& entry : table_.entries()) {
    if (entry.count > 1) counts.push_back(entry.count);
  }
  if (counts.size() <= heavier) return 1;
  const auto place = counts.begin() + static_cast<std::ptrdiff_t>(heavier);
  std::ranges::nth_element(counts, place, std::greater());
  return *place;
}

KeyCount FrequencyCounter::KeyOf(const Entry& entry) const {
  return {type_.has_bytes() ? Cell(std::string(table_.BytesOf(entry))) : Cell(entry.value),
          entry.hash, entry.count};
}

void FrequencyCounter::RetireLightValues() {
  if (!MayBeUnique()) duplicates_.NoteDuplicate();
  const int64_t cutoff = CountAtRank(capacity_ / 8);
  std::vector<Entry> light;
  light.reserve(capacity_);
  for (const Entry& entry : table_.entries()) {
    if (entry.count > cutoff) continue;
    light.push_back(entry);
    held_ -= entry.count;
    duplicates_.Add(entry.hash);
  }
  Retire(light, capacity_ / kEntriesPerQuantilePoint);
  table_.KeepAbove(cutoff, type_.has_bytes());
  sampled_.cutoff = std::max(sampled_.cutoff, cutoff);
  sampled_.error += cutoff;
}

void FrequencyCounter::Retire(std::span<const Entry> entries, size_t quantile_points) {
  if (type_.has_bytes()) {
    for (const Entry& entry : entries) summary_.AddBytes(table_.BytesOf(entry), entry.hash);
  } else {
    std::vector<int64_t> cells(entries.size());
    std::ranges::transform(entries, cells.begin(), &Entry::value);
    summary_.AddNumbers(cells);
  }
  const size_t most_keys = 2 * (limits_.heavy + limits_.sampled);
  for (const Entry& entry : entries) {
    if (entry.hash > sampled_.threshold) continue;
    sampled_.keys.push_back(KeyOf(entry));
    if (sampled_.keys.size() > most_keys) TrimSampledKeys();
  }
  if (IsOrdered(type_.kind)) AddQuantiles(entries, quantile_points);
}

// Leaves room for the heavy keys too, as a column that has no more keys keeps them all.
void FrequencyCounter::TrimSampledKeys() {
  const int64_t cutoff = sampled_.cutoff;
  sampled_.Normalize();
  sampled_.Trim({.heavy = 0, .sampled = limits_.heavy + limits_.sampled});
  sampled_.cutoff = cutoff;
}

// Each stretch of entries gives its weight to one of them, drawn by weight. This spares sorting
// them all, and its errors cancel out.
void FrequencyCounter::AddQuantiles(std::span<const Entry> entries, size_t points) {
  const size_t stretch = entries.size() / points + 1;
  const bool floating = type_.kind == ValueKind::kFloating;
  const auto weight_of = [&](const Entry& entry) {
    return floating && entry.value == kNanCell ? 0 : entry.count;
  };
  for (size_t first = 0; first < entries.size(); first += stretch) {
    const auto members = entries.subspan(first, std::min(stretch, entries.size() - first));
    int64_t weight = 0;
    for (const Entry& entry : members) weight += weight_of(entry);
    if (weight == 0) continue;
    auto drawn = members.begin();
    if (stretch > 1) {
      auto rank = static_cast<int64_t>(Scramble(++random_ + drawn->hash) % weight);
      while ((rank -= weight_of(*drawn)) >= 0) ++drawn;
    }
    quantiles_.push_back(
        {type_.is_wide_decimal()
             ? EncodeDouble(DecimalToDouble(DecodeWideDecimal(table_.BytesOf(*drawn)), type_.scale))
             : drawn->value,
         weight});
  }
  if (quantiles_.size() > capacity_) ReduceQuantiles(quantiles_, capacity_ / 8, ++random_);
}

void FrequencyCounter::Merge(FrequencyCounter&& other) {
  FrequencyCounter taken = std::move(other);
  duplicates_.Merge(std::move(taken.duplicates_));
  summary_.Merge(taken.summary_);
  sampled_.threshold = std::min(sampled_.threshold, taken.sampled_.threshold);
  sampled_.cutoff = std::max(sampled_.cutoff, taken.sampled_.cutoff);
  sampled_.error += taken.sampled_.error;
  std::ranges::move(taken.sampled_.keys, std::back_inserter(sampled_.keys));
  TrimSampledKeys();
  quantiles_.insert(quantiles_.end(), taken.quantiles_.begin(), taken.quantiles_.end());
  if (quantiles_.size() > capacity_) ReduceQuantiles(quantiles_, capacity_ / 8, ++random_);
  for (const Entry& entry : taken.table_.entries()) {
    if (type_.has_bytes()) {
      Add(taken.table_.BytesOf(entry), entry.hash, entry.count);
    } else {
      table_.Add(entry.hash, entry.count, entry.value);
      Added(entry.count);
    }
  }
  runs_.Merge(taken.runs_);
}

FrequencyCounter::Result FrequencyCounter::Finish(ValueSummary& summary) && {
  const std::span<const Entry> entries = table_.entries();
  Result result{.unique = MayBeUnique(), .distinct = std::ssize(entries)};
  result.exact = sampled_.error == 0;
  if (result.unique && !result.exact) {
    for (const Entry& entry : entries) duplicates_.Add(entry.hash);
    result.unique = !duplicates_.Search();
  }
  if (result.exact && entries.size() <= limits_.all) limits_.sampled = limits_.all;
  Retire(entries, capacity_ + 1);
  summary.Merge(summary_);
  ReduceQuantiles(quantiles_, SIZE_MAX, 0);
  result.quantiles = std::move(quantiles_);

  KeyCounts& counts = result.counts = std::move(sampled_);
  if (counts.complete()) {
    counts.cutoff = counts.error = 0;
  } else {
    counts.cutoff = std::max(counts.cutoff, CountAtRank(limits_.heavy));
    std::erase_if(counts.keys, [&](const KeyCount& key) { return key.hash > counts.threshold; });
    for (const Entry& entry : entries) {
      if (entry.hash > counts.threshold && entry.count > counts.cutoff) {
        counts.keys.push_back(KeyOf(entry));
      }
    }
    if (result.unique) counts.error = 0;
  }
  counts.Normalize();
  counts.Trim(limits_);
  if (const auto most = counts.error > 0 ? runs_.MostRepeats() : std::nullopt) {
    counts.error = std::clamp<int64_t>(*most - counts.cutoff, 0, counts.error);
  }
  return result;
}

}  // namespace statstore::analyze

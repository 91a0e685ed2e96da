#include "stats/synopsis_merge.h"

#include <algorithm>
#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>
#include <ranges>

#include "stats/archive.h"
#include "stats/cell_hash.h"

namespace statstore {
namespace {

// Keys are gathered up to this multiple of the final number, so that few heavy ones are lost.
constexpr size_t kKeyHeadroom = 8;
constexpr size_t kGatheredQuantilePoints = 8'192;
constexpr size_t kRangesBeforeComparing = 64;
// For all columns together.
constexpr size_t kMostComparedHashes = size_t{8} << 20;
// What a PartialSynopsis keeps of a column, so that its size does not grow with its partitions.
constexpr size_t kSuspendedHeadroom = 2;
constexpr size_t kMostSuspendedRanges = 4'096;
constexpr size_t kMostSuspendedHashes = 65'536;
// These can show that a value repeats, but no longer that none does.
constexpr size_t kMostIncompleteHashes = 4'096;

constexpr std::string_view kPartialHeader = "SYP\x01";

using Evidence = PartialSynopsis::Evidence;

Evidence EvidenceOf(const ColumnSynopsis& partition, int64_t rows) {
  if (partition.nulls == rows) return {};
  Evidence evidence{.parts_with_values = 1,
                    .hashes_complete = partition.counts && partition.counts->complete()};
  if (partition.low) evidence.ranges = {{*partition.low, partition.high.value()}};
  if (!partition.counts) return evidence;
  evidence.largest_error = partition.counts->error;
  evidence.largest_cutoff = partition.counts->cutoff;
  if (partition.uniqueness != Uniqueness::kProved) return evidence;
  for (const KeyCount& key : partition.counts->keys) evidence.hashes.push_back(key.hash);
  return evidence;
}

// A long text is not kept in one form only.
std::optional<Uniqueness> UniquenessOfWhole(const ColumnSynopsis& column) {
  const auto is_long = [](const Cell& cell) {
    const auto* text = std::get_if<std::string>(&cell);
    return text != nullptr && text->size() >= kLongestWholeValue;
  };
  if (!column.whole || std::ranges::any_of(column.whole->dictionary, is_long)) return std::nullopt;
  const int64_t values = std::ssize(column.whole->codes) - column.nulls;
  return std::ssize(column.whole->dictionary) == values ? Uniqueness::kProved
                                                        : Uniqueness::kRepeats;
}

}  // namespace

class SynopsisMerger::Column {
 public:
  Column(const ColumnSynopsis& first, size_t columns)
      : budget_(columns),
        limits_(budget_.Keys(first.fields)),
        most_hashes_(kMostComparedHashes / columns),
        merged_{.fields = first.fields, .uniqueness = Uniqueness::kProved, .counts = KeyCounts()} {}

  const std::vector<SynopsisField>& fields() const { return merged_.fields; }
  bool unique_in_each_part() const { return merged_.uniqueness == Uniqueness::kProved; }

  void Add(ColumnSynopsis& part, const Evidence& evidence,
           const std::vector<size_t>& sampled_rows) {
    merged_.nulls += part.nulls;
    sampled_ &= part.sample.has_value();
    if (sampled_) {
      for (const size_t row : sampled_rows) sample_.push_back(part.sample->At(row));
    }
    if (evidence.parts_with_values == 0) return;
    seen_.parts_with_values += evidence.parts_with_values;
    bounded_ &= !evidence.ranges.empty();
    if (bounded_) AddRanges(evidence);
    AddUniqueness(part.uniqueness, evidence);
    merged_.quantiles.insert(merged_.quantiles.end(), part.quantiles.begin(), part.quantiles.end());
    if (merged_.quantiles.size() > kGatheredQuantilePoints) {
      ReduceQuantiles(merged_.quantiles, kGatheredQuantilePoints / 4, seen_.parts_with_values);
    }
    if (!part.counts) merged_.counts.reset();
    if (merged_.counts) AddCounts(*part.counts, evidence);
  }

  // `part` is null if a part has not kept the column whole, or if the rows are too many.
  void AddWhole(const SampleColumn* part) {
    if (part == nullptr) whole_.reset();
    if (whole_) whole_->push_back(*part);
  }

  // `separate` says that no value can be in two partitions. `order` is that of the sampled rows.
  ColumnSynopsis Finish(bool separate, const std::vector<size_t>& order) && {
    if (bounded_ && !seen_.ranges.empty()) {
      CompareRanges();
      merged_.low = seen_.ranges.front().first;
      merged_.high = seen_.ranges.back().second;
      separate |= seen_.disjoint;
    }
    separate |= seen_.parts_with_values <= 1;
    ReduceQuantiles(merged_.quantiles, budget_.QuantilePoints(), seen_.parts_with_values);
    if (merged_.counts) {
      KeyCounts& counts = *merged_.counts;
      counts.Normalize();
      counts.error = separate ? seen_.largest_error : counts.error;
      counts.cutoff = seen_.largest_cutoff;
      counts.Trim(limits_);
    }
    if (!unique_in_each_part() || separate) return TakeWithSample(order);
    ColumnSynopsis column = TakeWithSample(order);
    if (FindRepeatedHash()) {
      column.uniqueness = Uniqueness::kRepeats;
    } else if (!seen_.hashes_complete) {
      column.uniqueness = UniquenessOfWhole(column).value_or(Uniqueness::kWithinPartitions);
    }
    return column;
  }

  void SuspendInto(PartialSynopsis& partial, const std::vector<size_t>& order) && {
    if (!bounded_) seen_.ranges.clear();
    if (!seen_.ranges.empty()) CompareRanges();
    while (seen_.ranges.size() > kMostSuspendedRanges) JoinNeighbouringRanges();
    ReduceQuantiles(merged_.quantiles, kSuspendedHeadroom * budget_.QuantilePoints(),
                    seen_.parts_with_values);
    if (merged_.counts) TrimCounts(kSuspendedHeadroom * limits_.heavy);
    seen_.hashes_complete &= seen_.hashes.size() <= kMostSuspendedHashes;
    if (!unique_in_each_part()) {
      seen_.hashes.clear();
    } else if (const auto repeated = FindRepeatedHash()) {
      seen_.hashes = {*repeated, *repeated};
      seen_.hashes_complete = false;
    } else if (!seen_.hashes_complete && seen_.hashes.size() > kMostIncompleteHashes) {
      seen_.hashes.resize(kMostIncompleteHashes);
    }
    partial.gathered.columns.push_back(TakeWithSample(order));
    partial.evidence.push_back(std::move(seen_));
  }

 private:
  ColumnSynopsis TakeWithSample(const std::vector<size_t>& order) {
    if (sampled_) {
      std::vector<std::optional<Cell>> values;
      values.reserve(order.size());
      for (const size_t row : order) values.push_back(std::move(sample_[row]));
      merged_.sample = SampleColumn::Of(std::move(values));
    }
    if (whole_) {
      std::vector<std::optional<Cell>> values;
      for (const SampleColumn& part : *whole_) {
        for (size_t row = 0; row < part.codes.size(); ++row) values.push_back(part.At(row));
      }
      merged_.whole = SampleColumn::Of(std::move(values));
    }
    return std::move(merged_);
  }

  void AddUniqueness(Uniqueness uniqueness, const Evidence& part) {
    if (uniqueness != Uniqueness::kProved && merged_.uniqueness != Uniqueness::kRepeats) {
      merged_.uniqueness = uniqueness;
    }
    if (!unique_in_each_part()) return;
    const bool fits = seen_.hashes.size() + part.hashes.size() <= most_hashes_;
    seen_.hashes_complete &= fits && part.hashes_complete;
    if (fits) seen_.hashes.insert(seen_.hashes.end(), part.hashes.begin(), part.hashes.end());
  }

  // Sorts the hashes.
  std::optional<uint64_t> FindRepeatedHash() {
    boost::sort::pdqsort(seen_.hashes.begin(), seen_.hashes.end());
    const auto repeated = std::ranges::adjacent_find(seen_.hashes);
    return repeated == seen_.hashes.end() ? std::nullopt : std::optional(*repeated);
  }

  void AddCounts(KeyCounts& part, const Evidence& evidence) {
    KeyCounts& counts = merged_.counts.value();
    counts.threshold = std::min(counts.threshold, part.threshold);
    counts.error += part.MostUnlisted();
    seen_.largest_error = std::max(seen_.largest_error, evidence.largest_error);
    seen_.largest_cutoff = std::max(seen_.largest_cutoff, evidence.largest_cutoff);
    std::ranges::move(part.keys, std::back_inserter(counts.keys));
    const size_t most_keys = kKeyHeadroom * (limits_.heavy + limits_.sampled);
    // Sampled keys need no headroom, so heavy ones get theirs.
    if (counts.keys.size() >= 2 * most_keys) TrimCounts(most_keys - limits_.sampled);
  }

  void TrimCounts(size_t heavy) {
    KeyCounts& counts = merged_.counts.value();
    counts.Normalize();
    counts.Trim({heavy, limits_.sampled, limits_.all});
    seen_.largest_cutoff = std::max(seen_.largest_cutoff, counts.cutoff);
    counts.error += std::exchange(counts.cutoff, 0);
  }

  void AddRanges(const Evidence& part) {
    const size_t before = seen_.ranges.size();
    seen_.ranges.insert(seen_.ranges.end(), part.ranges.begin(), part.ranges.end());
    seen_.disjoint &= part.disjoint;
    const size_t power_of_two = std::bit_floor(seen_.ranges.size());
    if (power_of_two > before && power_of_two >= kRangesBeforeComparing) CompareRanges();
  }

  // Sorts the ranges. Once any overlap, only their hull is of use.
  void CompareRanges() {
    auto& ranges = seen_.ranges;
    std::ranges::sort(ranges);
    const auto overlap = [](const auto& a, const auto& b) { return !(a.second < b.first); };
    seen_.disjoint &= std::ranges::adjacent_find(ranges, overlap) == ranges.end();
    if (seen_.disjoint) return;
    ranges.front().second = std::ranges::max(ranges | std::views::values);
    ranges.resize(1);
  }

  void JoinNeighbouringRanges() {
    auto& ranges = seen_.ranges;
    for (size_t i = 0; i < ranges.size(); i += 2) {
      ranges[i / 2] = {ranges[i].first, ranges[std::min(i + 1, ranges.size() - 1)].second};
    }
    ranges.resize((ranges.size() + 1) / 2);
  }

  const SynopsisBudget budget_;
  const KeyLimits limits_;
  const size_t most_hashes_;
  ColumnSynopsis merged_;
  Evidence seen_;
  bool bounded_ = true;
  bool sampled_ = true;
  std::vector<std::optional<Cell>> sample_;
  std::optional<std::vector<SampleColumn>> whole_{std::in_place};
};

std::string PartialSynopsis::Serialize() const {
  return ToArchive(kPartialHeader, gathered.Serialize(), evidence);
}

std::optional<PartialSynopsis> PartialSynopsis::Parse(std::string_view bytes) {
  PartialSynopsis partial;
  std::string synopsis;
  if (!FromArchive(kPartialHeader, bytes, synopsis, partial.evidence)) return std::nullopt;
  auto gathered = Synopsis::Parse(synopsis);
  if (!gathered) return std::nullopt;
  partial.gathered = std::move(*gathered);
  return partial;
}

SynopsisMerger::SynopsisMerger(int64_t rows, std::vector<std::string> partition_keys)
    : expected_rows_(rows), partition_keys_(std::move(partition_keys)) {}

SynopsisMerger::~SynopsisMerger() = default;

Synopsis SynopsisMerger::FinishAsOne() && {
  Synopsis merged = std::move(*this).Finish();
  for (ColumnSynopsis& column : merged.columns) {
    if (column.uniqueness == Uniqueness::kWithinPartitions) {
      column.uniqueness = Uniqueness::kUnchecked;
    }
  }
  return merged;
}

// Each partition gives its proportion of the sample. Rounding the running sum lets partitions that
// are too small for a row of their own take turns.
std::vector<size_t> SynopsisMerger::ChooseRows(const Synopsis& part) {
  const auto due = [&](int64_t rows) {
    return std::llround(static_cast<double>(rows) * sample_rate_);
  };
  const size_t held = part.weights.size();
  const size_t taken = std::min<size_t>(due(rows_ + part.rows) - due(rows_), held);
  if (taken == 0) return {};
  const size_t outliers = taken * part.outliers / held;
  const size_t others = taken - outliers;
  const double stood_for =
      std::max(static_cast<double>(part.rows), 1 / sample_rate_) - static_cast<double>(outliers);
  const double offset = static_cast<double>(Scramble(rows_ + 1) >> 11) * 0x1p-53;
  const std::vector<size_t> order = part.ShuffledRows();
  std::vector<size_t> rows;
  for (size_t i = 0; i < outliers; ++i) {
    rows.push_back(i);
    sample_.push_back({(static_cast<double>(i) + offset) / static_cast<double>(outliers) - 2, 1});
  }
  // In a merged part, the rows of some partitions stand for more than those of others.
  const auto weights = std::span(part.weights).subspan(part.outliers, others);
  const double taken_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (size_t i = 0; i < others; ++i) {
    rows.push_back(order[part.outliers + i]);
    sample_.push_back({(static_cast<double>(i) + offset) / static_cast<double>(others),
                       static_cast<float>(stood_for * weights[i] / taken_weight)});
  }
  return rows;
}

void SynopsisMerger::Add(Synopsis part) {
  PartialSynopsis one{.gathered = std::move(part)};
  for (const ColumnSynopsis& column : one.gathered.columns) {
    one.evidence.push_back(EvidenceOf(column, one.gathered.rows));
  }
  Add(std::move(one));
}

void SynopsisMerger::Add(PartialSynopsis parts) {
  Synopsis& part = parts.gathered;
  if (part.rows == 0) return;
  if (rows_ == 0) {
    for (const ColumnSynopsis& column : part.columns) {
      columns_.push_back(std::make_unique<Column>(column, part.columns.size()));
    }
    const int64_t rows = std::max(expected_rows_, part.rows);
    sample_rate_ = static_cast<double>(SynopsisBudget(part.columns.size()).SampleRows(rows)) /
                   static_cast<double>(rows);
  }
  const std::vector<size_t> sampled_rows = ChooseRows(part);
  rows_ += part.rows;
  const bool is_small = std::max(expected_rows_, rows_) <= SynopsisBudget(1).MostWholeRows();
  // Partitions mostly list their columns in one order.
  auto next = part.columns.begin();
  std::erase_if(columns_, [&](const std::unique_ptr<Column>& column) {
    if (next == part.columns.end() || next->fields != column->fields()) {
      next = std::ranges::find(part.columns, column->fields(), &ColumnSynopsis::fields);
    }
    if (next == part.columns.end()) return true;
    column->AddWhole(is_small ? part.Whole(*next) : nullptr);
    column->Add(*next, parts.evidence.at(next - part.columns.begin()), sampled_rows);
    ++next;
    return false;
  });
}

std::vector<size_t> SynopsisMerger::FinishSample(Synopsis& merged) const {
  std::vector<size_t> order(sample_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t row) { return sample_[row].priority; });
  merged.rows = rows_;
  for (const size_t row : order) {
    merged.weights.push_back(sample_[row].weight);
    merged.outliers += sample_[row].priority < 0 ? 1 : 0;
  }
  return order;
}

PartialSynopsis SynopsisMerger::Suspend() && {
  PartialSynopsis partial;
  const std::vector<size_t> order = FinishSample(partial.gathered);
  for (const std::unique_ptr<Column>& column : columns_) {
    std::move(*column).SuspendInto(partial, order);
  }
  return partial;
}

Synopsis SynopsisMerger::Finish() && {
  Synopsis merged;
  const std::vector<size_t> order = FinishSample(merged);
  std::vector<SynopsisField> keys;
  for (const std::unique_ptr<Column>& column : columns_) {
    const std::vector<SynopsisField>& fields = column->fields();
    if (fields.size() == 1 && std::ranges::count(partition_keys_, fields[0].name) > 0) {
      keys.push_back(fields[0]);
    }
  }
  const bool keys_separate = !keys.empty() && keys.size() == partition_keys_.size();
  for (const std::unique_ptr<Column>& column : columns_) {
    ColumnSynopsis with_keys{.fields = column->fields(), .uniqueness = Uniqueness::kProved};
    std::ranges::copy_if(keys, std::back_inserter(with_keys.fields), [&](const SynopsisField& key) {
      return std::ranges::count(column->fields(), key) == 0;
    });
    const bool unique_with_keys = keys_separate && column->unique_in_each_part();
    const bool has_every_key = keys_separate && with_keys.fields.size() == column->fields().size();
    const ColumnSynopsis& finished =
        merged.columns.emplace_back(std::move(*column).Finish(has_every_key, order));
    with_keys.nulls = finished.nulls;
    if (unique_with_keys && finished.uniqueness != Uniqueness::kProved) {
      merged.columns.push_back(std::move(with_keys));
    }
  }
  return merged;
}

}  // namespace statstore

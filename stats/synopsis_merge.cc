#include "stats/synopsis_merge.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>

#include "stats/cell_hash.h"

namespace statstore {
namespace {

// Keys are gathered up to this multiple of the final number, so that few heavy ones are lost.
constexpr size_t kKeyHeadroom = 8;
constexpr size_t kGatheredQuantilePoints = 8'192;
constexpr size_t kRangesBeforeComparing = 64;
// For all columns together.
constexpr size_t kMostComparedHashes = size_t{8} << 20;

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

  void Add(ColumnSynopsis& part, int64_t rows, const std::vector<size_t>& sampled_rows) {
    merged_.nulls += part.nulls;
    sampled_ &= part.sample.has_value();
    if (sampled_) {
      for (const size_t row : sampled_rows) sample_.push_back(part.sample->At(row));
    }
    if (part.nulls == rows) return;
    ++parts_with_values_;
    bounded_ &= part.low.has_value();
    if (bounded_) AddRange(*part.low, part.high.value());
    AddUniqueness(part);
    merged_.quantiles.insert(merged_.quantiles.end(), part.quantiles.begin(), part.quantiles.end());
    if (merged_.quantiles.size() > kGatheredQuantilePoints) {
      ReduceQuantiles(merged_.quantiles, kGatheredQuantilePoints / 4, parts_with_values_);
    }
    if (!part.counts) merged_.counts.reset();
    if (merged_.counts) AddCounts(*part.counts);
  }

  // `separate` says that no value can be in two partitions. `order` is that of the sampled rows.
  ColumnSynopsis Finish(bool separate, const std::vector<size_t>& order) && {
    if (bounded_ && !ranges_.empty()) {
      CompareRanges();
      merged_.low = ranges_.front().first;
      merged_.high = ranges_.back().second;
      separate |= disjoint_;
    }
    separate |= parts_with_values_ <= 1;
    ReduceQuantiles(merged_.quantiles, budget_.QuantilePoints(), parts_with_values_);
    if (merged_.counts) {
      KeyCounts& counts = *merged_.counts;
      counts.Normalize();
      counts.error = separate ? largest_error_ : counts.error;
      counts.cutoff = largest_cutoff_;
      counts.Trim(limits_);
    }
    if (merged_.uniqueness == Uniqueness::kProved && !separate) CompareHashes();
    if (sampled_) {
      std::vector<std::optional<Cell>> values;
      values.reserve(order.size());
      for (const size_t row : order) values.push_back(std::move(sample_[row]));
      merged_.sample = SampleColumn::Of(std::move(values));
    }
    return std::move(merged_);
  }

 private:
  void AddUniqueness(const ColumnSynopsis& part) {
    if (part.uniqueness != Uniqueness::kProved && merged_.uniqueness != Uniqueness::kRepeats) {
      merged_.uniqueness = part.uniqueness;
    }
    if (merged_.uniqueness != Uniqueness::kProved) return;
    const bool fits = part.counts && hashes_.size() + part.counts->keys.size() <= most_hashes_;
    hashes_complete_ &= fits && part.counts->complete();
    if (!fits) return;
    for (const KeyCount& key : part.counts->keys) hashes_.push_back(key.hash);
  }

  void CompareHashes() {
    std::ranges::sort(hashes_);
    if (std::ranges::adjacent_find(hashes_) != hashes_.end()) {
      merged_.uniqueness = Uniqueness::kRepeats;
    } else if (!hashes_complete_) {
      merged_.uniqueness = Uniqueness::kWithinPartitions;
    }
  }

  void AddCounts(KeyCounts& part) {
    KeyCounts& counts = *merged_.counts;
    counts.threshold = std::min(counts.threshold, part.threshold);
    counts.error += part.MostUnlisted();
    largest_error_ = std::max(largest_error_, part.error);
    largest_cutoff_ = std::max(largest_cutoff_, part.cutoff);
    std::ranges::move(part.keys, std::back_inserter(counts.keys));
    if (counts.keys.size() < 2 * kKeyHeadroom * (limits_.heavy + limits_.sampled)) return;
    counts.Normalize();
    // Sampled keys need no headroom, so heavy ones get theirs.
    counts.Trim(
        {kKeyHeadroom * (limits_.heavy + limits_.sampled) - limits_.sampled, limits_.sampled});
    largest_cutoff_ = std::max(largest_cutoff_, counts.cutoff);
    counts.error += std::exchange(counts.cutoff, 0);
  }

  void AddRange(const Cell& low, const Cell& high) {
    ranges_.emplace_back(low, high);
    if (ranges_.size() >= kRangesBeforeComparing && std::has_single_bit(ranges_.size())) {
      CompareRanges();
    }
  }

  // Sorts the ranges. Once any overlap, only their hull is of use.
  void CompareRanges() {
    std::ranges::sort(ranges_);
    const auto overlap = [](const auto& a, const auto& b) { return !(a.second < b.first); };
    disjoint_ &= std::ranges::adjacent_find(ranges_, overlap) == ranges_.end();
    if (disjoint_) return;
    ranges_.front().second = std::ranges::max(ranges_ | std::views::values);
    ranges_.resize(1);
  }

  const SynopsisBudget budget_;
  const KeyLimits limits_;
  const size_t most_hashes_;
  ColumnSynopsis merged_;
  size_t parts_with_values_ = 0;
  std::vector<std::pair<Cell, Cell>> ranges_;
  bool bounded_ = true;
  bool disjoint_ = true;
  int64_t largest_error_ = 0;
  int64_t largest_cutoff_ = 0;
  // The listed keys of a column that is unique within each partition.
  std::vector<uint64_t> hashes_;
  bool hashes_complete_ = true;
  bool sampled_ = true;
  std::vector<std::optional<Cell>> sample_;
};

SynopsisMerger::SynopsisMerger(int64_t rows, std::vector<std::string> partition_keys)
    : expected_rows_(rows), partition_keys_(std::move(partition_keys)) {}

SynopsisMerger::~SynopsisMerger() = default;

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
  std::vector<size_t> rows;
  for (size_t i = 0; i < outliers; ++i) {
    rows.push_back(i);
    sample_.push_back({(static_cast<double>(i) + offset) / static_cast<double>(outliers) - 2, 1});
  }
  for (size_t i = 0; i < others; ++i) {
    rows.push_back(part.outliers + i);
    sample_.push_back({(static_cast<double>(i) + offset) / static_cast<double>(others),
                       static_cast<float>(stood_for / static_cast<double>(others))});
  }
  return rows;
}

void SynopsisMerger::Add(Synopsis part) {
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
  // Partitions mostly list their columns in one order.
  auto next = part.columns.begin();
  std::erase_if(columns_, [&](const std::unique_ptr<Column>& column) {
    if (next == part.columns.end() || next->fields != column->fields()) {
      next = std::ranges::find(part.columns, column->fields(), &ColumnSynopsis::fields);
    }
    if (next == part.columns.end()) return true;
    column->Add(*next++, part.rows, sampled_rows);
    return false;
  });
}

Synopsis SynopsisMerger::Finish() && {
  std::vector<size_t> order(sample_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t row) { return sample_[row].priority; });
  Synopsis merged{.rows = rows_};
  for (const size_t row : order) {
    merged.weights.push_back(sample_[row].weight);
    merged.outliers += sample_[row].priority < 0 ? 1 : 0;
  }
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

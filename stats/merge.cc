#include "stats/merge.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <tuple>

namespace statstore {
namespace {

constexpr int64_t kLargestCount = std::numeric_limits<int64_t>::max();

int64_t RoundCount(long double count) {
  return count >= static_cast<long double>(kLargestCount) ? kLargestCount : std::llround(count);
}

// Keeps 64-bit integers exact.
long double Position(const Bound& bound) {
  const auto* integer = std::get_if<int64_t>(&bound);
  return integer != nullptr ? static_cast<long double>(*integer) : BoundToDouble(bound);
}

// Writers describe a part without values in many ways: no bounds, bounds of zero, and a distinct
// count of zero or one.
bool HasNoValues(const ColumnStats& part, std::optional<int64_t> rows) {
  if (part.distinct.value_or(0) > 1) return false;
  // A row count of zero is often a leftover from when the table was created.
  if (rows > 0) return part.nulls == rows;
  return !part.low && !part.high && part.distinct == 0 && part.max_length.value_or(0) == 0;
}

}  // namespace

std::optional<int64_t> AddCounts(std::optional<int64_t> a, std::optional<int64_t> b) {
  if (!a || !b) return std::nullopt;
  return *a > kLargestCount - *b ? kLargestCount : *a + *b;
}

StatsMerger::StatsMerger(ValueKind kind)
    : merged_{.kind = kind, .nulls = 0, .trues = 0, .falses = 0, .max_length = 0} {}

void StatsMerger::Add(const ColumnStats& part, std::optional<int64_t> rows) {
  ++parts_;
  merged_.nulls = AddCounts(merged_.nulls, part.nulls);
  merged_.trues = AddCounts(merged_.trues, part.trues);
  merged_.falses = AddCounts(merged_.falses, part.falses);
  if (part.analyzed_at && (!merged_.analyzed_at || part.analyzed_at < merged_.analyzed_at)) {
    merged_.analyzed_at = part.analyzed_at;
  }
  AddLength(part, rows);
  if (HasNoValues(part, rows)) return;

  ++parts_with_values_;
  if (part.low && (!merged_.low || *part.low < *merged_.low)) merged_.low = part.low;
  if (part.high && (!merged_.high || *merged_.high < *part.high)) merged_.high = part.high;
  bounds_complete_ &= part.low && part.high;
  AddDistinct(part);
  AddQuantiles(part);
}

void StatsMerger::AddLength(const ColumnStats& part, std::optional<int64_t> rows) {
  if (!part.max_length) merged_.max_length.reset();
  if (merged_.max_length) merged_.max_length = std::max(merged_.max_length, part.max_length);
  if (!part.average_length) return;
  merged_.average_length = std::max(merged_.average_length, part.average_length);
  weights_known_ &= rows.has_value();
  length_sum_ += *part.average_length * static_cast<double>(rows.value_or(0));
  length_weight_ += static_cast<double>(rows.value_or(0));
}

void StatsMerger::AddDistinct(const ColumnStats& part) {
  const auto sketch = NdvSketch::Parse(part.ndv_sketch);
  if (sketch && !ndv_union_) {
    ndv_union_ = sketch;
  } else if (!sketch || !ndv_union_->Merge(*sketch)) {
    ndv_union_complete_ = false;
  }
  const auto fine = fine_union_complete_ ? HiveHll::Parse(part.fine_ndv_sketch) : std::nullopt;
  fine_union_complete_ = fine.has_value();
  if (fine && fine_union_) fine_union_->Merge(*fine);
  if (!fine_union_) fine_union_ = fine;
  // A part that has values cannot have zero distinct ones.
  std::optional<int64_t> distinct = part.distinct > 0 ? part.distinct : std::nullopt;
  if (!distinct && sketch) distinct = sketch->Estimate();
  distinct_known_ &= distinct.has_value();
  if (!distinct) return;
  largest_distinct_ = std::max(largest_distinct_, *distinct);
  distinct_sum_ += static_cast<double>(*distinct);
  if (part.low && part.high) {
    const Range range{Position(*part.low), Position(*part.high), *distinct};
    if (range.low <= range.high && std::isfinite(range.high - range.low)) ranges_.push_back(range);
  }
}

void StatsMerger::AddQuantiles(const ColumnStats& part) {
  if (!quantiles_complete_) return;
  const auto sketch = KllSketch::Parse(part.kll_sketch);
  if (sketch && !quantiles_) {
    quantiles_ = sketch;
  } else if (!sketch || !quantiles_->Merge(*sketch)) {
    quantiles_complete_ = false;
  }
}

// Each part spreads its values evenly over its range. Where ranges overlap, the sparser part's
// values are taken to be among the denser part's. So equal ranges give the largest count, and
// disjoint ones the sum.
double StatsMerger::DistinctFromRanges() const {
  enum Step { kOpen, kPoint, kClose };
  std::vector<std::tuple<long double, Step, long double>> sweep;
  for (const Range& range : ranges_) {
    const long double end = IsDiscrete(merged_.kind) ? range.high + 1 : range.high;
    const auto distinct = static_cast<long double>(range.distinct);
    if (end == range.low) {
      sweep.emplace_back(end, kPoint, distinct);
    } else {
      sweep.emplace_back(range.low, kOpen, distinct / (end - range.low));
      sweep.emplace_back(end, kClose, distinct / (end - range.low));
    }
  }
  std::ranges::sort(sweep);
  std::multiset<long double> densities;
  long double total = 0;
  for (size_t i = 0; i < sweep.size(); ++i) {
    const auto& [position, step, amount] = sweep[i];
    if (!densities.empty()) total += *densities.rbegin() * (position - std::get<0>(sweep[i - 1]));
    if (step == kOpen) densities.insert(amount);
    if (step == kClose) densities.erase(densities.find(amount));
    const bool last_here = i + 1 == sweep.size() || std::get<0>(sweep[i + 1]) != position;
    if (step == kPoint && densities.empty() && last_here) total += amount;
  }
  return static_cast<double>(total);
}

std::optional<int64_t> StatsMerger::MergedDistinct() const {
  if (!distinct_known_) return std::nullopt;
  if (parts_with_values_ <= 1) return largest_distinct_;
  long double distinct = ndv_union_ ? static_cast<double>(ndv_union_->Estimate()) : 0;
  if (!ndv_union_complete_) distinct = std::max<long double>(distinct, DistinctFromRanges());
  if (fine_union_complete_) distinct = static_cast<long double>(fine_union_.value().Estimate());
  distinct = std::max<long double>(std::min<long double>(distinct, distinct_sum_),
                                   static_cast<long double>(largest_distinct_));
  if (IsDiscrete(merged_.kind) && bounds_complete_ && *merged_.low <= *merged_.high) {
    distinct = std::min(distinct, Position(*merged_.high) - Position(*merged_.low) + 1);
  }
  return RoundCount(distinct);
}

ColumnStats StatsMerger::Finish(double scale) const {
  ColumnStats result = merged_;
  for (auto* count : {&result.nulls, &result.trues, &result.falses}) {
    if (*count) *count = RoundCount(static_cast<long double>(**count) * scale);
  }
  if (weights_known_ && length_weight_ > 0) result.average_length = length_sum_ / length_weight_;
  if (result.kind != ValueKind::kBoolean && result.kind != ValueKind::kBinary) {
    result.distinct = MergedDistinct();
  }
  if (ndv_union_ && ndv_union_complete_) result.ndv_sketch = ndv_union_->Serialize();
  if (fine_union_ && fine_union_complete_) result.fine_ndv_sketch = fine_union_->Serialize();
  if (quantiles_ && quantiles_complete_) result.kll_sketch = quantiles_->Serialize();
  return result;
}

}  // namespace statstore

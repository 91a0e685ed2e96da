#include "stats/merge.h"

#include <algorithm>
#include <cmath>
#include <limits>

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

StatsMerger::StatsMerger(const ColumnStats& part, std::optional<int64_t> rows)
    : kind_(part.kind),
      weights_known_(rows || !part.average_length),
      parts_(1),
      nulls_(part.nulls),
      trues_(part.trues),
      falses_(part.falses),
      max_length_(part.max_length),
      analyzed_at_(part.analyzed_at),
      longest_average_(part.average_length) {
  if (part.average_length) {
    length_weight_ =
        static_cast<double>(std::max<int64_t>(rows.value_or(0) - part.nulls.value_or(0), 0));
    length_sum_ = *part.average_length * length_weight_;
  }
  if (HasNoValues(part, rows)) return;
  parts_with_values_ = 1;
  low_ = part.low;
  high_ = part.high;
  bounds_complete_ = low_ && high_;
  Sketches sketches{NdvSketch::Parse(part.ndv_sketch), HiveHll::Parse(part.fine_ndv_sketch),
                    KllSketch::Parse(part.kll_sketch)};
  ndv_complete_ = sketches.ndv.has_value();
  fine_complete_ = sketches.fine.has_value();
  quantiles_complete_ = sketches.quantiles.has_value();
  // A part that has values cannot have zero distinct ones.
  distinct_known_ = part.distinct > 0 || sketches.ndv;
  if (part.distinct > 0) {
    largest_distinct_ = *part.distinct;
  } else if (sketches.ndv) {
    largest_distinct_ = sketches.ndv->Estimate();
  }
  if (ndv_complete_ || fine_complete_ || quantiles_complete_) {
    sketches_ = std::make_shared<Sketches>(std::move(sketches));
  }
  distinct_sum_ = static_cast<double>(largest_distinct_);
  if (distinct_known_ && low_ && high_) ranges_ = {*low_, *high_, kind_, largest_distinct_};
}

void StatsMerger::Merge(const StatsMerger& other) {
  parts_ += other.parts_;
  nulls_ = AddCounts(nulls_, other.nulls_);
  trues_ = AddCounts(trues_, other.trues_);
  falses_ = AddCounts(falses_, other.falses_);
  if (other.analyzed_at_ && (!analyzed_at_ || other.analyzed_at_ < analyzed_at_)) {
    analyzed_at_ = other.analyzed_at_;
  }
  if (!other.max_length_ || (max_length_ && other.max_length_ > max_length_)) {
    max_length_ = other.max_length_;
  }
  longest_average_ = std::max(longest_average_, other.longest_average_);
  weights_known_ &= other.weights_known_;
  length_sum_ += other.length_sum_;
  length_weight_ += other.length_weight_;
  if (other.parts_with_values_ > 0) MergeValues(other);
}

void StatsMerger::MergeValues(const StatsMerger& other) {
  parts_with_values_ += other.parts_with_values_;
  if (other.low_ && (!low_ || *other.low_ < *low_)) low_ = other.low_;
  if (other.high_ && (!high_ || *high_ < *other.high_)) high_ = other.high_;
  bounds_complete_ &= other.bounds_complete_;
  distinct_known_ &= other.distinct_known_;
  largest_distinct_ = std::max(largest_distinct_, other.largest_distinct_);
  distinct_sum_ += other.distinct_sum_;
  ranges_.Merge(other.ranges_);
  ndv_complete_ &= other.ndv_complete_;
  fine_complete_ &= other.fine_complete_;
  quantiles_complete_ &= other.quantiles_complete_;
  if (other.sketches_) MergeSketches(other);
}

void StatsMerger::MergeSketches(const StatsMerger& other) {
  if (!sketches_) {
    sketches_ = other.sketches_;
    return;
  }
  if (sketches_.use_count() > 1) sketches_ = std::make_shared<Sketches>(*sketches_);
  Sketches& own = *sketches_;
  const Sketches& theirs = *other.sketches_;
  if (!own.ndv) {
    own.ndv = theirs.ndv;
  } else if (theirs.ndv) {
    ndv_complete_ &= own.ndv->Merge(*theirs.ndv);
  }
  if (fine_complete_) own.fine.value().Merge(theirs.fine.value());
  quantiles_complete_ =
      quantiles_complete_ && own.quantiles.value().Merge(theirs.quantiles.value());
}

size_t StatsMerger::HeapBytes() const {
  if (!sketches_) return ranges_.HeapBytes();
  const auto bytes = [](const auto& sketch) { return sketch ? sketch->HeapBytes() : 0; };
  return ranges_.HeapBytes() + sizeof(Sketches) + bytes(sketches_->ndv) + bytes(sketches_->fine) +
         bytes(sketches_->quantiles);
}

std::optional<int64_t> StatsMerger::MergedDistinct() const {
  if (!distinct_known_) return std::nullopt;
  if (parts_with_values_ <= 1) return largest_distinct_;
  long double distinct =
      sketches_ && sketches_->ndv ? static_cast<double>(sketches_->ndv->Estimate()) : 0;
  // Parts whose ranges do not overlap share no value, and their own counts may be exact.
  constexpr long double kRounding = 1e-9;
  if (bounds_complete_ && ranges_.Distinct() >= distinct_sum_ * (1 - kRounding)) {
    distinct = distinct_sum_;
  } else if (fine_complete_) {
    distinct = static_cast<long double>(sketches_->fine.value().Estimate());
  } else if (!ndv_complete_) {
    distinct = std::max(distinct, ranges_.Distinct());
  }
  distinct = std::max<long double>(std::min<long double>(distinct, distinct_sum_),
                                   static_cast<long double>(largest_distinct_));
  if (IsDiscrete(kind_) && bounds_complete_ && low_ <= high_) {
    distinct = std::min(distinct, Position(high_.value()) - Position(low_.value()) + 1);
  }
  return RoundCount(distinct);
}

ColumnStats StatsMerger::Finish(double scale) const {
  ColumnStats result{.kind = kind_,
                     .low = low_,
                     .high = high_,
                     .nulls = nulls_,
                     .trues = trues_,
                     .falses = falses_,
                     .max_length = max_length_,
                     .average_length = longest_average_,
                     .analyzed_at = analyzed_at_};
  if (parts_with_values_ > 1 && !bounds_complete_) result.low = result.high = std::nullopt;
  for (auto* count : {&result.nulls, &result.trues, &result.falses}) {
    if (*count) *count = RoundCount(static_cast<long double>(**count) * scale);
  }
  if (weights_known_ && length_weight_ > 0) result.average_length = length_sum_ / length_weight_;
  if (kind_ != ValueKind::kBoolean && kind_ != ValueKind::kBinary) {
    result.distinct = MergedDistinct();
  }
  if (!sketches_) return result;
  if (ndv_complete_) result.ndv_sketch = sketches_->ndv.value().Serialize();
  if (fine_complete_) result.fine_ndv_sketch = sketches_->fine.value().Serialize();
  if (quantiles_complete_) result.kll_sketch = sketches_->quantiles.value().Serialize();
  return result;
}

}  // namespace statstore

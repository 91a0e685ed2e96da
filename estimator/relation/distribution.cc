#include "estimator/relation/distribution.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/calendar.h"
#include "common/text.h"
#include "stats/kll_sketch.h"

namespace statstore::estimator {
namespace {

bool HasWholeValues(ValueKind kind) { return IsDiscrete(kind) || kind == ValueKind::kBoolean; }

// Unlike a double, a long double holds every 64-bit integer.
long double ExactBound(const Bound& bound) {
  const auto* integer = std::get_if<int64_t>(&bound);
  return integer != nullptr ? static_cast<long double>(*integer) : BoundToDouble(bound);
}

long double SketchValue(float item, ValueKind kind) {
  if (kind == ValueKind::kDate) return std::round(static_cast<double>(item) / kSecondsPerDay);
  if (kind != ValueKind::kFloating && kind != ValueKind::kDecimal) return item;
  // The float nearest to 0.1 stands for 0.1.
  return ParseNumber<double>(fmt::format("{}", item)).value_or(item);
}

}  // namespace

Distribution::Ptr Distribution::Uniform(ValueKind kind, long double low, long double high,
                                        bool complete) {
  if (!std::isfinite(low) || !std::isfinite(high) || high < low) return nullptr;
  auto result = std::make_shared<Distribution>();
  result->kind_ = kind;
  result->low_ = low;
  // A timestamp's bound has lost its fraction of a second.
  result->end_ = kind == ValueKind::kTimestamp ? high + 1 : result->After(high);
  result->complete_ = complete;
  result->bins_ = {{low, result->end_, 1}};
  return result;
}

Distribution::Ptr Distribution::From(const ScanStats::Column& column, double distinct) {
  const ColumnStats& stats = column.stats;
  if (stats.kind == ValueKind::kBoolean) {
    const auto trues = static_cast<double>(stats.trues.value_or(-1));
    const auto falses = static_cast<double>(stats.falses.value_or(-1));
    if (trues < 0 || falses < 0 || trues + falses == 0) return nullptr;
    auto result = std::make_shared<Distribution>(*Uniform(stats.kind, 0, 1, true));
    result->bins_.clear();
    result->AddValue(0, falses / (trues + falses), true);
    result->AddValue(1, trues / (trues + falses), true);
    result->description_ = fmt::format("{} true, {} false", *stats.trues, *stats.falses);
    return result;
  }

  Ptr range;
  if (stats.low && stats.high) {
    range = Uniform(stats.kind, ExactBound(*stats.low), ExactBound(*stats.high), column.complete);
  } else if (stats.histogram && !stats.histogram->bins.empty()) {
    const auto& bins = stats.histogram->bins;
    range = Uniform(stats.kind, bins.front().low, bins.back().high, false);
  } else if (const auto sketch = KllSketch::Parse(stats.kll_sketch);
             sketch && sketch->count() > 0) {
    range = Uniform(stats.kind, SketchValue(sketch->min(), stats.kind),
                    SketchValue(sketch->max(), stats.kind), false);
  }
  if (!range) return nullptr;

  auto result = std::make_shared<Distribution>(*range);
  result->description_ = !stats.low || !stats.high
                             ? "no bounds"
                             : fmt::format("range {} to {}", FormatBound(*stats.low, stats.kind),
                                           FormatBound(*stats.high, stats.kind));
  if (stats.histogram && result->ReadHistogram(*stats.histogram)) {
    result->description_ += ", histogram";
  } else if (result->ReadSketch(stats.kll_sketch, distinct)) {
    result->description_ += ", KLL sketch";
  }
  return result;
}

long double Distribution::After(long double value) const {
  return std::max(JustAbove(value), HasWholeValues(kind_) ? value + 1 : value);
}

void Distribution::AddValue(long double value, double share, bool is_frequent) {
  bins_.push_back({value, After(value), share});
  if (!is_frequent) return;
  frequent_[value] += share;
  frequent_share_ += share;
}

// A bin that starts where the one before it ended is taken to hold only the values above that.
bool Distribution::ReadHistogram(const EquiHeightHistogram& histogram) {
  const auto sound = [](const EquiHeightHistogram::Bin& bin) {
    return std::isfinite(bin.low) && std::isfinite(bin.high) && bin.low <= bin.high;
  };
  if (histogram.bins.empty() || !std::ranges::all_of(histogram.bins, sound)) return false;
  bins_.clear();
  const double share = 1.0 / static_cast<double>(histogram.bins.size());
  for (const auto& bin : histogram.bins) {
    if (bin.low == bin.high) {
      AddValue(bin.low, share, true);
    } else {
      bins_.push_back({bins_.empty() ? bin.low : After(bin.low), After(bin.high), share});
    }
  }
  return true;
}

bool Distribution::ReadSketch(const std::string& bytes, double distinct) {
  const auto sketch = KllSketch::Parse(bytes);
  if (!sketch || sketch->count() == 0) return false;
  // The sketch holds floats. Where they are too coarse for the range, the bounds say more.
  const long double step =
      std::max(std::abs(low_), std::abs(end_)) * std::numeric_limits<float>::epsilon();
  const bool separates_values = kind_ != ValueKind::kTimestamp && (!IsDiscrete(kind_) || step < 1);
  if (!std::isfinite(sketch->min()) || !std::isfinite(sketch->max()) ||
      (!separates_values && end_ - low_ < 1'000 * step)) {
    return false;
  }

  bins_.clear();
  const auto items = sketch->SortedItems();
  long double from = low_;
  for (size_t first = 0, next = 0; first < items.size(); first = next) {
    double share = 0;
    for (; next < items.size() && items[next].value == items[first].value; ++next) {
      share += static_cast<double>(items[next].weight) / static_cast<double>(sketch->count());
    }
    const long double value = SketchValue(items[first].value, kind_);
    if (next - first > 1 || value < from) {
      // Only a share that stands clear of the sketch's error of about 1% is taken as known.
      AddValue(value, share, separates_values && share > 0.01 + 1 / distinct);
    } else {
      bins_.push_back({from, After(value), share});
    }
    from = After(value);
  }
  return true;
}

double Distribution::RangeShare(long double from, long double to) const {
  double share = 0;
  for (const Bin& bin : bins_) {
    const long double overlap = std::min(to, bin.to) - std::max(from, bin.from);
    if (overlap > 0) share += bin.share * static_cast<double>(overlap / (bin.to - bin.from));
  }
  return std::min(share, 1.0);
}

double Distribution::EqualShare(long double value, double distinct) const {
  if (const auto known = frequent_.find(value); known != frequent_.end()) return known->second;
  if (complete_ && (value < low_ || value >= end_)) return 0;
  return std::max(0.0, 1 - frequent_share_) /
         std::max(1.0, distinct - static_cast<double>(frequent_.size()));
}

Distribution::Bin Distribution::Snap(const Interval& interval) const {
  if (!HasWholeValues(kind_)) return {interval.from.number, interval.to.number, 0};
  return {std::ceil(interval.from.number), std::ceil(interval.to.number), 0};
}

double Distribution::Share(const Interval& interval, double distinct) const {
  const Bin span = Snap(interval);
  if (span.to <= span.from) return 0;
  if (span.to == After(span.from)) return EqualShare(span.from, distinct);
  const bool holds_low = span.from <= low_ && low_ < span.to;
  const bool holds_high = span.from < end_ && end_ <= span.to;
  const double share = RangeShare(span.from, span.to);
  const bool binned = bins_.size() > 1;
  return (!binned && (holds_low || holds_high)) || !complete_ ? std::max(share, 1 / distinct)
                                                              : share;
}

Distribution::Ptr Distribution::Within(const ValueSet& set, double distinct) const {
  Distribution part;
  part.kind_ = kind_;
  for (const Interval& interval : set.intervals()) {
    const Bin span = Snap(interval);
    if (span.from < span.to && span.to == After(span.from)) {
      const double share = EqualShare(span.from, distinct);
      if (share > 0) part.AddValue(span.from, share, true);
      continue;
    }
    for (const Bin& bin : bins_) {
      const long double from = std::max(span.from, bin.from);
      const long double to = std::min(span.to, bin.to);
      if (to <= from) continue;
      const double share = bin.share * static_cast<double>((to - from) / (bin.to - bin.from));
      if (bin.to == After(bin.from)) {
        part.AddValue(from, share, frequent_.contains(from));
      } else {
        part.bins_.push_back({from, to, share});
      }
    }
  }
  double total = 0;
  for (const Bin& bin : part.bins_) total += bin.share;
  if (total <= 0) return nullptr;
  for (Bin& bin : part.bins_) bin.share /= total;
  for (auto& [value, share] : part.frequent_) share /= total;
  part.frequent_share_ /= total;
  part.low_ = std::min(part.bins_.front().from, std::max(low_, Snap(set.intervals().front()).from));
  part.end_ = std::max(part.bins_.back().to, std::min(end_, Snap(set.intervals().back()).to));
  part.complete_ = complete_;
  part.description_ =
      description_.ends_with("filtered") ? description_ : description_ + ", filtered";
  return std::make_shared<Distribution>(std::move(part));
}

Distribution::Ptr Distribution::Flattened() const { return Spanning(*this); }

Distribution::Ptr Distribution::Spanning(const Distribution& other) const {
  if (kind_ != other.kind_) return nullptr;
  auto result = std::make_shared<Distribution>();
  result->kind_ = kind_;
  result->low_ = std::min(low_, other.low_);
  result->end_ = std::max(end_, other.end_);
  result->complete_ = complete_ && other.complete_;
  result->bins_ = {{result->low_, result->end_, 1}};
  return result;
}

}  // namespace statstore::estimator

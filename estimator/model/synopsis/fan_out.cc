#include "estimator/model/synopsis/fan_out.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "estimator/model/synopsis/reconcile.h"
#include "estimator/relation/join_condition.h"
#include "estimator/relation/key_numbering.h"

namespace statstore::estimator {
namespace {

// Four levels for each power of two, from the bits of a positive float.
constexpr int kBitsBelowLevel = 21;
constexpr size_t kLevels = size_t{1} << (31 - kBitsBelowLevel);

size_t LevelOf(float fan_out) { return std::bit_cast<uint32_t>(fan_out) >> kBitsBelowLevel; }

// By number, the counted rows that pass the conditions on the key.
std::vector<float> CountedAndPassing(const FanOut::Sampled& sampled) {
  std::vector<float> counted = sampled.key.Numbering().counted();
  for (const Expr& condition : sampled.by_key->evaluated) {
    const auto truths = sampled.key.columns().size() == 1
                            ? TruthByCode(condition, sampled.key.columns()[0]->Sample())
                            : std::nullopt;
    for (size_t key = 0; key < counted.size(); ++key) {
      counted[key] *= truths && (*truths)[key] == Truth::kTrue ? 1 : 0;
    }
  }
  return counted;
}

std::vector<float> SampledAndPassing(const FanOut::Sampled& sampled) {
  const KeyNumbering& numbering = sampled.key.Numbering();
  std::vector<float> weights(numbering.none() + 1);
  for (const uint32_t row : sampled.by_key->passing) {
    weights[numbering.of_row()[row]] += sampled.table.synopsis().weights[row];
  }
  return weights;
}

}  // namespace

FanOut::FanOut(const Sampled& sampled, const Whole& whole) {
  const auto link = sampled.key.Numbering().LinkTo(whole.key.Numbering());
  by_key_.resize(link->size());
  std::ranges::transform(*link, by_key_.begin(), [&](uint32_t key) { return whole.rows[key]; });
  Estimate(sampled, whole);
  Bound(sampled, whole);
}

// Counted keys give their part exactly. The sampled rows speak for the others.
void FanOut::Estimate(const Sampled& sampled, const Whole& whole) {
  const KeyNumbering& own = sampled.key.Numbering();
  const KeyNumbering& theirs = whole.key.Numbering();
  const bool is_narrowed = sampled.by_key != nullptr;
  const BySide<std::vector<float>> narrowed =
      is_narrowed
          ? BySide<std::vector<float>>{CountedAndPassing(sampled), SampledAndPassing(sampled)}
          : BySide<std::vector<float>>();
  const std::vector<float>& counted = is_narrowed ? narrowed[0] : own.counted();
  const std::vector<float>& weights = is_narrowed ? narrowed[1] : own.sampled();
  const auto all_rows = static_cast<double>(sampled.table.synopsis().rows);
  const double rows = is_narrowed ? sampled.by_key->rows : all_rows;
  const double all_weight =
      is_narrowed ? std::reduce(weights.begin(), weights.end(), 0.0) : all_rows;
  double joined = std::transform_reduce(counted.begin(), counted.end(), by_key_.begin(), 0.0);
  const double sampled_sum =
      std::transform_reduce(weights.begin(), weights.end(), by_key_.begin(), 0.0);
  sampled_mean_ = all_weight > 0 ? sampled_sum / all_weight : 0;

  const double uncounted =
      is_narrowed ? rows - std::reduce(counted.begin(), counted.end(), 0.0) : own.uncounted_rows();
  const bool needs_sample =
      own.uncounted_rows() > 0 || (is_narrowed && sampled.key.columns().size() > 1);
  if (needs_sample && uncounted > 0) {
    const auto back = theirs.LinkTo(own);
    double their_rows = 0;
    double their_unfiltered = 0;
    double their_keys = 0;
    for (uint32_t key = 0; key < theirs.none(); ++key) {
      const float is_uncounted = counted[(*back)[key]] > 0 ? 0 : 1;
      their_rows += is_uncounted * whole.rows[key];
      their_unfiltered += is_uncounted * whole.rows_by_key[key];
      their_keys += whole.rows_by_key[key] > 0 ? is_uncounted : 0;
    }
    const auto link = own.LinkTo(theirs);
    double weight = 0;
    double unfiltered = 0;
    Observation seen;
    for (uint32_t key = 0; key < own.none(); ++key) {
      const double own_weight = counted[key] > 0 ? 0 : weights[key];
      weight += own_weight;
      unfiltered += own_weight * whole.rows_by_key[(*link)[key]];
      seen.sum += own_weight * by_key_[key];
      seen.squares += own_weight * by_key_[key] * by_key_[key];
    }
    // Until sampled rows say otherwise, the fewer keys are taken to be among the more.
    const double one_row = all_rows / static_cast<double>(sampled.table.synopsis().weights.size());
    const double own_keys = std::min(uncounted, sampled.key.distinct() * rows / all_rows);
    const double contained = their_unfiltered / std::max({their_keys, own_keys, 1.0});
    const double passing = their_unfiltered > 0 ? their_rows / their_unfiltered : 0;
    const double prior = passing * (unfiltered + one_row * contained) / (weight + one_row);
    const double unit = one_row * seen.Unit(their_unfiltered / std::max(their_keys, 1.0));
    if (prior > 0) joined += uncounted * prior * Reconcile(prior * weight / unit, seen.sum / unit);
  }
  mean_ = rows > 0 ? joined / rows : 0;
}

void FanOut::Bound(const Sampled& sampled, const Whole& whole) {
  const KeyNumbering& own = sampled.key.Numbering();
  const KeyCounts& counts = sampled.key.counts();
  const auto back = whole.key.Numbering().LinkTo(own);
  uncounted_rows_ = own.uncounted_rows();
  counted_.resize(kLevels);
  uncounted_.resize(kLevels);
  double keys = 0;
  double sum = 0;
  const float* const counted = own.counted().data();
  // Most keys have the same fan-out as the last that had any, and are added up in one go.
  for (size_t key = 0; key < whole.rows.size();) {
    const float fan_out = whole.rows[key];
    int64_t rows = 0;
    int64_t listed = 0;
    int64_t all = 0;
    for (;
         key < whole.rows.size() &&
         static_cast<int>(whole.rows[key] > 0) * static_cast<int>(whole.rows[key] != fan_out) == 0;
         ++key) {
      const int64_t has_rows = whole.rows[key] > 0 ? 1 : 0;
      const auto count = static_cast<int64_t>(counted[(*back)[key]]) * has_rows;
      rows += count;
      listed += count > 0 ? 1 : 0;
      all += has_rows;
    }
    const size_t level = LevelOf(fan_out);
    counted_[level].fan_out = std::max<double>(counted_[level].fan_out, fan_out);
    counted_[level].rows += static_cast<double>(rows);
    // The count of a heavy key may fall short.
    uncounted_[level].rows +=
        static_cast<double>(listed) * static_cast<double>(counts.error) +
        static_cast<double>(all - listed) * static_cast<double>(counts.MostUnlisted());
    counted_sum_ += static_cast<double>(rows) * fan_out;
    sum += static_cast<double>(all) * fan_out;
    keys += static_cast<double>(all);
  }
  typical_ = keys > 0 ? sum / keys : 1;
  for (size_t level = 0; level < kLevels; ++level) {
    uncounted_[level] = {counted_[level].fan_out,
                         std::min(uncounted_[level].rows, uncounted_rows_)};
  }
  for (std::vector<Level>* levels : {&counted_, &uncounted_}) {
    std::erase_if(*levels, [](const Level& level) { return level.rows <= 0; });
    std::ranges::reverse(*levels);
    if (!levels->empty()) most_ = std::max(most_, levels->front().fan_out);
    for (const Level& level : *levels) most_matching_ += level.rows;
  }
}

// The worst that can happen is that the rows have the keys with the highest fan-outs.
double FanOut::MostJoined(double rows) const {
  const auto fill = [](const std::vector<Level>& levels, double left) {
    double joined = 0;
    for (const Level& level : levels) {
      joined += std::min(left, level.rows) * level.fan_out;
      left -= std::min(left, level.rows);
    }
    return joined;
  };
  return std::min(rows * most_, std::min(counted_sum_, fill(counted_, rows)) +
                                    fill(uncounted_, std::min(rows, uncounted_rows_)));
}

}  // namespace statstore::estimator

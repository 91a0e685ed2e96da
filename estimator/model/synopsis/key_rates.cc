#include "estimator/model/synopsis/key_rates.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/reconcile.h"
#include "estimator/model/synopsis/shrink.h"

namespace statstore::estimator {
namespace {

double SumOf(std::span<const float> values) {
  return std::reduce(values.begin(), values.end(), 0.0);
}

}  // namespace

// The values of the passing sampled rows, added up.
struct KeyRates::Sums {
  Sums(const FilteredTable& table, const Alignment& alignment, const Alignment::Member& own,
       std::span<const float> values)
      : uniform(alignment.places()), outliers(alignment.places()) {
    const size_t first_uniform =
        std::ranges::lower_bound(table.passing, table.synopsis().outliers) - table.passing.begin();
    for (size_t i = 0; i < first_uniform; ++i) {
      outliers[own.place_of_row[table.passing[i]]] += values[i];
    }
    double squares = 0;
    int64_t nonzero = 0;
    for (size_t i = first_uniform; i < values.size(); ++i) {
      uniform[own.place_of_row[table.passing[i]]] += values[i];
      uniform_total += values[i];
      squares += static_cast<double>(values[i]) * values[i];
      nonzero += values[i] > 0 ? 1 : 0;
    }
    total = uniform_total + SumOf(values.first(first_uniform));
    if (squares <= 0) return;
    unit = std::max<double>(squares / uniform_total, 1 / kMostRowsPerKey);
    typical = std::max(1.0, uniform_total / static_cast<double>(nonzero));
  }

  // By place.
  std::vector<float> uniform;
  std::vector<float> outliers;
  double total = 0;
  double uniform_total = 0;
  // A sum of uneven values tells as much as the passes of one row each of this value would.
  double unit = 1;
  // The mean of the values that are not 0.
  double typical = 1;
};

KeyRates::KeyRates(const FilteredTable& table, const std::vector<size_t>& positions,
                   const Alignment& alignment, size_t member, const ColumnTable& columns)
    : table_(table),
      alignment_(alignment),
      own_(alignment.members[member]),
      passes_(alignment.size(), 1),
      rows_(static_cast<double>(table.synopsis().rows)),
      seen_(static_cast<double>(table.synopsis().weights.size())),
      uniform_by_region_(own_.uniform_by_region) {
  const ColumnFinder find = [&](ColumnId id) -> std::optional<CodedColumn> {
    const auto found = std::ranges::find(positions, id - table.first_column);
    if (found == positions.end()) return std::nullopt;
    const Alignment::KeyColumn& column = alignment.columns[found - positions.begin()];
    return CodedColumn{column.type, column.dictionary, column.codes};
  };
  std::vector<Expr> conjuncts;
  for (const Expr& conjunct : table.evaluated) {
    const auto truths = TruthByRow(conjunct, find, alignment.size());
    if (!truths) continue;
    conjuncts.push_back(conjunct);
    for (size_t key = 0; key < passes_.size(); ++key) {
      passes_[key] *= (*truths)[key] == Truth::kTrue ? 1 : 0;
    }
  }
  has_other_conditions_ = !table.chances.empty() || conjuncts.size() < table.evaluated.size();
  if (conjuncts.empty()) return;
  FilteredTable narrowed = table.Unfiltered();
  Reasoning unused;
  narrowed.Filter(conjuncts, columns, unused);
  rows_ = narrowed.rows;
  seen_ = static_cast<double>(narrowed.passing.size());
  std::ranges::fill(uniform_by_region_, 0);
  for (const uint32_t row : narrowed.passing) {
    if (row >= table.synopsis().outliers) {
      ++uniform_by_region_[alignment.region_of_place[own_.place_of_row[row]]];
    }
  }
}

std::vector<float> KeyRates::RowValues() const {
  std::vector<float> values(table_.passing.size(), static_cast<float>(table_.scale));
  for (size_t i = 0; i < table_.chances.size(); ++i) values[i] *= table_.chances[i];
  return values;
}

KeyRows KeyRates::OwnRows() const {
  const auto scale = static_cast<float>(table_.scale);
  const auto most = static_cast<float>(std::max(1.0, table_.scale) * table_.most_chance);
  if (has_other_conditions_)
    return Spread(RowValues(), table_.rows, std::min(most, kMostRowsPerKey));
  KeyRows result{passes_, passes_};
  for (size_t key = 0; key < passes_.size(); ++key) {
    result.rows[key] *= own_.counts[key] * scale;
    result.chances[key] = std::min(own_.presence[key], result.rows[key]);
  }
  return result;
}

void KeyRates::MultiplyRows(std::vector<float> by_key, std::span<float> values) const {
  by_key.resize(alignment_.places());
  // A row whose key is not in the sample of keys gets the mean over such rows of its region.
  if (!own_.matched_by_region.empty()) {
    std::vector<float> rows(alignment_.regions);
    std::vector<float> joined(alignment_.regions);
    for (size_t key = alignment_.heavy; key < alignment_.size(); ++key) {
      const float count = passes_[key] * own_.counts[key];
      rows[alignment_.region_of_place[key]] += count;
      joined[alignment_.region_of_place[key]] += count * by_key[key];
    }
    const double passing = SumOf(rows);
    const double mean = passing > 0 ? SumOf(joined) / passing : 0;
    const double prior_rows = kRegionPriorKeys * own_.mean_light_count;
    for (size_t region = 0; region < alignment_.regions; ++region) {
      by_key[alignment_.UnsampledPlace(region)] =
          static_cast<float>(own_.matched_by_region[region] * (joined[region] + prior_rows * mean) /
                             (rows[region] + prior_rows));
    }
  }
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = std::min(values[i] * by_key[own_.place_of_row[table_.passing[i]]], kMostRowsPerKey);
  }
}

// Filters often follow a key's value, as dates follow ids. Each column of the key gets a factor for
// each range of its values, as far as the differences between them are more than chance.
std::vector<float> KeyRates::RegionLifts(const Sums& sums) const {
  const size_t regions = alignment_.regions;
  std::vector<float> passed(regions + 1);
  for (size_t place = 0; place < sums.uniform.size(); ++place) {
    passed[alignment_.region_of_place[place]] += sums.uniform[place];
  }
  std::vector<float> lifts(regions, 1);
  const double all_passed = SumOf(std::span(passed).first(regions)) / sums.unit;
  const size_t ranges = alignment_.ranges_per_column;
  for (size_t stride = 1; stride < regions && all_passed > 0; stride *= ranges) {
    std::vector<double> observed(ranges);
    std::vector<double> expected(ranges);
    for (size_t region = 0; region < regions; ++region) {
      observed[region / stride % ranges] += passed[region] / sums.unit;
      expected[region / stride % ranges] += uniform_by_region_[region] * lifts[region];
    }
    const double rate = all_passed / std::reduce(expected.begin(), expected.end());
    double excess = kRegionSignificance * (1 - rate);
    for (size_t range = 0; range < ranges; ++range) {
      const double mean = expected[range] *= rate;
      if (mean > 0) {
        excess += (observed[range] - mean) * (observed[range] - mean) / mean -
                  kRegionSignificance * (1 - rate);
      }
    }
    if (excess <= 0) continue;
    const double strength = all_passed / excess;
    for (size_t region = 0; region < regions; ++region) {
      const size_t range = region / stride % ranges;
      lifts[region] *=
          static_cast<float>((observed[range] + strength) / (expected[range] + strength));
    }
  }
  return lifts;
}

// Each key's pass rate before its own sampled rows are heard: that of its band, in its region.
std::vector<float> KeyRates::PriorRates(const Sums& sums) const {
  const std::vector<float> lifts = RegionLifts(sums);
  std::vector<float> priors(alignment_.size());
  for (size_t key = 0; key < priors.size(); ++key) {
    priors[key] = passes_[key] * lifts[alignment_.region_of_place[key]];
  }
  std::array<double, Alignment::kBands> passed{};
  std::array<double, Alignment::kBands> tried{};
  for (const auto& [band, begin, end] : alignment_.band_runs) {
    passed[band] += std::reduce(&sums.uniform[begin], &sums.uniform[end], 0.0F) / sums.unit;
    tried[band] +=
        std::transform_reduce(&priors[begin], priors.data() + end, &own_.uniform[begin], 0.0F);
  }
  const double overall = sums.uniform_total / sums.unit / SumOf(uniform_by_region_);
  double rate =
      Shrink((sums.uniform_total - sums.uniform.back()) / sums.unit,
             std::inner_product(lifts.begin(), lifts.end(), uniform_by_region_.begin(), 0.0),
             overall, kBandPriorStrength);
  std::array<float, Alignment::kBands> rates{};
  for (size_t band = 0; band < rates.size(); ++band) {
    rates[band] = static_cast<float>(rate *= Reconcile(tried[band] * rate, passed[band]));
  }
  for (const auto& [band, begin, end] : alignment_.band_runs) {
    for (size_t key = begin; key < end; ++key) priors[key] *= rates[band];
  }
  return priors;
}

// How many sampled rows a prior is worth. It is few where a key's rows tend to pass or fail
// together.
float KeyRates::PriorRows(const Sums& sums, const std::vector<float>& priors) const {
  const auto per_unit = static_cast<float>(1 / sums.unit);
  double excess = 0;
  double room = 0;
  for (const uint32_t key : own_.keys_seen_twice) {
    const float tried = own_.uniform[key];
    const float rate = std::min(priors[key], 1.0F);
    const float deviation = sums.uniform[key] * per_unit - tried * rate;
    excess += deviation * deviation / tried - rate * (1 - rate);
    room += (tried - 1) * rate * (1 - rate);
  }
  const double overall = sums.uniform_total / sums.unit / SumOf(uniform_by_region_);
  const double usual = overall / (overall + kKeyPriorStrength);
  const double correlation =
      std::clamp((excess + kKeyPriorEvidence * usual) / (room + kKeyPriorEvidence),
                 usual / kLeastCorrelationDivisor, kMostCorrelation);
  return static_cast<float>(1 / correlation - 1);
}

KeyRows KeyRates::Spread(std::span<const float> values, double total, float most) const {
  const Sums sums(table_, alignment_, own_, values);
  // The mean value of the rows that the sample has not seen.
  const double unseen_rows = std::max(1.0, rows_ - seen_);
  double mean =
      std::max(total - sums.total, total * unseen_rows / std::max(1.0, rows_) / kMostRescaling) /
      unseen_rows;
  std::vector<float> means;
  if (sums.uniform_total > 0) {
    const double sampled_mean = sums.uniform_total / SumOf(uniform_by_region_);
    if (most == kMostRowsPerKey) {
      mean = std::clamp(mean, sampled_mean / kMostRescaling, sampled_mean * kMostRescaling);
    }
    means = PriorRates(sums);
    const float prior_rows = PriorRows(sums, means);
    const auto prior_value = static_cast<float>(prior_rows * sums.unit);
    const auto rescaling = static_cast<float>(mean / sampled_mean);
    for (size_t key = 0; key < means.size(); ++key) {
      means[key] = rescaling * (sums.uniform[key] + prior_value * means[key]) /
                   (own_.uniform[key] + prior_rows);
    }
  } else {
    means.assign(alignment_.size(), static_cast<float>(mean));
  }
  const auto per_typical = static_cast<float>(1 / sums.typical);
  KeyRows result{std::move(means), passes_};
  for (size_t key = 0; key < passes_.size(); ++key) {
    const float seen = sums.uniform[key] + sums.outliers[key];
    const float unseen = (own_.counts[key] - own_.seen[key]) * std::min(result.rows[key], most);
    result.rows[key] = passes_[key] * std::min(seen + unseen, kMostRowsPerKey);
    result.chances[key] *= std::min(own_.presence[key], seen + unseen * per_typical);
  }
  return result;
}

}  // namespace statstore::estimator

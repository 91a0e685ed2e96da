// What a synopsis gives up to stay within its size.

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "stats/synopsis.h"

namespace statstore {
namespace {

// The sample is thinned first, down to this many rows.
constexpr double kRowsBeforeKeys = 2'000;
// Counted keys and quantiles are thinned at once if they take more of the bytes.
constexpr double kMostShareOfKeys = 0.5;
// What is left for the sample, if some columns are not whole.
constexpr double kLeastShareOfSample = 1.0 / 3;
// Sizes are not quite proportional to rows, so each cut goes a little further.
constexpr double kRoom = 0.97 * Synopsis::kMaxBytes;

size_t Scaled(size_t size, double factor) {
  return static_cast<size_t>(static_cast<double>(size) * factor);
}

void ShrinkSample(Synopsis& synopsis, double factor) {
  const size_t outliers = Scaled(synopsis.outliers, factor);
  const size_t others = Scaled(synopsis.weights.size() - synopsis.outliers, factor);
  const std::vector<size_t> order = synopsis.ShuffledRows();
  std::vector<size_t> kept(outliers + others);
  for (size_t i = 0; i < kept.size(); ++i) {
    kept[i] = order[i < outliers ? i : i - outliers + synopsis.outliers];
  }
  for (ColumnSynopsis& column : synopsis.columns) {
    if (column.sample) column.sample = column.sample->Select(kept);
  }
  double stood_for = 0;
  for (size_t i = outliers; i < kept.size(); ++i) stood_for += synopsis.weights[kept[i]];
  const double growth =
      (static_cast<double>(synopsis.rows) - static_cast<double>(outliers)) / stood_for;
  std::vector<float> weights(kept.size(), 1);
  for (size_t i = outliers; i < kept.size(); ++i) {
    weights[i] = static_cast<float>(synopsis.weights[kept[i]] * growth);
  }
  synopsis.weights = std::move(weights);
  synopsis.outliers = outliers;
}

void ShrinkKeys(Synopsis& synopsis, double factor) {
  for (ColumnSynopsis& column : synopsis.columns) {
    ReduceQuantiles(column.quantiles, Scaled(column.quantiles.size(), factor) + 1, synopsis.rows);
    if (!column.counts) continue;
    const size_t keys = Scaled(column.counts->keys.size(), factor);
    column.counts->Trim({keys / 5, keys - keys / 5});
  }
}

double SampleBytes(const Synopsis& synopsis) {
  size_t bytes = 0;
  for (const ColumnSynopsis& column : synopsis.columns) {
    bytes += column.sample ? column.sample->StoredBytes() : 0;
  }
  return static_cast<double>(bytes);
}

struct WholeColumn {
  ColumnSynopsis* column;
  SampleColumn values;
  double bytes;

  // Whole columns are of most use when those that the table is joined on are among them.
  double Price() const {
    const ValueKind kind = column->type().kind;
    return kind == ValueKind::kInteger || kind == ValueKind::kDate ? bytes : 2 * bytes;
  }
};

double StoredBytes(const std::vector<WholeColumn>& columns) {
  return std::transform_reduce(columns.begin(), columns.end(), 0.0, std::plus(),
                               std::mem_fn(&WholeColumn::bytes));
}

// Cheapest first.
std::vector<WholeColumn> TakeWholeColumns(Synopsis& synopsis) {
  std::vector<WholeColumn> taken;
  for (ColumnSynopsis& column : synopsis.columns) {
    std::optional<SampleColumn> values = std::exchange(column.whole, std::nullopt);
    if (!values && synopsis.SamplesEveryRow()) values = column.sample;
    if (!values) continue;
    const auto bytes = static_cast<double>(values->StoredBytes());
    taken.push_back({&column, std::move(*values), bytes});
  }
  std::ranges::stable_sort(taken, {}, &WholeColumn::Price);
  return taken;
}

// Thins the sample, and at last the keys too.
std::string Thin(Synopsis& synopsis, double excess, double of_sample) {
  for (size_t before = SIZE_MAX;;) {
    const auto sampled = static_cast<double>(synopsis.weights.size());
    if (excess > 0 && sampled > kRowsBeforeKeys + 1) {
      ShrinkSample(synopsis, std::max(1 - excess / of_sample, kRowsBeforeKeys / sampled));
    } else if (excess > 0) {
      ShrinkSample(synopsis, kRoom / (kRoom + excess));
      ShrinkKeys(synopsis, kRoom / (kRoom + excess));
    }
    std::string bytes = synopsis.Serialize();
    if (bytes.size() <= Synopsis::kMaxBytes || bytes.size() >= std::exchange(before, bytes.size()))
      return bytes;
    excess = static_cast<double>(bytes.size()) - kRoom;
    of_sample = SampleBytes(synopsis);
  }
}

}  // namespace

std::string Synopsis::SerializeWithinLimit() {
  const auto sampled =
      std::ranges::count_if(columns, [](auto& one) { return one.sample.has_value(); });
  const auto kept_whole =
      std::ranges::count_if(columns, [](auto& one) { return one.whole.has_value(); });
  if (kept_whole < sampled || sampled == 0) {
    std::string bytes = Serialize();
    if (bytes.size() <= kMaxBytes) return bytes;
  }
  std::vector<WholeColumn> whole = TakeWholeColumns(*this);
  const double of_sample = SampleBytes(*this);
  double of_keys = std::max(0.0, static_cast<double>(Serialize().size()) - of_sample);
  if (std::ssize(whole) == sampled && sampled > 0 && of_keys + StoredBytes(whole) <= kRoom) {
    for (WholeColumn& one : whole) one.column->sample = std::move(one.values);
    weights.assign(rows, 1);
    outliers = 0;
    return Thin(*this, 0, StoredBytes(whole));
  }

  if (of_keys > kMostShareOfKeys * kRoom) {
    ShrinkKeys(*this, kMostShareOfKeys * kRoom / of_keys);
    of_keys = kMostShareOfKeys * kRoom;
  }
  while (StoredBytes(whole) > (kRoom - of_keys) * (1 - kLeastShareOfSample)) whole.pop_back();
  // A few would serve too few queries to be worth the sampled rows that they displace.
  if (2 * std::ssize(whole) < sampled) whole.clear();
  const double excess = of_keys + of_sample + StoredBytes(whole) - kRoom;
  if (excess > 0 || !SamplesEveryRow()) {
    for (WholeColumn& one : whole) one.column->whole = std::move(one.values);
  }
  return Thin(*this, excess, of_sample);
}

}  // namespace statstore

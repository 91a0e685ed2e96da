// What a synopsis gives up to stay within its size.

#include <algorithm>
#include <utility>

#include "stats/synopsis.h"

namespace statstore {
namespace {

// The sample is thinned first, down to this many rows.
constexpr size_t kRowsBeforeKeys = 2'000;
// Counted keys and quantiles are thinned at once if they take more of the bytes.
constexpr double kMostShareOfKeys = 0.5;
// What is left for the sample, if some columns are not whole.
constexpr double kLeastShareOfSample = 1.0 / 3;
// Sizes are not quite proportional to rows, so each cut goes a little further.
constexpr double kCutMargin = 0.97;

size_t Scaled(size_t size, double factor) {
  return static_cast<size_t>(static_cast<double>(size) * factor);
}

void ShrinkSample(Synopsis& synopsis, double factor) {
  const size_t outliers = Scaled(synopsis.outliers, factor);
  const size_t others = Scaled(synopsis.weights.size() - synopsis.outliers, factor);
  std::vector<size_t> kept(outliers + others);
  for (size_t i = 0; i < kept.size(); ++i) {
    kept[i] = i < outliers ? i : i - outliers + synopsis.outliers;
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
  double bytes = 0;

  // Whole columns are of most use when those that the table is joined on are among them.
  double Price() const {
    const ValueKind kind = column->type().kind;
    return kind == ValueKind::kInteger || kind == ValueKind::kDate ? bytes : 2 * bytes;
  }
};

std::vector<WholeColumn> TakeWholeColumns(Synopsis& synopsis) {
  std::vector<WholeColumn> taken;
  for (ColumnSynopsis& column : synopsis.columns) {
    if (column.whole) taken.push_back({&column, *std::exchange(column.whole, std::nullopt)});
  }
  return taken;
}

// Puts back the cheapest, and returns their bytes. A few would serve too few queries to be worth
// the sampled rows that they displace.
double KeepWhatFits(std::vector<WholeColumn> columns, double room, double least_sample_bytes) {
  double bytes = 0;
  for (WholeColumn& whole : columns) {
    bytes += whole.bytes = static_cast<double>(whole.values.StoredBytes());
  }
  std::ranges::stable_sort(columns, {}, &WholeColumn::Price);
  const size_t all = columns.size();
  if (bytes + least_sample_bytes > room) {
    for (; !columns.empty() && bytes > room * (1 - kLeastShareOfSample); columns.pop_back()) {
      bytes -= columns.back().bytes;
    }
  }
  if (2 * columns.size() < all) return 0;
  for (WholeColumn& whole : columns) whole.column->whole = std::move(whole.values);
  return bytes;
}

}  // namespace

std::string Synopsis::SerializeWithinLimit() {
  constexpr auto kRoom = kCutMargin * kMaxBytes;
  std::string bytes = SamplesEveryRow() ? "" : Serialize();
  if (!bytes.empty() && bytes.size() <= kMaxBytes) return bytes;
  std::vector<WholeColumn> whole = TakeWholeColumns(*this);
  if (bytes.empty() || !whole.empty()) bytes = Serialize();
  if (SamplesEveryRow() && bytes.size() <= kMaxBytes) return bytes;

  double of_sample = SampleBytes(*this);
  double of_keys = std::max(0.0, static_cast<double>(bytes.size()) - of_sample);
  if (of_keys > kMostShareOfKeys * kRoom) {
    ShrinkKeys(*this, kMostShareOfKeys * kRoom / of_keys);
    of_keys = kMostShareOfKeys * kRoom;
  }
  const auto least_share = [&] {
    return kRowsBeforeKeys / static_cast<double>(std::max(weights.size(), kRowsBeforeKeys));
  };
  double excess = of_sample + of_keys - kRoom +
                  KeepWhatFits(std::move(whole), kRoom - of_keys, of_sample * least_share());
  for (size_t before = SIZE_MAX;; before = bytes.size()) {
    if (excess > 0 && weights.size() > kRowsBeforeKeys + 1) {
      ShrinkSample(*this, std::max(1 - excess / of_sample, least_share()));
    } else if (excess > 0) {
      ShrinkSample(*this, kRoom / (kRoom + excess));
      ShrinkKeys(*this, kRoom / (kRoom + excess));
    }
    bytes = Serialize();
    if (bytes.size() <= kMaxBytes || bytes.size() >= before) return bytes;
    excess = static_cast<double>(bytes.size()) - kRoom;
    of_sample = SampleBytes(*this);
  }
}

}  // namespace statstore

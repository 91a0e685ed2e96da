#include "stats/synopsis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/cell_hash.h"

namespace statstore {
namespace {

constexpr double kSampledShare = 0.1;
constexpr double kFewestSampleRows = 1'000;
constexpr double kMostSampleRows = 20'000;
constexpr double kMostSampleCells = 500'000;
// Covers the error in a partition's share, which is known only from the sizes of files.
constexpr double kSampleSlack = 2;

constexpr double kMostKeys = 5'120;
constexpr double kKeysOfAllColumns = 128'000;
// For floating-point and binary columns, which are seldom joined on.
constexpr double kFewKeys = 640;
constexpr double kFewestKeys = 80;
constexpr double kMostQuantilePoints = 256;
constexpr double kFewestQuantilePoints = 32;
// All of a table's partitions together hold about as many keys as this many full synopses.
constexpr double kSynopsesPerTable = 64;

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
    if (!column.sample) continue;
    std::vector<std::optional<Cell>> values;
    values.reserve(kept.size());
    for (const size_t row : kept) values.push_back(column.sample->At(row));
    column.sample = SampleColumn::Of(std::move(values));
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

}  // namespace

SampleColumn SampleColumn::Of(std::vector<std::optional<Cell>> values) {
  std::vector<uint32_t> order;
  for (uint32_t row = 0; row < values.size(); ++row) {
    if (values[row]) order.push_back(row);
  }
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return *values[a] < *values[b]; });
  SampleColumn column{.codes = std::vector<int32_t>(values.size(), kNull)};
  for (const uint32_t row : order) {
    if (column.dictionary.empty() || column.dictionary.back() != *values[row]) {
      column.dictionary.push_back(std::move(*values[row]));
    }
    column.codes[row] = static_cast<int32_t>(column.dictionary.size()) - 1;
  }
  return column;
}

const ColumnSynopsis* Synopsis::Find(std::string_view column) const {
  const auto found = std::ranges::find_if(columns, [&](const ColumnSynopsis& candidate) {
    return !candidate.is_group() && candidate.fields[0].name == column;
  });
  return found == columns.end() ? nullptr : &*found;
}

void Synopsis::AddConstant(SynopsisField field, const std::optional<Cell>& value) {
  ColumnSynopsis& column = columns.emplace_back();
  column.fields = {std::move(field)};
  column.counts.emplace();
  column.uniqueness = value && rows > 1 ? Uniqueness::kRepeats : Uniqueness::kProved;
  column.sample.emplace().codes.assign(weights.size(), value ? 0 : SampleColumn::kNull);
  column.nulls = value ? 0 : rows;
  if (!value || rows == 0) return;
  const auto* bytes = std::get_if<std::string>(&*value);
  const Cell kept = bytes != nullptr ? Abbreviate(*bytes) : *value;
  column.low = column.high = kept;
  column.counts->keys = {{kept, HashCell(kept), rows}};
  column.sample->dictionary = {kept};
  if (bytes == nullptr) column.quantiles = {{std::get<int64_t>(kept), rows}};
}

std::string Synopsis::SerializeWithinLimit() {
  std::string bytes = Serialize();
  for (size_t before = SIZE_MAX; bytes.size() > kMaxBytes && bytes.size() < before;) {
    before = bytes.size();
    const double factor = 0.95 * kMaxBytes / static_cast<double>(before);
    ShrinkSample(*this, factor);
    for (ColumnSynopsis& column : columns) {
      ReduceQuantiles(column.quantiles, Scaled(column.quantiles.size(), factor) + 1, rows);
      if (!column.counts) continue;
      const size_t keys = Scaled(column.counts->keys.size(), factor);
      column.counts->Trim({keys / 5, keys - keys / 5});
    }
    bytes = Serialize();
  }
  return bytes;
}

size_t SynopsisBudget::MostSampleRows() const {
  const double ceiling =
      std::clamp(kMostSampleCells / static_cast<double>(std::max<size_t>(columns_, 1)),
                 kSampleSlack * kFewestSampleRows, kMostSampleRows);
  return static_cast<size_t>(std::ceil(ceiling * std::min(1.0, kSampleSlack * share_)));
}

size_t SynopsisBudget::SampleRows(int64_t rows) const {
  const double tenth = static_cast<double>(rows) * kSampledShare;
  const double wanted =
      std::max(share_ < 1 ? std::ceil(tenth) : tenth,
               std::ceil(kFewestSampleRows * std::min(1.0, kSampleSlack * share_)));
  return std::min({static_cast<size_t>(wanted), static_cast<size_t>(rows), MostSampleRows()});
}

KeyLimits SynopsisBudget::Keys(std::span<const SynopsisField> fields) const {
  const auto kind = fields.size() == 1 ? KindOfType(fields[0].type) : std::nullopt;
  const bool joinable = kind != ValueKind::kFloating && kind != ValueKind::kBinary;
  const double full =
      std::min(joinable ? kMostKeys : kFewKeys, kKeysOfAllColumns / static_cast<double>(columns_));
  const auto keys =
      static_cast<size_t>(std::max(kFewestKeys, full * std::min(1.0, kSynopsesPerTable * share_)));
  return {.heavy = keys / 5, .sampled = keys - keys / 5};
}

size_t SynopsisBudget::QuantilePoints() const {
  return static_cast<size_t>(std::clamp(kMostQuantilePoints * kSynopsesPerTable * share_,
                                        kFewestQuantilePoints, kMostQuantilePoints));
}

}  // namespace statstore

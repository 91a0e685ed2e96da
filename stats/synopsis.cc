#include "stats/synopsis.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>
#include <ranges>

#include "stats/cell_hash.h"

namespace statstore {
namespace {

constexpr double kFewestSampleRows = 2'000;
// An estimate passes over the kept rows several times, so these bound its time as well.
constexpr double kMostSampleRows = 60'000;
constexpr double kMostSampleCells = 1'000'000;
constexpr double kMostWholeRows = 400'000;
// Covers the error in a partition's share, which is known only from the sizes of files.
constexpr double kSampleSlack = 2;

constexpr double kMostKeys = 5'120;
// Whole numbers and dates take two or three bytes each, so that all of this many can be counted.
constexpr double kMostCheapKeys = 32'768;
constexpr double kKeysOfAllColumns = 128'000;
// For floating-point and binary columns, which are seldom joined on.
constexpr double kFewKeys = 640;
constexpr double kFewestKeys = 80;
constexpr double kMostQuantilePoints = 256;
constexpr double kFewestQuantilePoints = 32;
// All of a table's partitions together hold about as many keys as this many full synopses.
constexpr double kSynopsesPerTable = 64;

// Numbers each different value by its first row, and returns those rows in the values' order.
template <typename Kept, typename Key>
std::vector<size_t> NumberValues(const std::vector<std::optional<Cell>>& values,
                                 std::vector<int32_t>& codes) {
  boost::unordered_flat_map<Key, int32_t> numbers;
  std::vector<std::pair<Key, size_t>> firsts;
  for (size_t row = 0; row < values.size(); ++row) {
    if (!values[row]) continue;
    const auto [entry, is_new] = numbers.try_emplace(std::get<Kept>(*values[row]), firsts.size());
    if (is_new) firsts.emplace_back(entry->first, row);
    codes[row] = entry->second;
  }
  boost::sort::pdqsort(firsts.begin(), firsts.end(),
                       [](auto& a, auto& b) { return a.first < b.first; });
  std::vector<size_t> rows(firsts.size());
  std::ranges::copy(firsts | std::views::values, rows.begin());
  return rows;
}

}  // namespace

SampleColumn SampleColumn::Of(std::vector<std::optional<Cell>> values) {
  SampleColumn column{.codes = std::vector<int32_t>(values.size(), kNull)};
  const auto any = std::ranges::find_if(values, [](auto& value) { return value.has_value(); });
  if (any == values.end()) return column;
  const std::vector<size_t> firsts =
      std::holds_alternative<int64_t>(**any)
          ? NumberValues<int64_t, int64_t>(values, column.codes)
          : NumberValues<std::string, std::string_view>(values, column.codes);
  std::vector<int32_t> places(firsts.size());
  column.dictionary.reserve(firsts.size());
  for (const size_t row : firsts) {
    places[column.codes[row]] = static_cast<int32_t>(column.dictionary.size());
    column.dictionary.push_back(std::move(*values[row]));
  }
  for (int32_t& code : column.codes) code = code == kNull ? kNull : places[code];
  return column;
}

SampleColumn SampleColumn::Select(std::span<const size_t> rows) const {
  SampleColumn selected;
  std::vector<int32_t> places(dictionary.size(), kNull);
  for (const size_t row : rows) {
    if (codes[row] != kNull) places[codes[row]] = 0;
  }
  for (size_t code = 0; code < places.size(); ++code) {
    if (places[code] == kNull) continue;
    places[code] = static_cast<int32_t>(selected.dictionary.size());
    selected.dictionary.push_back(dictionary[code]);
  }
  selected.codes.reserve(rows.size());
  for (const size_t row : rows) {
    selected.codes.push_back(codes[row] == kNull ? kNull : places[codes[row]]);
  }
  return selected;
}

const SampleColumn* Synopsis::Whole(const ColumnSynopsis& column) const {
  const std::optional<SampleColumn>& kept = SamplesEveryRow() ? column.sample : column.whole;
  return kept ? &*kept : nullptr;
}

const ColumnSynopsis* Synopsis::Find(std::string_view column) const {
  const auto found = std::ranges::find_if(columns, [&](const ColumnSynopsis& candidate) {
    return !candidate.is_group() && candidate.fields[0].name == column;
  });
  return found == columns.end() ? nullptr : &*found;
}

std::vector<size_t> Synopsis::ShuffledRows() const {
  std::vector<size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = outliers; SamplesEveryRow() && i < order.size(); ++i) {
    std::swap(order[i], order[i + Scramble(rows + i) % (order.size() - i)]);
  }
  return order;
}

void Synopsis::AddConstant(SynopsisField field, const std::optional<Cell>& value) {
  const bool has_whole =
      std::ranges::any_of(columns, [](auto& one) { return one.whole.has_value(); });
  ColumnSynopsis& column = columns.emplace_back();
  column.fields = {std::move(field)};
  column.counts.emplace();
  column.uniqueness = value && rows > 1 ? Uniqueness::kRepeats : Uniqueness::kProved;
  column.sample.emplace().codes.assign(weights.size(), value ? 0 : SampleColumn::kNull);
  if (has_whole) column.whole.emplace().codes.assign(rows, value ? 0 : SampleColumn::kNull);
  column.nulls = value ? 0 : rows;
  if (!value || rows == 0) return;
  const auto* bytes = std::get_if<std::string>(&*value);
  const Cell kept = bytes != nullptr ? Abbreviate(*bytes) : *value;
  column.low = column.high = kept;
  column.counts->keys = {{kept, HashCell(kept), rows}};
  column.sample->dictionary = {kept};
  if (has_whole) column.whole->dictionary = {kept};
  if (bytes == nullptr) column.quantiles = {{std::get<int64_t>(kept), rows}};
}

size_t SynopsisBudget::MostSampleRows() const {
  const double ceiling =
      std::clamp(kMostSampleCells / static_cast<double>(std::max<size_t>(columns_, 1)),
                 kFewestSampleRows, kMostSampleRows);
  return static_cast<size_t>(std::ceil(ceiling * std::min(1.0, kSampleSlack * share_)));
}

size_t SynopsisBudget::SampleRows(int64_t rows) const {
  return std::min(static_cast<size_t>(rows), MostSampleRows());
}

int64_t SynopsisBudget::MostWholeRows() const {
  return static_cast<int64_t>(kMostWholeRows * std::min(1.0, kSampleSlack * share_));
}

KeyLimits SynopsisBudget::Keys(std::span<const SynopsisField> fields) const {
  const auto kind = fields.size() == 1 ? KindOfType(fields[0].type) : std::nullopt;
  const bool joinable = kind != ValueKind::kFloating && kind != ValueKind::kBinary;
  const double full =
      std::min(joinable ? kMostKeys : kFewKeys, kKeysOfAllColumns / static_cast<double>(columns_));
  const auto keys =
      static_cast<size_t>(std::max(kFewestKeys, full * std::min(1.0, kSynopsesPerTable * share_)));
  const bool is_cheap = kind == ValueKind::kInteger || kind == ValueKind::kDate;
  const double all = kMostCheapKeys * full / kMostKeys * std::min(1.0, kSampleSlack * share_);
  return {.heavy = keys / 5,
          .sampled = keys - keys / 5,
          .all = is_cheap ? static_cast<size_t>(all) : 0};
}

size_t SynopsisBudget::QuantilePoints() const {
  return static_cast<size_t>(std::clamp(kMostQuantilePoints * kSynopsesPerTable * share_,
                                        kFewestQuantilePoints, kMostQuantilePoints));
}

}  // namespace statstore

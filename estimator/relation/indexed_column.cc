// Makes one dictionary of a column's counted keys and the values of its kept rows.

#include <algorithm>

#include "estimator/relation/synopsis_index.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

struct CountedValue {
  const Cell* value;
  double count;
  // Whether it stands for itself alone, and is no part of a sample of keys.
  bool is_heavy;
};

// Both lists are ascending.
std::vector<CountedValue> CountAll(const SampleColumn& whole) {
  std::vector<CountedValue> values;
  values.reserve(whole.dictionary.size());
  for (const Cell& value : whole.dictionary) values.push_back({&value, 0, true});
  for (const int32_t code : whole.codes) {
    if (code != SampleColumn::kNull) ++values[code].count;
  }
  return values;
}

std::vector<CountedValue> ListCounted(const KeyCounts& counts) {
  std::vector<CountedValue> values;
  values.reserve(counts.keys.size());
  for (const KeyCount& key : counts.keys) {
    values.push_back({&key.value, static_cast<double>(key.count),
                      counts.complete() || key.count > counts.cutoff});
  }
  std::ranges::sort(values, [](auto& a, auto& b) { return *a.value < *b.value; });
  return values;
}

double TypicalLightCount(const std::vector<CountedValue>& values) {
  double sum = 0;
  double squares = 0;
  for (const CountedValue& value : values) {
    sum += value.is_heavy ? 0 : value.count;
    squares += value.is_heavy ? 0 : value.count * value.count;
  }
  return sum > 0 ? squares / sum : 1;
}

// Takes values in ascending order. The same one may come again, with or without its rest.
void AddValue(const Cell& kept, const IndexedColumn::Mass& mass, IndexedColumn& column) {
  const auto* text = std::get_if<std::string>(&kept);
  const bool has_rest = text != nullptr && text->size() > kLongestWholeValue + 1;
  const Cell& value =
      has_rest ? column.abbreviations.emplace_back(text->substr(0, kLongestWholeValue + 1)) : kept;
  if (column.dictionary.empty() || *column.dictionary.back() != value) {
    column.dictionary.push_back(&value);
    column.before.push_back(column.before.back());
  }
  IndexedColumn::Mass& sum = column.before.back();
  sum = {sum.heavy + mass.heavy, sum.evidence + mass.evidence, sum.listed + mass.listed};
  column.has_abbreviations |= text != nullptr && text->size() > kLongestWholeValue;
  if (!has_rest) return;
  column.rests.resize(column.dictionary.size());
  column.rests.back() = std::string_view(*text).substr(kLongestWholeValue + 1);
}

}  // namespace

std::unique_ptr<IndexedColumn> IndexColumn(const Synopsis& synopsis, const ColumnSynopsis& stats,
                                           const SampleColumn& rows, const SampleColumn* whole) {
  auto column = std::make_unique<IndexedColumn>();
  column->stats = &stats;
  column->type = stats.type();
  const std::vector<CountedValue> counted =
      whole != nullptr ? CountAll(*whole) : ListCounted(stats.counts.value());
  column->typical_light_count = TypicalLightCount(counted);
  std::vector<double> seen(rows.dictionary.size());
  for (size_t row = synopsis.outliers; row < rows.codes.size(); ++row) {
    if (rows.codes[row] != SampleColumn::kNull) ++seen[rows.codes[row]];
  }

  column->before.emplace_back();
  std::vector<uint32_t> recoded(rows.dictionary.size());
  auto key = counted.begin();
  const auto add_key = [&] {
    const double light = key->is_heavy ? 0 : key->count;
    AddValue(*key->value, {key->count - light, light / column->typical_light_count, key->count},
             *column);
    ++key;
  };
  for (size_t code = 0; code < recoded.size(); ++code) {
    while (key != counted.end() && *key->value <= rows.dictionary[code]) add_key();
    AddValue(rows.dictionary[code], {}, *column);
    recoded[code] = column->dictionary.size() - 1;
    IndexedColumn::Mass& sum = column->before.back();
    if (sum.heavy == column->before[recoded[code]].heavy) sum.evidence += seen[code];
  }
  while (key != counted.end()) add_key();
  if (!column->rests.empty()) column->rests.resize(column->dictionary.size());

  column->light_rows =
      std::max(0.0, static_cast<double>(synopsis.rows - stats.nulls) - column->before.back().heavy);
  column->codes.resize(rows.codes.size());
  std::ranges::transform(rows.codes, column->codes.begin(), [&](int32_t code) {
    return code == SampleColumn::kNull ? column->dictionary.size() : recoded[code];
  });
  return column;
}

}  // namespace statstore::estimator

#include "estimator/relation/synopsis_index.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

uint64_t NextIndexId() {
  static std::atomic<uint64_t> next = 0;
  return ++next;
}

std::unique_ptr<IndexedColumn> IndexColumn(const Synopsis& synopsis, const ColumnSynopsis& stats) {
  const SampleColumn& sample = stats.sample.value();
  const KeyCounts& counts = stats.counts.value();
  auto column = std::make_unique<IndexedColumn>();
  column->stats = &stats;
  column->type = stats.type();
  const auto is_heavy = [&](const KeyCount& key) {
    return counts.complete() || key.count > counts.cutoff;
  };
  std::vector<const KeyCount*> keys;
  double light_sum = 0;
  double light_squares = 0;
  for (const KeyCount& key : counts.keys) {
    keys.push_back(&key);
    const double count = is_heavy(key) ? 0 : static_cast<double>(key.count);
    light_sum += count;
    light_squares += count * count;
  }
  std::ranges::sort(keys, {}, &KeyCount::value);
  if (light_sum > 0) column->typical_light_count = light_squares / light_sum;
  std::vector<double> seen(sample.dictionary.size());
  for (size_t row = synopsis.outliers; row < sample.codes.size(); ++row) {
    if (sample.codes[row] != SampleColumn::kNull) ++seen[sample.codes[row]];
  }

  std::vector<uint32_t> recoded(sample.dictionary.size());
  IndexedColumn::Mass sum;
  column->before.push_back(sum);
  auto key = keys.begin();
  for (size_t code = 0; code < recoded.size() || key != keys.end();) {
    const bool sampled =
        code < recoded.size() && (key == keys.end() || sample.dictionary[code] <= (*key)->value);
    const Cell& value = sampled ? sample.dictionary[code] : (*key)->value;
    const KeyCount* counted = key != keys.end() && (*key)->value == value ? *key++ : nullptr;
    const double count = counted != nullptr ? static_cast<double>(counted->count) : 0;
    sum.listed += count;
    if (counted != nullptr && is_heavy(*counted)) {
      sum.heavy += count;
    } else {
      sum.evidence += count / column->typical_light_count + (sampled ? seen[code] : 0);
    }
    if (sampled) recoded[code++] = column->dictionary.size();
    column->dictionary.push_back(&value);
    column->before.push_back(sum);
    const auto* text = std::get_if<std::string>(&value);
    column->has_abbreviations |= text != nullptr && IsAbbreviated(*text);
  }
  column->light_rows = std::max(0.0, static_cast<double>(synopsis.rows - stats.nulls) - sum.heavy);
  column->codes.reserve(sample.codes.size());
  for (const int32_t code : sample.codes) {
    column->codes.push_back(code == SampleColumn::kNull ? column->dictionary.size()
                                                        : recoded[code]);
  }
  return column;
}

SynopsisIndex::Facts FactsOf(const ColumnSynopsis& stats, std::vector<size_t> positions,
                             int64_t table_rows) {
  const auto rows = static_cast<double>(table_rows - stats.nulls);
  SynopsisIndex::Facts facts{&stats, std::move(positions), rows, rows, nullptr};
  if (stats.uniqueness == Uniqueness::kProved) {
    facts.most_frequent = std::min(rows, 1.0);
    facts.norm = std::sqrt(rows);
  } else if (stats.counts) {
    const KeyCounts& counts = *stats.counts;
    double unlisted = rows;
    double squares = 0;
    for (const KeyCount& key : counts.keys) {
      unlisted -= static_cast<double>(key.count);
      squares += std::pow(static_cast<double>(key.count + counts.ErrorOf(key)), 2);
      if (key.count > (facts.heaviest != nullptr ? facts.heaviest->count : 1)) {
        facts.heaviest = &key;
      }
    }
    facts.most_frequent = std::min(rows, static_cast<double>(counts.MostFrequent()));
    facts.norm =
        std::sqrt(squares + std::max(unlisted, 0.0) * static_cast<double>(counts.MostUnlisted()));
  }
  return facts;
}

}  // namespace

KeyIndex::KeyIndex(const ColumnSynopsis& stats, std::vector<size_t> positions,
                   std::vector<const IndexedColumn*> columns, int64_t table_rows)
    : stats_(stats),
      positions_(std::move(positions)),
      columns_(std::move(columns)),
      rows_(static_cast<double>(table_rows - stats.nulls)),
      distinct_(std::max(1.0, unique() ? rows_ : std::min(rows_, counts().EstimateDistinct()))) {}

void KeyIndex::HashRows() const {
  row_hashes_.resize(columns_[0]->codes.size());
  std::string tuple;
  for (uint32_t row = 0; row < row_hashes_.size(); ++row) {
    if (std::ranges::any_of(columns_, [&](auto* column) {
          return column->codes[row] == column->dictionary.size();
        })) {
      continue;
    }
    if (columns_.size() == 1) {
      row_hashes_[row] = HashCell(*columns_[0]->dictionary[columns_[0]->codes[row]]);
    } else {
      tuple.clear();
      for (const IndexedColumn* column : columns_) {
        AppendKeptMember(tuple, *column->dictionary[column->codes[row]]);
      }
      EndTuple(tuple);
      row_hashes_[row] = HashKept(tuple);
    }
    rows_by_hash_.push_back({row_hashes_[row], row});
  }
  std::ranges::stable_sort(rows_by_hash_, {}, &HashedRow::hash);
}

const std::vector<KeyIndex::HashedRow>& KeyIndex::RowsByHash() const {
  std::call_once(hashed_, [this] { HashRows(); });
  return rows_by_hash_;
}

const std::vector<uint64_t>& KeyIndex::RowHashes() const {
  std::call_once(hashed_, [this] { HashRows(); });
  return row_hashes_;
}

SynopsisIndex::SynopsisIndex(std::shared_ptr<const MergedSynopsis> merged, const TableSchema& table)
    : id_(NextIndexId()),
      merged_(std::move(merged)),
      columns_(table.columns.size()),
      distributions_(table.columns.size()) {
  for (const ColumnSynopsis& stats : synopsis().columns) {
    std::vector<size_t> positions;
    for (const SynopsisField& field : stats.fields) {
      const auto found = std::ranges::find(table.columns, field.name, &TableSchema::Column::name);
      if (found == table.columns.end() ||
          ColumnType::Parse(found->type) != ColumnType::Parse(field.type)) {
        break;
      }
      positions.push_back(found - table.columns.begin());
    }
    if (positions.size() < stats.fields.size()) continue;
    if (!stats.is_group() && stats.sample && stats.counts && !columns_[positions[0]]) {
      columns_[positions[0]] = IndexColumn(synopsis(), stats);
    }
    facts_.push_back(FactsOf(stats, std::move(positions), synopsis().rows));
  }
  for (const Facts& facts : facts_) {
    std::vector<const IndexedColumn*> members;
    members.reserve(facts.positions.size());
    for (const size_t position : facts.positions) members.push_back(Column(position));
    if (facts.stats->counts && std::ranges::count(members, nullptr) == 0) {
      keys_.emplace_back(*facts.stats, facts.positions, std::move(members), synopsis().rows);
    }
  }
}

Distribution::Ptr SynopsisIndex::DistributionOf(
    size_t position, const std::function<Distribution::Ptr()>& make) const {
  auto& entry = distributions_.at(position);
  std::call_once(entry.first, [&] { entry.second = make(); });
  return entry.second;
}

size_t SynopsisIndex::ApproximateBytes() const {
  const auto heap_bytes = [](const Cell& cell) {
    const auto* text = std::get_if<std::string>(&cell);
    return text != nullptr && text->size() > sizeof(Cell) / 2 ? text->size() : 0;
  };
  constexpr size_t kIndexBytesPerValue = sizeof(IndexedColumn::Mass) + sizeof(void*);
  // Both forms of the codes, and the hashes if it is joined on.
  constexpr size_t kBytesPerSampledCell = 16;
  size_t bytes = 0;
  for (const ColumnSynopsis& column : synopsis().columns) {
    bytes += sizeof column + column.quantiles.size() * sizeof(QuantilePoint) +
             synopsis().weights.size() * kBytesPerSampledCell;
    if (column.counts) {
      for (const KeyCount& key : column.counts->keys) {
        bytes += sizeof key + heap_bytes(key.value) + kIndexBytesPerValue;
      }
    }
    if (column.sample) {
      for (const Cell& cell : column.sample->dictionary) {
        bytes += sizeof cell + heap_bytes(cell) + kIndexBytesPerValue;
      }
    }
  }
  return bytes;
}

}  // namespace statstore::estimator

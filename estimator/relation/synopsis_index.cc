#include "estimator/relation/synopsis_index.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "estimator/relation/key_numbering.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

uint64_t NextIndexId() {
  static std::atomic<uint64_t> next = 0;
  return ++next;
}

// Each takes memory that the caches do not count.
constexpr size_t kMostUncountedKeys = 16;

// Keys whose counts differ by less than a tenth share a run.
std::vector<SynopsisIndex::DegreeRun> DegreesOf(const KeyCounts& counts, double unlisted) {
  constexpr double kRunRatio = 1.1;
  std::map<int64_t, double, std::greater<>> keys_by_degree;
  for (const KeyCount& key : counts.keys) ++keys_by_degree[key.count + counts.ErrorOf(key)];
  if (const int64_t most = counts.MostUnlisted(); most > 0 && unlisted > 0) {
    keys_by_degree[most] += std::ceil(unlisted / static_cast<double>(most));
  }
  std::vector<SynopsisIndex::DegreeRun> runs;
  for (const auto& [count, keys] : keys_by_degree) {
    const auto degree = static_cast<double>(count);
    if (runs.empty() || degree * kRunRatio < runs.back().degree) runs.push_back({degree, 0});
    runs.back().keys += keys;
  }
  return runs;
}

SynopsisIndex::Facts FactsOf(const ColumnSynopsis& stats, std::vector<size_t> positions,
                             int64_t table_rows) {
  const auto rows = static_cast<double>(table_rows - stats.nulls);
  SynopsisIndex::Facts facts{&stats, std::move(positions), rows, rows, nullptr, {{rows, 1}}};
  if (stats.uniqueness == Uniqueness::kProved) {
    facts.most_frequent = std::min(rows, 1.0);
    facts.norm = std::sqrt(rows);
    facts.degrees = {{1, rows}};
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
    facts.degrees = DegreesOf(counts, unlisted);
    facts.norm =
        std::sqrt(squares + std::max(unlisted, 0.0) * static_cast<double>(counts.MostUnlisted()));
  }
  return facts;
}

}  // namespace

KeyIndex::KeyIndex(const ColumnSynopsis& stats, std::vector<size_t> positions,
                   std::vector<const IndexedColumn*> columns, int64_t table_rows,
                   std::span<const float> weights)
    : id_(NextIndexId()),
      stats_(stats),
      positions_(std::move(positions)),
      columns_(std::move(columns)),
      rows_(static_cast<double>(table_rows - stats.nulls)),
      distinct_(std::max(1.0, unique() ? rows_ : std::min(rows_, counts().EstimateDistinct()))),
      weights_(weights) {}

UncountedKey::UncountedKey(std::vector<size_t> positions, std::vector<const IndexedColumn*> columns,
                           const Synopsis& synopsis)
    : stats{.counts = KeyCounts{.threshold = 0, .cutoff = synopsis.rows}},
      key(stats, std::move(positions), std::move(columns), synopsis.rows, synopsis.weights) {}

const KeyNumbering& KeyIndex::Numbering() const {
  std::call_once(numbered_,
                 [this] { numbering_ = std::make_shared<KeyNumbering>(*this, weights_); });
  return *numbering_;
}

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
    facts_.push_back(FactsOf(stats, std::move(positions), synopsis().rows));
  }
  FindKeptColumns(synopsis());
}

SynopsisIndex::SynopsisIndex(const SynopsisIndex* base)
    : id_(NextIndexId()),
      merged_(std::make_shared<MergedSynopsis>(
          Synopsis{base->synopsis().rows, std::vector<float>(base->synopsis().rows, 1)}, 0,
          base->merged().complete)),
      facts_(base->facts_),
      columns_(base->columns_.size()) {
  FindKeptColumns(base->synopsis());
}

void SynopsisIndex::FindKeptColumns(const Synopsis& stored) {
  keys_ = std::vector<Lazy<KeyIndex>>(facts_.size());
  for (const Facts& facts : facts_) {
    const ColumnSynopsis& stats = *facts.stats;
    KeptColumn& kept = columns_[facts.positions[0]];
    if (stats.is_group() || !stats.counts || !stats.sample || kept.rows != nullptr) continue;
    kept.stats = &stats;
    kept.whole = stored.Whole(stats);
    kept.rows = synopsis().SamplesEveryRow() ? kept.whole : &*stats.sample;
  }
}

const IndexedColumn* SynopsisIndex::Column(size_t position) const {
  KeptColumn& kept = columns_[position];
  if (kept.rows == nullptr) return nullptr;
  std::call_once(kept.once,
                 [&] { kept.made = IndexColumn(synopsis(), *kept.stats, *kept.rows, kept.whole); });
  return kept.made.get();
}

std::vector<const IndexedColumn*> SynopsisIndex::Columns(
    const std::vector<size_t>& positions) const {
  std::vector<const IndexedColumn*> columns(positions.size());
  std::ranges::transform(positions, columns.begin(), std::bind_front(&SynopsisIndex::Column, this));
  return columns;
}

bool SynopsisIndex::IsKey(const Facts& facts) const {
  return facts.stats->counts &&
         std::ranges::all_of(facts.positions, std::bind_front(&SynopsisIndex::Has, this));
}

const std::deque<KeyIndex>& SynopsisIndex::keys() const {
  std::call_once(all_keys_.once, [this] {
    auto keys = std::make_unique<std::deque<KeyIndex>>();
    for (const Facts& facts : facts_) {
      if (!IsKey(facts)) continue;
      keys->emplace_back(*facts.stats, facts.positions, Columns(facts.positions), synopsis().rows,
                         synopsis().weights);
    }
    all_keys_.made = std::move(keys);
  });
  return *all_keys_.made;
}

const KeyIndex* SynopsisIndex::Key(const std::vector<size_t>& positions) const {
  for (size_t i = 0; i < facts_.size(); ++i) {
    if (facts_[i].positions != positions || !IsKey(facts_[i])) continue;
    std::call_once(keys_[i].once, [&] {
      keys_[i].made = std::make_unique<KeyIndex>(*facts_[i].stats, positions, Columns(positions),
                                                 synopsis().rows, synopsis().weights);
    });
    return keys_[i].made.get();
  }
  std::vector<const IndexedColumn*> members = Columns(positions);
  const std::lock_guard lock(mutex_);
  for (const UncountedKey& made : uncounted_) {
    if (made.key.positions() == positions) return &made.key;
  }
  if (uncounted_.size() == kMostUncountedKeys) return nullptr;
  return &uncounted_.emplace_back(positions, std::move(members), synopsis()).key;
}

const SynopsisIndex* SynopsisIndex::Whole() const {
  if (synopsis().SamplesEveryRow()) return this;
  std::call_once(whole_.once, [this] {
    if (std::ranges::any_of(facts_,
                            [](const Facts& one) { return one.stats->whole.has_value(); })) {
      whole_.made.reset(new SynopsisIndex(this));
    }
  });
  return whole_.made.get();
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
  // Half of the columns are taken to be laid out. A cell has both forms of its code.
  constexpr size_t kIndexBytesPerValue = (sizeof(IndexedColumn::Mass) + sizeof(void*)) / 2;
  constexpr size_t kBytesPerKeptCell = 6;
  size_t bytes = 0;
  for (const ColumnSynopsis& column : synopsis().columns) {
    bytes += sizeof column + column.quantiles.size() * sizeof(QuantilePoint);
    if (column.counts) {
      for (const KeyCount& key : column.counts->keys) {
        bytes += sizeof key + heap_bytes(key.value) + kIndexBytesPerValue;
      }
    }
    for (const std::optional<SampleColumn>* kept : {&column.sample, &column.whole}) {
      if (!*kept) continue;
      bytes += (*kept)->codes.size() * kBytesPerKeptCell;
      for (const Cell& cell : (*kept)->dictionary) {
        bytes += sizeof cell + heap_bytes(cell) + kIndexBytesPerValue;
      }
    }
  }
  return bytes;
}

}  // namespace statstore::estimator

#include "estimator/sampled/alignment.h"

#include <algorithm>
#include <cmath>

#include "estimator/sampled/shrink.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

// A band's imputed counts lean on those of the band below as if on this many keys.
#define kImputationPriorKeys TUNE("IMP", 3.0)
// Each band of keys joins this many times more rows than the one below.
#define kBandRatio TUNE("BAND", 4.0)

constexpr double kUnknownCount = -1;

size_t BandOf(double rows, double ratio) {
  return std::min<size_t>(static_cast<size_t>(std::log(std::max(rows, 1.0)) / std::log(ratio) + 1e-9), Alignment::kBands - 1);
}

class Aligner {
 public:
  explicit Aligner(const std::vector<AlignedTable>& tables) : tables_(tables) {}

  Alignment Run() && {
    ChooseThreshold();
    GatherKeys();
    for (size_t member = 0; member < tables_.size(); ++member) Impute(member);
    result_.members.resize(tables_.size());
    const double light_weight = LightWeight();
    for (const bool heavy : {true, false}) {
      for (Key& key : keys_) {
        if (key.heavy == heavy && key.IsLive()) Emit(key, heavy ? 1 : light_weight);
      }
      if (heavy) result_.heavy = result_.size();
    }
    for (size_t member = 0; member < tables_.size(); ++member) PlaceRows(member);
    BuildKeyColumns();
    return std::move(result_);
  }

 private:
  struct Side {
    // As listed, or 0 if it would have been, or kUnknownCount.
    double known = kUnknownCount;
    double count = 0;
    double presence = 0;
    double seen = 0;
  };
  struct Key {
    const KeyCount* listed;
    bool heavy = false;
    std::vector<Side> sides;
    std::optional<uint32_t> place;

    bool IsLive() const { return std::ranges::all_of(sides, [](const Side& side) { return side.count > 0; }); }
  };

  const KeyCounts& CountsOf(size_t member) const { return tables_[member].key->counts(); }

  // Light keys are taken as far as all tables but one know them, since imputing two counts would
  // lose their correlation. A table that lists every key leaves nothing to sample.
  void ChooseThreshold() {
    std::vector<uint64_t> thresholds;
    thresholds.reserve(tables_.size());
    for (const AlignedTable& table : tables_) thresholds.push_back(table.key->counts().threshold);
    std::ranges::sort(thresholds);
    threshold_ = thresholds.back() == KeyCounts::kEveryHash ? thresholds.back() : thresholds[1];
  }

  void GatherKeys() {
    std::vector<std::pair<const KeyCount*, size_t>> listed;
    for (size_t member = 0; member < tables_.size(); ++member) {
      for (const KeyCount& key : CountsOf(member).keys) listed.emplace_back(&key, member);
    }
    std::ranges::stable_sort(listed, {}, [](const auto& entry) { return entry.first->hash; });
    for (const auto& [counted, member] : listed) {
      if (keys_.empty() || keys_.back().listed->hash != counted->hash) {
        keys_.push_back({counted, threshold_ == KeyCounts::kEveryHash, std::vector<Side>(tables_.size())});
      }
      keys_.back().sides[member].known = static_cast<double>(counted->count);
      keys_.back().heavy |= counted->count > CountsOf(member).cutoff;
    }
    std::erase_if(keys_, [&](const Key& key) { return !key.heavy && key.listed->hash > threshold_; });
    for (size_t member = 0; member < tables_.size(); ++member) {
      const auto& rows = tables_[member].key->RowsByHash();
      auto row = rows.begin();
      for (Key& key : keys_) {
        Side& side = key.sides[member];
        for (; row != rows.end() && row->hash <= key.listed->hash; ++row) side.seen += row->hash == key.listed->hash ? 1 : 0;
        if (side.known < 0 && (key.listed->hash <= CountsOf(member).threshold || !IsInRange(key, member))) side.known = 0;
      }
    }
  }

  bool IsInRange(const Key& key, size_t member) const {
    const ColumnSynopsis& stats = tables_[member].key->stats();
    return !stats.low || (*stats.low <= key.listed->value && key.listed->value <= stats.high);
  }

  // By its counts in the other tables.
  static size_t ImputationBand(const Key& key, size_t member) {
    double rows = 0;
    for (size_t other = 0; other < key.sides.size(); ++other) {
      if (other != member) rows += std::max(key.sides[other].known, 0.0);
    }
    return rows == 0 ? 0 : std::min(1 + BandOf(rows, 2), Alignment::kBands - 1);
  }

  // A key that the table does not list is like the light keys that it does know of.
  void Impute(size_t member) {
    struct Band {
      double keys = 0;
      double present = 0;
      double rows = 0;
    };
    const KeyCounts& counts = CountsOf(member);
    const KeyIndex& index = *tables_[member].key;
    std::array<Band, Alignment::kBands> bands{};
    for (const Key& key : keys_) {
      const double known = key.sides[member].known;
      if (key.listed->hash > counts.threshold || known > static_cast<double>(counts.cutoff) || !IsInRange(key, member)) continue;
      Band& band = bands[ImputationBand(key, member)];
      band = {band.keys + 1, band.present + (known > 0 ? 1 : 0), band.rows + known};
    }
    // Without evidence, keys are taken to match.
    double presence = 1;
    double count = std::min(index.rows() / index.distinct(), std::max(1.0, static_cast<double>(counts.cutoff)));
    double strength = 1 / kImputationPriorKeys;
    for (Band& band : std::span(bands).subspan(1)) {
      presence = (band.present + strength * presence) / (band.keys + strength);
      count = (band.rows + kImputationPriorKeys * count) / (band.present + kImputationPriorKeys);
      if (band.keys > 0) strength = kImputationPriorKeys;
      band = {1, presence, count};
    }
    const Synopsis& synopsis = tables_[member].index->synopsis();
    const double unsampled = 1 - static_cast<double>(synopsis.weights.size()) / static_cast<double>(synopsis.rows);
    for (Key& key : keys_) {
      Side& side = key.sides[member];
      const Band& band = bands[std::max<size_t>(1, ImputationBand(key, member))];
      if (side.known >= 0) {
        side.count = std::max(side.known, side.seen);
        side.presence = side.count > 0 ? 1 : 0;
      } else if (side.seen > 0) {
        side.count = index.unique() ? side.seen : std::min(side.seen + band.rows * unsampled, std::max(side.seen, static_cast<double>(counts.MostUnlisted())));
        side.presence = 1;
      } else {
        // Not being in the row sample makes it a little less likely to be there at all.
        const double missed = band.present * std::pow(unsampled, band.rows);
        side.presence = missed > 0 ? missed / (missed + 1 - band.present) : 0;
        side.count = side.presence * std::max(1.0, band.rows * unsampled);
      }
    }
  }

  // The number of keys that a light one stands for. It is corrected so that the light rows add up
  // in the table that has the most of them in the join.
  double LightWeight() {
    const double plain = 0x1p64 / (static_cast<double>(threshold_) + 1);
    double best_coverage = 0;
    double correction = 1;
    for (size_t member = 0; member < tables_.size(); ++member) {
      double light_rows = tables_[member].key->rows();
      double sampled = 0;
      double joined = 0;
      for (const Key& key : keys_) {
        const Side& side = key.sides[member];
        if (key.heavy) {
          light_rows -= side.count;
          continue;
        }
        sampled += side.count;
        double chance = 1;
        for (const Side& other : key.sides) chance *= &other == &side ? 1 : other.presence;
        joined += side.count * chance;
      }
      result_.members[member].light_rows = std::max(light_rows, 0.0);
      if (CountsOf(member).threshold < threshold_ || sampled <= 0 || joined / sampled <= best_coverage) continue;
      best_coverage = joined / sampled;
      correction = std::pow(std::clamp(light_rows / (sampled * plain), 0.5, 2.0), best_coverage);
    }
    return plain * correction;
  }

  void Emit(Key& key, double weight) {
    key.place = result_.size();
    result_.weights.push_back(static_cast<float>(weight));
    double rows = 1;
    for (size_t member = 0; member < tables_.size(); ++member) {
      const Side& side = key.sides[member];
      Alignment::Member& out = result_.members[member];
      out.counts.push_back(static_cast<float>(side.count));
      out.presence.push_back(static_cast<float>(side.presence));
      out.seen.push_back(static_cast<float>(side.seen));
      rows *= side.count / side.presence;
    }
    result_.bands.push_back(BandOf(rows, kBandRatio));
  }

  void PlaceRows(size_t member) {
    const Synopsis& synopsis = tables_[member].index->synopsis();
    Alignment::Member& out = result_.members[member];
    out.place_of_row.assign(synopsis.weights.size(), result_.null_place());
    auto key = keys_.begin();
    for (const auto& [hash, row] : tables_[member].key->RowsByHash()) {
      while (key != keys_.end() && key->listed->hash < hash) ++key;
      if (key != keys_.end() && key->listed->hash == hash) {
        out.place_of_row[row] = key->place.value_or(result_.unmatched_place());
      } else {
        out.place_of_row[row] = hash <= threshold_ ? result_.unmatched_place() : result_.unsampled_place();
      }
    }
    out.uniform.resize(result_.size());
    for (const uint32_t place : std::span(out.place_of_row).subspan(synopsis.outliers)) {
      if (place < result_.size()) {
        ++out.uniform[place];
      } else {
        ++out.uniform_elsewhere.at(place - result_.size());
      }
    }
  }

  void BuildKeyColumns() {
    const std::vector<const IndexedColumn*>& members = tables_[0].key->columns();
    std::vector values(members.size(), std::vector<std::optional<Cell>>(result_.size()));
    for (const Key& key : keys_) {
      if (!key.place) continue;
      if (members.size() == 1) {
        values[0][*key.place] = key.listed->value;
        continue;
      }
      ByteReader tuple(std::get<std::string>(key.listed->value));
      for (size_t i = 0; i < members.size(); ++i) values[i][*key.place] = ReadMember(tuple, members[i]->type);
    }
    result_.columns.resize(members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      SampleColumn coded = SampleColumn::Of(std::move(values[i]));
      Alignment::KeyColumn& column = result_.columns[i];
      column.type = members[i]->type;
      column.cells = std::move(coded.dictionary);
      for (const Cell& cell : column.cells) column.dictionary.push_back(&cell);
      column.codes.assign(coded.codes.begin(), coded.codes.end());
    }
  }

  const std::vector<AlignedTable>& tables_;
  uint64_t threshold_ = 0;
  // By hash.
  std::vector<Key> keys_;
  Alignment result_;
};

}  // namespace

size_t Alignment::ApproximateBytes() const {
  size_t bytes = sizeof(Alignment) + size() * (8 + columns.size() * 2 * sizeof(Cell));
  for (const Member& member : members) bytes += sizeof(float) * (4 * size() + member.place_of_row.size());
  return bytes;
}

std::shared_ptr<const Alignment> Align(const std::vector<AlignedTable>& tables, AlignmentCache* cache) {
  std::string name;
  for (const AlignedTable& table : tables) {
    AppendVarint(name, table.index->id());
    AppendVarint(name, &table.key->stats() - table.index->synopsis().columns.data());
  }
  if (auto found = cache != nullptr ? cache->Find(name) : nullptr) return found;
  auto alignment = std::make_shared<const Alignment>(Aligner(tables).Run());
  if (cache != nullptr) cache->Put(name, alignment, alignment->ApproximateBytes());
  return alignment;
}

}  // namespace statstore::estimator

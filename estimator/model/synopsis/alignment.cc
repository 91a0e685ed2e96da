#include "estimator/model/synopsis/alignment.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimator/model/synopsis/constants.h"
#include "estimator/model/synopsis/shrink.h"
#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

constexpr double kUnknownCount = -1;

size_t BandOf(double rows, double ratio) {
  return std::min<size_t>(
      static_cast<size_t>(std::log(std::max(rows, 1.0)) / std::log(ratio) + 1e-9),
      Alignment::kBands - 1);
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
    std::vector<std::tuple<bool, size_t, Key*>> order;
    for (Key& key : keys_) {
      if (key.IsLive()) order.emplace_back(!key.heavy, key.Band(), &key);
    }
    std::ranges::sort(order);
    for (const auto& [light, band, key] : order) Emit(*key, band, light ? light_weight : 1);
    BuildKeyColumns();
    CutRegions();
    for (size_t member = 0; member < tables_.size(); ++member) PlaceRows(member);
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

    bool IsLive() const {
      return std::ranges::all_of(sides, [](const Side& side) { return side.count > 0; });
    }
    size_t Band() const {
      double rows = 1;
      for (const Side& side : sides) rows *= side.count / side.presence;
      return BandOf(rows, kBandRatio);
    }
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
        keys_.push_back(
            {counted, threshold_ == KeyCounts::kEveryHash, std::vector<Side>(tables_.size())});
      }
      keys_.back().sides[member].known = static_cast<double>(counted->count);
      keys_.back().heavy |= counted->count > CountsOf(member).cutoff;
    }
    std::erase_if(keys_,
                  [&](const Key& key) { return !key.heavy && key.listed->hash > threshold_; });
    for (size_t member = 0; member < tables_.size(); ++member) {
      const auto& rows = tables_[member].key->RowsByHash();
      auto row = rows.begin();
      for (Key& key : keys_) {
        Side& side = key.sides[member];
        for (; row != rows.end() && row->hash <= key.listed->hash; ++row) {
          side.seen += row->hash == key.listed->hash ? 1 : 0;
        }
        if (side.known < 0 &&
            (key.listed->hash <= CountsOf(member).threshold || !IsInRange(key, member))) {
          side.known = 0;
        }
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
    return rows == 0 ? 0 : std::min(1 + BandOf(rows, kImputationBandRatio), Alignment::kBands - 1);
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
      if (key.listed->hash > counts.threshold || known > static_cast<double>(counts.cutoff) ||
          !IsInRange(key, member)) {
        continue;
      }
      Band& band = bands[ImputationBand(key, member)];
      band = {band.keys + 1, band.present + (known > 0 ? 1 : 0), band.rows + known};
    }
    // Without evidence, keys are taken to match.
    double presence = 1;
    double count = std::min(index.rows() / index.distinct(),
                            std::max(1.0, static_cast<double>(counts.cutoff)));
    double strength = 1 / kImputationPriorKeys;
    for (Band& band : std::span(bands).subspan(1)) {
      presence = (band.present + strength * presence) / (band.keys + strength);
      count = (band.rows + kImputationPriorKeys * count) / (band.present + kImputationPriorKeys);
      if (band.keys > 0) strength = kImputationPriorKeys;
      band = {1, presence, count};
    }
    const Synopsis& synopsis = tables_[member].index->synopsis();
    const double unsampled =
        1 - static_cast<double>(synopsis.weights.size()) / static_cast<double>(synopsis.rows);
    for (Key& key : keys_) {
      Side& side = key.sides[member];
      const Band& band = bands[std::max<size_t>(1, ImputationBand(key, member))];
      if (side.known >= 0) {
        side.count = std::max(side.known, side.seen);
        side.presence = side.count > 0 ? 1 : 0;
      } else if (side.seen > 0) {
        side.count =
            index.unique()
                ? side.seen
                : std::min(side.seen + band.rows * unsampled,
                           std::max(side.seen, static_cast<double>(counts.MostUnlisted())));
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
      if (CountsOf(member).threshold < threshold_ || sampled <= 0 ||
          joined / sampled <= best_coverage) {
        continue;
      }
      best_coverage = joined / sampled;
      correction = std::pow(std::clamp(light_rows / (sampled * plain), 1 / kMostLightCorrection,
                                       kMostLightCorrection),
                            best_coverage);
    }
    return plain * correction;
  }

  void Emit(Key& key, size_t band, double weight) {
    key.place = result_.size();
    result_.weights.push_back(static_cast<float>(weight));
    result_.heavy += key.heavy ? 1 : 0;
    if (result_.band_runs.empty() || result_.band_runs.back().band != band) {
      result_.band_runs.push_back({band, *key.place, 0});
    }
    result_.band_runs.back().end = result_.size();
    for (size_t member = 0; member < tables_.size(); ++member) {
      const Side& side = key.sides[member];
      Alignment::Member& out = result_.members[member];
      out.counts.push_back(static_cast<float>(side.count));
      out.presence.push_back(static_cast<float>(side.presence));
      out.seen.push_back(static_cast<float>(side.seen));
    }
  }

  // A column's ranges hold equally many of its values among the keys.
  void CutRegions() {
    const size_t columns = std::min(result_.columns.size(), kRangesByColumns.size());
    const size_t ranges = result_.ranges_per_column = kRangesByColumns.at(columns - 1);
    result_.region_of_place.resize(result_.size());
    for (const Alignment::KeyColumn& column : std::span(result_.columns).first(columns)) {
      const size_t values = column.dictionary.size();
      auto& starts = range_starts_.emplace_back();
      for (size_t code = 1; code < values; ++code) {
        starts.resize(code * ranges / values, column.dictionary[code]);
      }
      for (size_t key = 0; key < result_.size(); ++key) {
        result_.region_of_place[key] += column.codes[key] * ranges / values * result_.regions;
      }
      result_.regions *= ranges;
    }
    for (size_t place = 0; place < 2 * result_.regions; ++place) {
      result_.region_of_place.push_back(place % result_.regions);
    }
    result_.region_of_place.push_back(result_.regions);
  }

  std::vector<uint16_t> RegionsOfRows(size_t member) const {
    std::vector<uint16_t> regions(tables_[member].index->synopsis().weights.size());
    size_t stride = 1;
    for (size_t i = 0; i < range_starts_.size(); ++i, stride *= result_.ranges_per_column) {
      const IndexedColumn& column = *tables_[member].key->columns()[i];
      std::vector<uint16_t> by_code(column.dictionary.size() + 1);
      for (size_t code = 0, range = 0; code < column.dictionary.size(); ++code) {
        while (range < range_starts_[i].size() &&
               *range_starts_[i][range] <= *column.dictionary[code]) {
          ++range;
        }
        by_code[code] = range * stride;
      }
      for (size_t row = 0; row < regions.size(); ++row) regions[row] += by_code[column.codes[row]];
    }
    return regions;
  }

  void PlaceRows(size_t member) {
    const Synopsis& synopsis = tables_[member].index->synopsis();
    Alignment::Member& out = result_.members[member];
    const std::vector<uint16_t> regions = RegionsOfRows(member);
    out.place_of_row.assign(synopsis.weights.size(), result_.places() - 1);
    auto key = keys_.begin();
    for (const auto& [hash, row] : tables_[member].key->RowsByHash()) {
      while (key != keys_.end() && key->listed->hash < hash) ++key;
      const size_t unmatched = result_.UnmatchedPlace(regions[row]);
      if (key != keys_.end() && key->listed->hash == hash) {
        out.place_of_row[row] = key->place.value_or(unmatched);
      } else {
        out.place_of_row[row] =
            hash <= threshold_ ? unmatched : result_.UnsampledPlace(regions[row]);
      }
    }
    out.uniform.resize(result_.places());
    out.uniform_by_region.resize(result_.regions + 1);
    for (const uint32_t place : std::span(out.place_of_row).subspan(synopsis.outliers)) {
      ++out.uniform_by_region[result_.region_of_place[place]];
      if (++out.uniform[place] == 2 && place < result_.size()) out.keys_seen_twice.push_back(place);
    }
    std::ranges::sort(out.keys_seen_twice);
    MeasureMatches(
        out, static_cast<double>(synopsis.rows) / static_cast<double>(synopsis.weights.size()));
  }

  // Compares each region's light rows by the sample of keys, which holds only those that may join,
  // with all its light rows by the row sample.
  void MeasureMatches(Alignment::Member& member, double rows_per_sampled) const {
    std::vector<double> matched(result_.regions);
    std::vector<double> all(result_.regions);
    for (size_t place = result_.heavy; place + 1 < result_.places(); ++place) {
      const size_t region = result_.region_of_place[place];
      all[region] += member.uniform[place] * rows_per_sampled;
      if (place < result_.size()) matched[region] += member.counts[place] * result_.weights[place];
    }
    const double total = std::reduce(matched.begin(), matched.end());
    if (total <= 0 || member.light_rows <= 0) return;
    member.mean_light_count =
        total / result_.weights.back() / static_cast<double>(result_.size() - result_.heavy);
    const double share = std::min(1.0, total / member.light_rows);
    const double noise = kMatchPriorDraws *
                         (rows_per_sampled + member.mean_light_count * result_.weights.back()) /
                         std::max(1e-3, share * (1 - share));
    for (size_t region = 0; region < result_.regions; ++region) {
      member.matched_by_region.push_back(static_cast<float>(
          std::min(1.0, (matched[region] + noise * share) / (all[region] + noise))));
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
      for (size_t i = 0; i < members.size(); ++i) {
        values[i][*key.place] = ReadMember(tuple, members[i]->type);
      }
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
  // By column: the first value of each range but the first.
  std::vector<std::vector<const Cell*>> range_starts_;
  Alignment result_;
};

}  // namespace

size_t Alignment::ApproximateBytes() const {
  size_t bytes = sizeof(Alignment) + size() * (8 + columns.size() * 2 * sizeof(Cell));
  for (const Member& member : members) {
    bytes += sizeof(float) * (4 * size() + member.place_of_row.size());
  }
  return bytes;
}

std::shared_ptr<const Alignment> Align(const std::vector<AlignedTable>& tables,
                                       AlignmentCache* cache) {
  std::string name;
  for (const AlignedTable& table : tables) AppendVarint(name, table.key->id());
  if (auto found = cache != nullptr ? cache->Find(name) : nullptr) return found;
  auto alignment = std::make_shared<const Alignment>(Aligner(tables).Run());
  if (cache != nullptr) cache->Put(name, alignment, alignment->ApproximateBytes());
  return alignment;
}

}  // namespace statstore::estimator

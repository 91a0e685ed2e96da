#include "analyze/collect/row_sampler.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

namespace statstore::analyze {
namespace {

// The largest rows are a tenth of the sample, and those chosen by key up to a quarter.
constexpr size_t kRowsPerLargest = 10;
constexpr size_t kRowsPerKeyed = 4;
// One column gets at most half of that quarter.
constexpr size_t kRowsPerKeyedOfColumn = 8;
constexpr size_t kMostKeyColumns = 8;
// With more rows for a key, two uniform samples have enough keys in common.
constexpr size_t kMostRowsPerKey = 32;
// So they have with a larger part of the table.
constexpr int64_t kLeastRowsPerSampled = 4;
// A column is given up during the scan only when it is this far from being a key.
constexpr size_t kMarginOfGivingUp = 4;

bool IsProse(std::string_view text) {
  return text.size() > kLongestWholeValue || text.find(' ') != std::string_view::npos;
}

}  // namespace

RowSampler::RowSampler(std::vector<KeptColumn> columns, size_t most_rows)
    : columns_(std::move(columns)), reservoirs_{{Choice::kAtRandom, 0, most_rows}} {
  std::vector<size_t> keys;
  std::vector<size_t> amounts;
  for (const auto& [index, type] : columns_) {
    if (type.kind == ValueKind::kInteger || type.kind == ValueKind::kString) keys.push_back(index);
    const bool is_amount = type.kind == ValueKind::kInteger || type.kind == ValueKind::kFloating ||
                           type.kind == ValueKind::kDecimal;
    if (is_amount && !type.has_bytes()) amounts.push_back(index);
  }
  for (const size_t index : keys) {
    // Most of the columns will turn out to be no keys.
    reservoirs_.push_back(
        {Choice::kByKeyRank, index, most_rows / std::max(kRowsPerKeyedOfColumn, keys.size()) + 1});
  }
  for (const size_t index : amounts) {
    // Some rows are the largest in several columns.
    reservoirs_.push_back(
        {Choice::kLargest, index, 2 * most_rows / kRowsPerLargest / amounts.size() + 1});
  }
}

void RowSampler::Reservoir::Cut() {
  if (rows.size() <= capacity) return;
  std::vector<Rank> ranks(rows.size());
  std::ranges::transform(rows, ranks.begin(), &Row::rank);
  std::ranges::nth_element(ranks, ranks.begin() + static_cast<std::ptrdiff_t>(capacity));
  worst = std::min(worst, ranks[capacity]);
  std::erase_if(rows, [&](const Row& row) { return row.rank >= worst; });
  size_t end = 0;
  for (Row& row : rows) {
    std::memmove(&cells[end], &cells[row.begin], row.size);
    row.begin = std::exchange(end, end + row.size);
  }
  cells.resize(end);
}

size_t RowSampler::Reservoir::RowsPerKey() const {
  boost::unordered_flat_set<uint64_t> keys;
  for (const Row& row : rows) keys.insert(row.rank.first);
  return rows.size() / std::max<size_t>(keys.size(), 1);
}

RowSampler::RankedRows RowSampler::Reservoir::Choose(const Batch& batch, uint64_t seed) const {
  RankedRows chosen;
  Rank limit = worst;
  bool is_in_order = true;
  const auto keep_best = [&] {
    std::ranges::nth_element(chosen, chosen.begin() + static_cast<std::ptrdiff_t>(capacity));
    limit = chosen[capacity].first;
    chosen.resize(capacity);
    is_in_order = false;
  };
  const auto choose = [&](const auto& first_of) {
    for (size_t row = 0; row < batch.rows; ++row) {
      const std::optional<uint64_t> first = first_of(row);
      if (!first || *first > limit.first) continue;
      if (const Rank rank{*first, Scramble(seed + row)}; rank < limit) {
        chosen.emplace_back(rank, row);
        if (chosen.size() > 3 * capacity) keep_best();
      }
    }
  };
  RowCursor cursor(batch.columns[column]);
  if (choice == Choice::kAtRandom) {
    choose([](size_t /*row*/) { return 0; });
  } else if (choice == Choice::kByKeyRank) {
    choose(
        [&](size_t row) { return cursor.Seek(row) ? std::optional(cursor.Rank()) : std::nullopt; });
  } else {
    choose([&](size_t row) {
      return cursor.Seek(row) ? std::optional(static_cast<uint64_t>(cursor.number() ^ INT64_MAX))
                              : std::nullopt;
    });
  }
  if (chosen.size() > capacity) keep_best();
  if (!is_in_order) std::ranges::sort(chosen, {}, [](const auto& one) { return one.second; });
  return chosen;
}

bool RowSampler::Offer(const Batch& batch, uint64_t seed, Reservoir& reservoir) const {
  const RankedRows chosen = reservoir.Choose(batch, seed);
  const bool is_keyed = reservoir.choice == Choice::kByKeyRank;
  if (is_keyed && reservoir.rows.empty()) {
    RowCursor cursor(batch.columns[reservoir.column]);
    boost::unordered_flat_set<uint64_t> keys;
    size_t prose = 0;
    for (const auto& [rank, row] : chosen) {
      keys.insert(rank.first);
      prose += cursor.Seek(row) && IsProse(cursor.text()) ? 1 : 0;
    }
    if (2 * prose > chosen.size() ||
        chosen.size() > keys.size() * kMostRowsPerKey * kMarginOfGivingUp) {
      return false;
    }
  }
  std::vector<RowCursor> cursors;
  cursors.reserve(columns_.size());
  for (const KeptColumn& column : columns_) cursors.emplace_back(batch.columns[column.index]);
  for (const auto& [rank, row] : chosen) {
    const size_t begin = reservoir.cells.size();
    for (RowCursor& cursor : cursors) cursor.Keep(row, reservoir.cells);
    reservoir.rows.push_back({rank, begin, reservoir.cells.size() - begin});
  }
  if (reservoir.rows.size() <= reservoir.capacity * 3 / 2) return true;
  reservoir.Cut();
  return !is_keyed || reservoir.RowsPerKey() <= kMostRowsPerKey * kMarginOfGivingUp;
}

void RowSampler::Add(const Batch& batch, uint64_t file_seed, bool find_largest) {
  const uint64_t seed = Scramble(file_seed + Scramble(batch.position));
  size_t key_columns = 0;
  for (auto reservoir = reservoirs_.begin(); reservoir != reservoirs_.end();) {
    const bool is_keyed = reservoir->choice == Choice::kByKeyRank;
    // The later columns of a very wide table would take too much memory.
    const bool is_wanted = is_keyed ? key_columns < 2 * kMostKeyColumns
                                    : find_largest || reservoir->choice == Choice::kAtRandom;
    if (is_wanted && Offer(batch, seed, *reservoir)) {
      key_columns += is_keyed ? 1 : 0;
      ++reservoir;
    } else {
      reservoir = reservoirs_.erase(reservoir);
    }
  }
}

void RowSampler::Merge(RowSampler&& other) {
  RowSampler taken = std::move(other);
  const auto twin_of = [&](const Reservoir& own) {
    return std::ranges::find_if(taken.reservoirs_, [&](const Reservoir& theirs) {
      return theirs.choice == own.choice && theirs.column == own.column;
    });
  };
  std::erase_if(reservoirs_, [&](auto& own) { return twin_of(own) == taken.reservoirs_.end(); });
  for (Reservoir& reservoir : reservoirs_) {
    Reservoir& twin = *twin_of(reservoir);
    twin.Cut();
    for (const Row& row : twin.rows) {
      reservoir.rows.push_back({row.rank, reservoir.cells.size() + row.begin, row.size});
    }
    reservoir.cells += twin.cells;
    reservoir.Cut();
  }
}

void RowSampler::Finish(size_t rows, bool with_largest, Synopsis& synopsis) && {
  std::vector<const Reservoir*> largest;
  std::vector<const Reservoir*> keyed;
  for (Reservoir& reservoir : reservoirs_) {
    reservoir.Cut();
    std::ranges::sort(reservoir.rows, {}, &Row::rank);
    if (reservoir.choice == Choice::kLargest && with_largest &&
        std::cmp_less(rows, synopsis.rows)) {
      largest.push_back(&reservoir);
    }
    if (reservoir.choice == Choice::kByKeyRank && reservoir.RowsPerKey() <= kMostRowsPerKey &&
        keyed.size() < kMostKeyColumns &&
        std::cmp_less(rows, synopsis.rows / kLeastRowsPerSampled)) {
      keyed.push_back(&reservoir);
    }
  }

  // The kinds take turns, so that the first outliers are a smaller sample of the same make.
  std::vector<std::pair<double, std::string_view>> outliers;
  boost::unordered_flat_set<uint64_t> taken;
  for (const auto& [sources, most] :
       {std::pair(largest, rows / kRowsPerLargest), std::pair(keyed, rows / kRowsPerKeyed)}) {
    const size_t first = outliers.size();
    for (size_t place = 0; place < most && outliers.size() < first + most; ++place) {
      for (const Reservoir* source : sources) {
        if (place < source->rows.size() && outliers.size() < first + most &&
            taken.insert(source->rows[place].rank.second).second) {
          outliers.emplace_back(outliers.size() - first, source->CellsOf(source->rows[place]));
        }
      }
    }
    const auto own = std::span(outliers).subspan(first);
    for (auto& [turn, cells] : own) turn /= static_cast<double>(own.size());
  }
  std::ranges::stable_sort(outliers, {}, [](const auto& one) { return one.first; });

  std::vector<ByteReader> sample;
  sample.reserve(rows);
  for (const auto& [turn, cells] : outliers) sample.emplace_back(cells);
  for (const Row& row : reservoirs_[0].rows) {
    if (sample.size() < rows && !taken.contains(row.rank.second)) {
      sample.emplace_back(reservoirs_[0].CellsOf(row));
    }
  }
  synopsis.outliers = outliers.size();
  synopsis.weights.assign(synopsis.outliers, 1);
  synopsis.weights.resize(
      sample.size(), static_cast<float>(static_cast<double>(synopsis.rows - synopsis.outliers) /
                                        static_cast<double>(sample.size() - synopsis.outliers)));
  // Each column takes a pass over the rows, which is much quicker if they lie in that order.
  std::string ordered;
  for (ByteReader row : sample) ordered += row.Take(row.remaining());
  for (ByteReader all(ordered); ByteReader & row : sample)
    row = ByteReader(all.Take(row.remaining()));
  for (const KeptColumn& column : columns_) {
    std::vector<std::optional<Cell>> values(sample.size());
    for (size_t i = 0; i < sample.size(); ++i) values[i] = ReadKept(sample[i], column.type);
    synopsis.columns[column.index].sample = SampleColumn::Of(std::move(values));
  }
}

}  // namespace statstore::analyze

#include "analyze/collect/row_sampler.h"

#include <algorithm>
#include <unordered_set>

#include "analyze/collect/row_access.h"

namespace statstore::analyze {
namespace {

constexpr size_t kRowsPerOutlier = 10;

}  // namespace

RowSampler::RowSampler(std::vector<Column> columns, size_t most_rows)
    : columns_(std::move(columns)), reservoirs_{{.capacity = most_rows}} {
  for (const Column& column : columns_) {
    const ValueKind kind = column.type.kind;
    const bool is_amount =
        kind == ValueKind::kInteger || kind == ValueKind::kFloating || kind == ValueKind::kDecimal;
    if (is_amount && !column.type.has_bytes()) reservoirs_.push_back({.column = column.index});
  }
  for (size_t i = 1; i < reservoirs_.size(); ++i) {
    // Some rows are outliers in several columns.
    reservoirs_[i].capacity = 2 * most_rows / kRowsPerOutlier / (reservoirs_.size() - 1) + 1;
  }
}

void RowSampler::Reservoir::Cut() {
  if (rows.size() <= capacity) return;
  const auto end = rows.begin() + static_cast<std::ptrdiff_t>(capacity);
  std::ranges::nth_element(rows, end, {}, &Row::rank);
  worst = std::min(worst, end->rank);
  rows.erase(end, rows.end());
}

void RowSampler::Offer(const Batch& batch, uint64_t seed, Reservoir& reservoir) const {
  std::vector<std::pair<Rank, size_t>> chosen;
  if (reservoir.column) {
    RowCursor cursor(batch.columns[*reservoir.column]);
    for (size_t row = 0; row < batch.rows; ++row) {
      if (!cursor.Seek(row) || ~cursor.number() > reservoir.worst.first) continue;
      const Rank rank{~cursor.number(), Scramble(seed + row)};
      if (rank < reservoir.worst) chosen.emplace_back(rank, row);
    }
  } else {
    for (size_t row = 0; row < batch.rows; ++row) {
      const uint64_t random = Scramble(seed + row);
      if (random < reservoir.worst.second) chosen.push_back({{0, random}, row});
    }
  }
  if (chosen.size() > reservoir.capacity) {
    std::ranges::nth_element(chosen,
                             chosen.begin() + static_cast<std::ptrdiff_t>(reservoir.capacity));
    chosen.resize(reservoir.capacity);
    std::ranges::sort(chosen, {}, [](const auto& one) { return one.second; });
  }
  const size_t first = reservoir.rows.size();
  for (const auto& [rank, row] : chosen) reservoir.rows.push_back({rank, {}});
  for (const Column& column : columns_) {
    RowCursor cursor(batch.columns[column.index]);
    for (size_t i = 0; i < chosen.size(); ++i) {
      std::string& cells = reservoir.rows[first + i].cells;
      const bool present = cursor.Seek(chosen[i].second);
      cells += present ? '\1' : '\0';
      if (present) cursor.AppendTo(cells);
    }
  }
  if (reservoir.rows.size() > reservoir.capacity * 3 / 2) reservoir.Cut();
}

void RowSampler::Add(const Batch& batch, uint64_t file_seed, bool find_outliers) {
  const uint64_t seed = Scramble(file_seed + Scramble(batch.position));
  if (!find_outliers) reservoirs_.resize(1);
  for (Reservoir& reservoir : reservoirs_) Offer(batch, seed, reservoir);
}

void RowSampler::Merge(RowSampler&& other) {
  RowSampler taken = std::move(other);
  reservoirs_.resize(std::min(reservoirs_.size(), taken.reservoirs_.size()));
  for (size_t i = 0; i < reservoirs_.size(); ++i) {
    std::ranges::move(taken.reservoirs_[i].rows, std::back_inserter(reservoirs_[i].rows));
    reservoirs_[i].Cut();
  }
}

void RowSampler::Finish(size_t rows, bool with_outliers, Synopsis& synopsis) && {
  for (Reservoir& reservoir : reservoirs_) std::ranges::sort(reservoir.rows, {}, &Row::rank);
  std::vector<const Row*> sample;
  std::unordered_set<uint64_t> taken;
  const size_t outliers =
      with_outliers && std::cmp_less(rows, synopsis.rows) ? rows / kRowsPerOutlier : 0;
  for (size_t place = 0; place < outliers && sample.size() < outliers; ++place) {
    for (const Reservoir& reservoir : std::span(reservoirs_).subspan(1)) {
      if (place >= std::min(reservoir.rows.size(), reservoir.capacity)) continue;
      const Row& row = reservoir.rows[place];
      if (sample.size() < outliers && taken.insert(row.rank.second).second) sample.push_back(&row);
    }
  }
  synopsis.outliers = sample.size();
  for (const Row& row : reservoirs_[0].rows) {
    if (sample.size() < rows && !taken.contains(row.rank.second)) sample.push_back(&row);
  }
  synopsis.weights.assign(synopsis.outliers, 1);
  synopsis.weights.resize(
      sample.size(), static_cast<float>(static_cast<double>(synopsis.rows - synopsis.outliers) /
                                        static_cast<double>(sample.size() - synopsis.outliers)));

  std::vector<ByteReader> readers;
  readers.reserve(sample.size());
  for (const Row* row : sample) readers.emplace_back(row->cells);
  for (const Column& column : columns_) {
    std::vector<std::optional<Cell>> values(sample.size());
    for (size_t i = 0; i < sample.size(); ++i) {
      if (readers[i].Byte() != 0) values[i] = ReadMember(readers[i], column.type);
    }
    synopsis.columns[column.index].sample = SampleColumn::Of(std::move(values));
  }
}

}  // namespace statstore::analyze

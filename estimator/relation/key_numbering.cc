#include "estimator/relation/key_numbering.h"

#include <algorithm>
#include <numeric>

#include "stats/cell_hash.h"

namespace statstore::estimator {
namespace {

// A key remembers its links to about this many others.
constexpr size_t kMostLinks = 16;
constexpr size_t kMostPairs = 16'384;

// For two ascending lists.
template <typename List, typename Read>
std::vector<uint32_t> Link(const List& own, const List& other, const Read& read) {
  std::vector<uint32_t> link(own.size() + 1, other.size());
  for (size_t i = 0, j = 0; i < own.size() && j < other.size();) {
    const auto order = read(own[i]) <=> read(other[j]);
    if (order == 0) link[i] = j;
    i += order <= 0 ? 1 : 0;
    j += order >= 0 ? 1 : 0;
  }
  return link;
}

std::vector<uint32_t> EveryRow(size_t count) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

KeyNumbering::KeyNumbering(const KeyIndex& key, std::span<const float> weights)
    : key_(key), links_(kMostLinks), pairs_(kMostLinks / 4) {
  if (key.columns().size() > 1) {
    NumberByHash();
  } else {
    const IndexedColumn& column = *key.columns()[0];
    of_row_ = column.codes;
    counted_.resize(column.before.size());
    for (size_t code = 0; code < column.dictionary.size(); ++code) {
      counted_[code] =
          static_cast<float>(column.before[code + 1].listed - column.before[code].listed);
    }
  }
  sampled_.resize(counted_.size());
  for (size_t row = 0; row < weights.size(); ++row) sampled_[of_row_[row]] += weights[row];
  sampled_.back() = 0;
  if (std::ssize(weights) == std::llround(key.rows()) + key.stats().nulls) {
    counted_ = std::exchange(sampled_, {});
  } else {
    const double counted = key.columns().size() == 1
                               ? key.columns()[0]->before.back().listed
                               : std::reduce(counted_.begin(), counted_.end(), 0.0);
    uncounted_rows_ = std::max(0.0, key.rows() - counted);
  }
}

void KeyNumbering::NumberByHash() {
  const auto& rows = key_.RowsByHash();
  for (const KeyIndex::HashedRow& row : rows) hashes_.push_back(row.hash);
  for (const KeyCount& counted : key_.counts().keys) hashes_.push_back(counted.hash);
  std::ranges::inplace_merge(hashes_, hashes_.begin() + std::ssize(rows));
  hashes_.erase(std::ranges::unique(hashes_).begin(), hashes_.end());
  hashed_rows_.assign(key_.RowHashes().size(), hashes_.size());
  for (size_t number = 0; const auto& [hash, row] : rows) {
    while (hashes_[number] < hash) ++number;
    hashed_rows_[row] = number;
  }
  of_row_ = hashed_rows_;
  counted_.resize(hashes_.size() + 1);
  for (const KeyCount& counted : key_.counts().keys) {
    counted_[std::ranges::lower_bound(hashes_, counted.hash) - hashes_.begin()] =
        static_cast<float>(counted.count);
  }
}

KeyNumbering::Groups KeyNumbering::Group(std::span<const uint32_t> rows) const {
  Groups groups{.starts = std::vector<uint32_t>(none() + 3)};
  const uint32_t null = none();
  const uint32_t* const numbers = of_row_.data();
  uint32_t* const starts = groups.starts.data();
  for (const uint32_t row : rows) starts[numbers[row] + 2] += numbers[row] != null ? 1 : 0;
  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  groups.rows.resize(groups.starts.back());
  for (const uint32_t row : rows) {
    if (numbers[row] != null) groups.rows[starts[numbers[row] + 1]++] = row;
  }
  return groups;
}

std::shared_ptr<const std::vector<uint32_t>> KeyNumbering::LinkTo(const KeyNumbering& other) const {
  if (auto found = links_.Find(other.key_.id())) return found;
  auto link = std::make_shared<const std::vector<uint32_t>>(
      key_.columns().size() > 1
          ? Link(hashes_, other.hashes_, std::identity())
          : Link(key_.columns()[0]->dictionary, other.key_.columns()[0]->dictionary,
                 [](const Cell* cell) -> const Cell& { return *cell; }));
  links_.Put(other.key_.id(), link, 1);
  return link;
}

bool KeyNumbering::IsKeptByRank(uint32_t number, size_t outliers) const {
  if (key_.columns().size() > 1) return false;
  const uint64_t rank = std::visit([](const auto& value) { return KeyRank(value); },
                                   *key_.columns()[0]->dictionary[number]);
  return static_cast<double>(rank) * 0x1p-64 * key_.rows() < static_cast<double>(outliers);
}

std::shared_ptr<const std::vector<KeyNumbering::Pair>> KeyNumbering::PairWith(
    const KeyNumbering& other, size_t outliers, size_t other_outliers) const {
  if (auto found = pairs_.Find(other.key_.id())) return found;
  const Groups own = Group(EveryRow(of_row_.size()));
  const Groups theirs = other.Group(EveryRow(other.of_row_.size()));
  const auto link = LinkTo(other);
  std::vector<std::array<std::span<const uint32_t>, 2>> sides;
  std::vector<bool> by_rank;
  size_t total = 0;
  for (uint32_t number = 0; number < none(); ++number) {
    std::array rows{own.Of(number), theirs.Of((*link)[number])};
    if (rows[0].empty() || rows[1].empty()) continue;
    // Other outliers were chosen for their values.
    const bool is_ranked =
        IsKeptByRank(number, outliers) || other.IsKeptByRank((*link)[number], other_outliers);
    if (!is_ranked) {
      rows = {std::span(std::ranges::lower_bound(rows[0], outliers), rows[0].end()),
              std::span(std::ranges::lower_bound(rows[1], other_outliers), rows[1].end())};
    }
    total += rows[0].size() * rows[1].size();
    sides.push_back(rows);
    by_rank.push_back(is_ranked);
  }
  const size_t stride = total / kMostPairs + 1;
  const auto pairs = std::make_shared<std::vector<Pair>>();
  const auto rows_per_kept =
      static_cast<uint64_t>(key_.rows()) / std::max<size_t>(own.rows.size(), 1) + 1;
  for (size_t next = 0, side = 0; side < sides.size(); ++side) {
    const auto& [left, right] = sides[side];
    const size_t count = left.size() * right.size();
    for (; next < count; next += 1 + Scramble(pairs->size() + next) % (2 * stride - 1)) {
      const Pair pair{left[next / right.size()], right[next % right.size()]};
      // A sampled row is sure to meet itself, where two others are seldom both sampled.
      const bool is_too_likely = this == &other && pair.own == pair.other && !by_rank[side];
      if (!is_too_likely || Scramble(pair.own) % rows_per_kept == 0) pairs->push_back(pair);
    }
    next -= count;
  }
  pairs_.Put(other.key_.id(), pairs, 1);
  return pairs;
}

}  // namespace statstore::estimator

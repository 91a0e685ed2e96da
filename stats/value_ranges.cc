#include "stats/value_ranges.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "stats/cell.h"

namespace statstore {
namespace {

// The denser of two lists at each place.
template <typename Piece>
std::vector<Piece> DenserOf(std::span<const Piece> first, std::span<const Piece> second) {
  std::vector<Piece> merged;
  merged.reserve(first.size() + second.size() + 1);
  for (int64_t at = INT64_MIN; !first.empty() || !second.empty();) {
    const auto start = [](std::span<const Piece> list) {
      return list.empty() ? INT64_MAX : list[0].begin;
    };
    Piece next{std::max(at, std::min(start(first), start(second))), INT64_MAX, 0};
    for (const std::span<const Piece> list : {first, second}) {
      const bool covers = start(list) <= next.begin;
      next.end = std::min(next.end, covers ? list[0].end : start(list));
      if (covers) next.density = std::max(next.density, list[0].density);
    }
    if (!merged.empty() && merged.back().end == next.begin &&
        merged.back().density == next.density) {
      merged.back().end = next.end;
    } else {
      merged.push_back(next);
    }
    at = next.end;
    for (std::span<const Piece>* list : {&first, &second}) {
      if (!list->empty() && list->front().end <= at) *list = list->subspan(1);
    }
  }
  return merged;
}

}  // namespace

ValueRanges::ValueRanges(const Bound& low, const Bound& high, ValueKind kind, int64_t distinct)
    : of_doubles_(!std::holds_alternative<int64_t>(low)) {
  const auto place = [&](const Bound& bound) {
    return of_doubles_ ? EncodeDouble(BoundToDouble(bound)) : std::get<int64_t>(bound);
  };
  Piece piece{place(low), place(high), static_cast<double>(distinct)};
  if (piece.end < piece.begin || !std::isfinite(Width(piece))) return;
  if (IsDiscrete(kind) && piece.end < INT64_MAX) ++piece.end;
  Append(piece);
}

void ValueRanges::Append(const Piece& range) {
  const auto density =
      static_cast<double>(range.begin == range.end ? 0 : range.density / Width(range));
  if (std::isnormal(density)) {
    pieces_.push_back({range.begin, range.end, density});
  } else {
    points_.push_back(range);
  }
}

long double ValueRanges::Width(const Piece& piece) const {
  if (of_doubles_) {
    return static_cast<long double>(DecodeDouble(piece.end)) - DecodeDouble(piece.begin);
  }
  return static_cast<long double>(piece.end) - static_cast<long double>(piece.begin);
}

void ValueRanges::Merge(const ValueRanges& other) {
  of_doubles_ |= other.of_doubles_;
  points_.insert(points_.end(), other.points_.begin(), other.points_.end());
  if (other.pieces_.empty()) return;
  const Piece& front = other.pieces_.front();
  const auto first = std::ranges::partition_point(
      pieces_, [&](const Piece& piece) { return piece.end <= front.begin; });
  if (first == pieces_.end() || first->begin >= other.pieces_.back().end) {
    pieces_.insert(first, other.pieces_.begin(), other.pieces_.end());
    return;
  }
  // Most parts add nothing to those before them.
  auto own = first;
  const auto is_covered = [&](const Piece& piece) {
    for (int64_t covered = piece.begin; own != pieces_.end(); ++own) {
      if (own->end <= covered) continue;
      if (own->begin > covered || own->density < piece.density) return false;
      if (own->end >= piece.end) return true;
      covered = own->end;
    }
    return false;
  };
  if (std::ranges::all_of(other.pieces_, is_covered)) return;
  const auto last = std::partition_point(first, pieces_.end(), [&](const Piece& piece) {
    return piece.begin < other.pieces_.back().end;
  });
  const std::vector<Piece> merged = DenserOf<Piece>(
      {pieces_.data() + (first - pieces_.begin()), static_cast<size_t>(last - first)},
      {other.pieces_.data(), other.pieces_.size()});
  pieces_.insert(pieces_.erase(first, last), merged.begin(), merged.end());
}

std::vector<ValueRanges::Piece> ValueRanges::Counted() const {
  // Joining equal neighbours makes the rounding the same however the pieces were cut.
  std::vector<Piece> ranges = DenserOf<Piece>({pieces_.data(), pieces_.size()}, {});
  for (Piece& piece : ranges) piece.density = static_cast<double>(piece.density * Width(piece));
  std::vector<Piece> points = points_;
  std::ranges::sort(points, {},
                    [](const Piece& point) { return std::pair(point.begin, -point.density); });
  points.erase(std::ranges::unique(points, {}, &Piece::begin).begin(), points.end());
  std::erase_if(points, [&](const Piece& point) {
    const auto around = std::ranges::lower_bound(ranges, point.begin, {}, &Piece::end);
    return around != ranges.end() && around->begin <= point.begin;
  });
  const auto first_point = ranges.insert(ranges.end(), points.begin(), points.end());
  std::ranges::inplace_merge(ranges, first_point, {}, &Piece::begin);
  return ranges;
}

void ValueRanges::Coarsen(size_t limit) {
  if (pieces_.size() + points_.size() <= limit) return;
  const std::vector<Piece> ranges = Counted();
  std::vector<std::pair<double, size_t>> gaps;
  gaps.reserve(ranges.size());
  for (size_t i = 1; i < ranges.size(); ++i) {
    gaps.emplace_back(Width({ranges[i - 1].end, ranges[i].begin, 0}), i);
  }
  const auto closed = gaps.begin() + static_cast<std::ptrdiff_t>(std::min(limit - 1, gaps.size()));
  std::ranges::nth_element(gaps, closed, std::greater());
  std::vector<bool> follows_open_gap(ranges.size());
  for (auto gap = gaps.begin(); gap != closed; ++gap) follows_open_gap[gap->second] = true;
  pieces_.clear();
  points_.clear();
  Piece joined = ranges.front();
  for (size_t i = 1; i < ranges.size(); ++i) {
    if (follows_open_gap[i]) {
      Append(std::exchange(joined, ranges[i]));
    } else {
      joined = {joined.begin, ranges[i].end, joined.density + ranges[i].density};
    }
  }
  Append(joined);
  pieces_.shrink_to_fit();
  points_.shrink_to_fit();
}

long double ValueRanges::Distinct() const {
  long double total = 0;
  for (const Piece& range : Counted()) total += range.density;
  return total;
}

}  // namespace statstore

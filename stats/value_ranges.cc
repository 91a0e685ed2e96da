#include "stats/value_ranges.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace statstore {
namespace {

// The denser of two lists at each place.
template <typename Piece>
std::vector<Piece> DenserOf(std::span<const Piece> first, std::span<const Piece> second) {
  std::vector<Piece> merged;
  for (long double at = -HUGE_VALL; !first.empty() || !second.empty();) {
    const auto start = [](std::span<const Piece> list) {
      return list.empty() ? HUGE_VALL : list[0].begin;
    };
    Piece next{std::max(at, std::min(start(first), start(second))), HUGE_VALL, 0};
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

ValueRanges::ValueRanges(long double begin, long double end, long double distinct) {
  if (begin == end) {
    points_.push_back({begin, end, distinct});
  } else {
    pieces_.push_back({begin, end, distinct / (end - begin)});
  }
}

void ValueRanges::Merge(const ValueRanges& other) {
  points_.insert(points_.end(), other.points_.begin(), other.points_.end());
  if (other.pieces_.empty()) return;
  const Piece& front = other.pieces_.front();
  const auto first = std::ranges::partition_point(
      pieces_, [&](const Piece& piece) { return piece.end <= front.begin; });
  // Most parts add nothing to those before them.
  long double covered = front.begin;
  for (auto piece = first; other.pieces_.size() == 1 && piece != pieces_.end() &&
                           piece->begin <= covered && piece->density >= front.density;
       ++piece) {
    covered = piece->end;
    if (covered >= front.end) return;
  }
  const auto last = std::partition_point(first, pieces_.end(), [&](const Piece& piece) {
    return piece.begin < other.pieces_.back().end;
  });
  const std::vector<Piece> merged = DenserOf<Piece>(
      {pieces_.data() + (first - pieces_.begin()), static_cast<size_t>(last - first)},
      {other.pieces_.data(), other.pieces_.size()});
  pieces_.insert(pieces_.erase(first, last), merged.begin(), merged.end());
}

long double ValueRanges::Distinct() const {
  // Joining equal neighbours makes the rounding the same however the pieces were cut.
  const std::vector<Piece> pieces = DenserOf<Piece>({pieces_.data(), pieces_.size()}, {});
  long double total = 0;
  for (const Piece& piece : pieces) total += piece.density * (piece.end - piece.begin);
  std::vector<Piece> points = points_;
  std::ranges::sort(points, {},
                    [](const Piece& point) { return std::pair(point.begin, -point.density); });
  points.erase(std::ranges::unique(points, {}, &Piece::begin).begin(), points.end());
  for (const Piece& point : points) {
    const auto around = std::ranges::lower_bound(pieces, point.begin, {}, &Piece::end);
    if (around == pieces.end() || around->begin > point.begin) total += point.density;
  }
  return total;
}

}  // namespace statstore

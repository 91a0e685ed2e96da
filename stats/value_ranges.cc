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
  const auto density =
      static_cast<double>(piece.begin == piece.end ? 0 : piece.density / Width(piece));
  if (std::isnormal(density)) {
    pieces_.push_back({piece.begin, piece.end, density});
  } else {
    points_.push_back(piece);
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

long double ValueRanges::Distinct() const {
  // Joining equal neighbours makes the rounding the same however the pieces were cut.
  const std::vector<Piece> pieces = DenserOf<Piece>({pieces_.data(), pieces_.size()}, {});
  long double total = 0;
  for (const Piece& piece : pieces) total += piece.density * Width(piece);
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

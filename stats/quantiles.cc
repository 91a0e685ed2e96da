#include "stats/quantiles.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

#include "common/calendar.h"
#include "stats/cell_hash.h"
#include "stats/kll_sketch.h"

namespace statstore {
namespace {

int64_t TotalWeight(const Quantiles& points) {
  int64_t total = 0;
  for (const QuantilePoint& point : points) total += point.weight;
  return total;
}

}  // namespace

ColumnType QuantileType(const ColumnType& type) {
  return type.is_wide_decimal() ? ColumnType{.kind = ValueKind::kFloating} : type;
}

void ReduceQuantiles(Quantiles& points, size_t limit, uint64_t seed) {
  boost::sort::pdqsort_branchless(points.begin(), points.end(),
                                  [](const auto& a, const auto& b) { return a.cell < b.cell; });
  size_t kept = 0;
  for (const QuantilePoint point : points) {
    if (kept > 0 && points[kept - 1].cell == point.cell) {
      points[kept - 1].weight += point.weight;
    } else {
      points[kept++] = point;
    }
  }
  points.resize(kept);
  if (kept <= limit) return;

  // Cuts the weight into `limit` slices, and gives each to the value at one offset within it.
  const auto total = static_cast<unsigned __int128>(TotalWeight(points));
  const auto edge = [&](size_t slice) { return static_cast<int64_t>(total * slice / limit); };
  const double offset = static_cast<double>(Scramble(seed) >> 11) * 0x1p-53;
  Quantiles reduced;
  size_t at = 0;
  int64_t through = points[0].weight;
  for (size_t slice = 0; slice < limit; ++slice) {
    const int64_t width = edge(slice + 1) - edge(slice);
    const int64_t rank = edge(slice) + static_cast<int64_t>(offset * static_cast<double>(width));
    while (through <= rank && at + 1 < points.size()) through += points[++at].weight;
    if (reduced.empty() || reduced.back().cell != points[at].cell) {
      reduced.push_back({points[at].cell, 0});
    }
    reduced.back().weight += width;
  }
  points = std::move(reduced);
}

int64_t QuantileAt(const Quantiles& points, double share) {
  double remaining = share * static_cast<double>(TotalWeight(points));
  for (const QuantilePoint& point : points) {
    remaining -= static_cast<double>(point.weight);
    if (remaining <= 0) return point.cell;
  }
  return points.back().cell;
}

std::string QuantilesToKll(const Quantiles& points, const ColumnType& type, double low,
                           double high) {
  const auto in_hive_units = [&](double value) {
    if (type.kind == ValueKind::kDate) value *= kSecondsPerDay;
    return static_cast<float>(type.kind == ValueKind::kTimestamp ? std::floor(value) : value);
  };
  const ColumnType point_type = QuantileType(type);
  std::vector<KllSketch::Item> items;
  items.reserve(points.size());
  for (const QuantilePoint& point : points) {
    items.push_back(
        {in_hive_units(CellToDouble(point.cell, point_type)), static_cast<uint64_t>(point.weight)});
  }
  return KllSketch::FromSorted(items, in_hive_units(low), in_hive_units(high)).Serialize();
}

}  // namespace statstore

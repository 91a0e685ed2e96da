// A mergeable summary of how a column's values are spread. Its points are values that occur, so
// 64-bit integers and timestamps stay exact.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stats/cell.h"

namespace statstore {

struct QuantilePoint {
  int64_t cell = 0;
  // The number of values that it stands for.
  int64_t weight = 0;
  bool operator==(const QuantilePoint&) const = default;
};

// To merge summaries, join their lists and reduce.
using Quantiles = std::vector<QuantilePoint>;

// The type of the points' cells: the column's own, or double for a wide decimal.
ColumnType QuantileType(const ColumnType& type);

// Sorts the points and leaves at most `limit`, with the same total weight. A rank moves by at most
// 1/limit of the total, in a direction that `seed` decides, so that repeated reductions cancel out.
void ReduceQuantiles(Quantiles& points, size_t limit, uint64_t seed);

// These need reduced points, and at least one.

// The value below which `share` of the weight lies.
int64_t QuantileAt(const Quantiles& points, double share);
// Hive's KLL bytes. `low` and `high` are the exact bounds, as by CellToDouble.
std::string QuantilesToKll(const Quantiles& points, const ColumnType& type, double low,
                           double high);

}  // namespace statstore

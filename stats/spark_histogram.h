// Spark's equi-height histograms: their text form, and their relation to KLL sketches.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "stats/column_stats.h"

namespace statstore {

// Base64 of an lz4-java block stream. Bounds are in Spark's units, whatever those are.
std::optional<EquiHeightHistogram> DecodeSparkHistogram(std::string_view text);
std::string EncodeSparkHistogram(const EquiHeightHistogram& histogram);

// A KLL sketch with the distribution of the column's histogram, or empty if it has none.
std::string KllFromHistogram(const ColumnStats& stats);

// A histogram with the distribution of the column's KLL sketch. It needs both bounds and the
// distinct count as well.
std::optional<EquiHeightHistogram> HistogramFromKll(const ColumnStats& stats);

}  // namespace statstore

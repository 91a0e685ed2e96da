#include "analyze/collect/value_summary.h"

#include "common/calendar.h"

namespace statstore::analyze {

ValueSummary::ValueSummary(const ColumnType& type) : type_(type) {
  if (type.kind == ValueKind::kFloating || type.kind == ValueKind::kDecimal ||
      type.kind == ValueKind::kTimestamp) {
    hive_distinct_.emplace();
  }
}

void ValueSummary::AddNumbers(std::span<const int64_t> cells) {
  const bool floating = type_.kind == ValueKind::kFloating;
  int64_t low = low_;
  int64_t high = high_;
  for (const int64_t cell : cells) {
    if (floating && cell == kNanCell) [[unlikely]] {
      has_nan_ = true;
      continue;
    }
    low = std::min(low, cell);
    high = std::max(high, cell);
  }
  low_ = low;
  high_ = high;
  distinct_.AddEach(cells, [](int64_t cell) { return HiveHashInteger(cell); });
  if (!hive_distinct_) return;
  if (type_.kind == ValueKind::kTimestamp) {
    hive_distinct_->AddEach(
        cells, [](int64_t cell) { return HiveHashInteger(FloorDivide(cell, kMicrosPerSecond)); });
  } else if (floating) {
    hive_distinct_->AddEach(cells, [](int64_t cell) { return HiveHashDouble(DecodeDouble(cell)); });
  } else {
    hive_distinct_->AddEach(cells, [scale = type_.scale](int64_t cell) {
      return HiveHashDouble(DecimalToDouble(cell, scale));
    });
  }
}

void ValueSummary::AddBytes(std::string_view kept, uint64_t hash) {
  distinct_.Add(hash);
  if (hive_distinct_) {
    hive_distinct_->Add(HiveHashDouble(DecimalToDouble(DecodeWideDecimal(kept), type_.scale)));
  }
  // The first byte mostly decides, without a call.
  const auto before = [](std::string_view a, std::string_view b) {
    if (a.empty() || b.empty() || a[0] == b[0]) return a < b;
    return static_cast<uint8_t>(a[0]) < static_cast<uint8_t>(b[0]);
  };
  if (!low_bytes_ || before(kept, *low_bytes_)) low_bytes_ = kept;
  if (before(high_bytes_, kept)) high_bytes_ = kept;
}

void ValueSummary::Merge(const ValueSummary& other) {
  low_ = std::min(low_, other.low_);
  high_ = std::max(high_, other.high_);
  has_nan_ |= other.has_nan_;
  if (other.low_bytes_ && (!low_bytes_ || other.low_bytes_ < low_bytes_)) {
    low_bytes_ = other.low_bytes_;
  }
  high_bytes_ = std::max(high_bytes_, other.high_bytes_);
  distinct_.Merge(other.distinct_);
  if (hive_distinct_) hive_distinct_->Merge(other.hive_distinct_.value());
}

std::optional<Cell> ValueSummary::Low() const {
  if (low_bytes_) return *low_bytes_;
  return low_ <= high_ || has_nan_ ? std::optional(low_) : std::nullopt;
}

std::optional<Cell> ValueSummary::High() const {
  if (low_bytes_) return high_bytes_;
  if (has_nan_) return kNanCell;
  return low_ <= high_ ? std::optional(high_) : std::nullopt;
}

void ValueSummary::Describe(int64_t fewest, int64_t most, ColumnStats& stats) const {
  if (low_bytes_ || low_ <= high_) {
    stats.low = CellToBound(Low().value(), type_);
    stats.high = CellToBound(low_bytes_ ? Cell(high_bytes_) : Cell(high_), type_);
  }
  if (type_.kind == ValueKind::kBoolean) return;
  HiveHll sketch = distinct_.Sketch();
  if (IsDiscrete(type_.kind) && low_ <= high_) {
    most = static_cast<int64_t>(std::min<__int128>(most, __int128{high_} - low_ + 1));
  }
  stats.distinct = distinct_.ExactCount().value_or(std::clamp(sketch.Estimate(), fewest, most));
  if (type_.kind == ValueKind::kBinary) return;
  stats.fine_ndv_sketch = sketch.Serialize();
  if (hive_distinct_) sketch = hive_distinct_->Sketch();
  sketch.FoldTo(HiveHll::kHivePrecision);
  stats.ndv_sketch = sketch.Serialize();
}

}  // namespace statstore::analyze

#include "analyze/readers/row_filter.h"

#include <algorithm>

namespace statstore::analyze {
namespace {

// `items` is empty, or has one for each of `wanted`.
template <typename Item>
std::span<const Item> Select(std::span<const Item> items, std::span<const uint8_t> wanted,
                             std::vector<Item>& kept) {
  kept.resize(items.size());
  size_t count = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    kept[count] = items[i];
    count += wanted[i];
  }
  return std::span(kept).first(count);
}

}  // namespace

Batch RowFilter::Keep(const Batch& batch, std::span<const uint8_t> is_live) {
  kept_.resize(batch.columns.size());
  vectors_.clear();
  for (const ColumnVector& column : batch.columns) {
    Kept& kept = kept_[vectors_.size()];
    const std::span<const uint8_t> by_value =
        column.present.empty() ? is_live : Select(is_live, column.present, has_live_value_);
    ColumnVector& vector = vectors_.emplace_back();
    vector.present = Select(column.present, is_live, kept.present);
    vector.dictionary = column.dictionary;
    if (column.dictionary) {
      vector.codes = Select(column.codes, by_value, kept.codes);
    } else {
      vector.cells = {Select(column.cells.numbers, by_value, kept.numbers),
                      Select(column.cells.bytes, by_value, kept.bytes)};
    }
  }
  const auto rows = static_cast<size_t>(std::ranges::count(is_live, 1));
  return {batch.position, rows, batch.first_column, vectors_};
}

}  // namespace statstore::analyze

#include "analyze/collect/row_keeper.h"

#include <algorithm>

namespace statstore::analyze {

bool RowKeeper::Count(int64_t rows, int64_t bytes) {
  rows_ += rows;
  bytes_ += bytes;
  if (rows_ <= most_rows_ && bytes_ <= most_bytes_) return true;
  runs_.clear();
  return false;
}

void RowKeeper::Add(const Batch& batch, uint64_t file_seed) {
  if (!Count(static_cast<int64_t>(batch.rows), 0)) return;
  Run& run = runs_.emplace_back(Run{{file_seed, batch.position}, batch.rows});
  int64_t bytes = 0;
  for (const KeptColumn& column : columns_) {
    RowCursor cursor(batch.columns[column.index]);
    std::string& cells = run.cells_by_column.emplace_back();
    for (size_t row = 0; row < batch.rows; ++row) cursor.Keep(row, cells);
    cells.shrink_to_fit();
    bytes += std::ssize(cells);
  }
  Count(0, bytes);
}

void RowKeeper::Merge(RowKeeper&& other) {
  RowKeeper taken = std::move(other);
  if (Count(taken.rows_, taken.bytes_)) std::ranges::move(taken.runs_, std::back_inserter(runs_));
}

void RowKeeper::Finish(Synopsis& synopsis) && {
  if (runs_.empty() || rows_ != synopsis.rows) return;
  std::ranges::sort(runs_, {}, &Run::place);
  for (size_t i = 0; i < columns_.size(); ++i) {
    std::vector<std::optional<Cell>> values;
    values.reserve(rows_);
    for (Run& run : runs_) {
      const std::string cells = std::move(run.cells_by_column[i]);
      ByteReader reader(cells);
      for (size_t row = 0; row < run.rows; ++row) {
        values.push_back(ReadKept(reader, columns_[i].type));
      }
    }
    synopsis.columns[columns_[i].index].whole = SampleColumn::Of(std::move(values));
  }
}

}  // namespace statstore::analyze

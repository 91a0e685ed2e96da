#pragma once

#include <memory>
#include <optional>

#include "analyze/batch.h"

namespace parquet {
class RowGroupReader;
}

namespace statstore::analyze {

// Reads one column of a row group as cells of the table's type.
class ParquetColumn {
 public:
  // Without a `leaf`, which is the file's number for the column, every value is NULL.
  static std::unique_ptr<ParquetColumn> Open(parquet::RowGroupReader& row_group,
                                             std::optional<int> leaf, const ColumnType& type);
  virtual ~ParquetColumn() = default;

  // The next rows. The result is valid until the next call.
  virtual ColumnVector Read(size_t rows) = 0;
};

}  // namespace statstore::analyze

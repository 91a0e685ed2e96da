#pragma once

#include <memory>
#include <optional>

#include "analyze/readers/column_builder.h"

namespace parquet {
class RowGroupReader;
}

namespace statstore::analyze {

// Which of a file's values are in the Julian calendar before October 1582.
struct ParquetCalendar {
  bool julian = false;
  bool julian_int96 = false;
};

// Reads one column of a row group as cells of the table's type.
class ParquetColumn {
 public:
  // Without a `leaf`, which is the file's number for the column, every value is missing.
  // `builder` is an empty one of the column.
  static std::unique_ptr<ParquetColumn> Open(parquet::RowGroupReader& row_group,
                                             std::optional<int> leaf, const ColumnBuilder& builder,
                                             ParquetCalendar calendar);
  virtual ~ParquetColumn() = default;

  // The next rows. The result is valid until the next call.
  virtual ColumnVector Read(size_t rows) = 0;
};

}  // namespace statstore::analyze

// Finding a batch's values by row.
#pragma once

#include <span>
#include <string>

#include "analyze/readers/batch.h"
#include "stats/cell_hash.h"

namespace statstore::analyze {

// Reads one column at ascending rows.
class RowCursor {
 public:
  explicit RowCursor(const ColumnVector& column)
      : column_(column), cells_(column.dictionary ? *column.dictionary : column.cells) {}

  // Returns false where the row is NULL.
  bool Seek(size_t row) {
    const std::span<const uint8_t> present = column_.present;
    if (present.empty()) {
      value_ = row;
      return true;
    }
    for (; row_ < row; ++row_) value_ += present[row_];
    return present[row] != 0;
  }

  int64_t number() const { return cells_.numbers[Place()]; }

  // In the form of a tuple's member.
  void AppendTo(std::string& tuple) const {
    if (cells_.bytes.empty()) {
      AppendMember(tuple, number());
    } else {
      AppendMember(tuple, cells_.bytes[Place()]);
    }
  }

 private:
  size_t Place() const { return column_.dictionary ? column_.codes[value_] : value_; }

  const ColumnVector& column_;
  const CellSpan cells_;
  size_t row_ = 0;
  size_t value_ = 0;
};

}  // namespace statstore::analyze

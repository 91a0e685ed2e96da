// Finding a batch's values by row.
#pragma once

#include <cstring>
#include <optional>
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
    // The product adds up eight bytes in its highest.
    constexpr uint64_t kOnes = 0x0101010101010101;
    for (; row_ + 8 <= row; row_ += 8) {
      uint64_t bytes = 0;
      std::memcpy(&bytes, &present[row_], sizeof bytes);
      value_ += bytes * kOnes >> 56;
    }
    for (; row_ < row; ++row_) value_ += present[row_];
    return present[row] != 0;
  }

  int64_t number() const { return cells_.numbers[Place()]; }

  uint64_t Rank() const {
    return cells_.bytes.empty() ? KeyRank(number()) : KeyRank(cells_.bytes[Place()]);
  }
  std::string_view text() const { return cells_.bytes.empty() ? "" : cells_.bytes[Place()]; }

  // Appends a row's value, or its lack of one, for ReadKept.
  void Keep(size_t row, std::string& kept) {
    if (!Seek(row)) {
      kept += '\0';
    } else if (cells_.bytes.empty()) {
      const int64_t value = number();
      kept += '\1';
      kept.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      const size_t size = text().size();
      AppendVarint(kept,
                   1 + std::min(size, kLongestKeptText) + (size > kLongestWholeValue ? 8 : 0));
      AppendWithRest(kept, text());
    }
  }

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

inline std::optional<Cell> ReadKept(ByteReader& kept, const ColumnType& type) {
  const uint64_t tag = kept.Varint();
  if (tag == 0) return std::nullopt;
  return type.has_bytes() ? Cell(std::string(kept.Take(tag - 1))) : Cell(kept.Little<int64_t>());
}

// A column whose values may be kept.
struct KeptColumn {
  // Its place in the batches that start at column 0.
  size_t index;
  ColumnType type;
};

}  // namespace statstore::analyze

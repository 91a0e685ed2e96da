// What the file readers hand to the collector: runs of rows, as cells (see stats/cell.h).
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stats/cell.h"
#include "stats/leaves.h"

namespace statstore::analyze {

inline constexpr size_t kBatchRows = 16'384;

// Only the list that suits the column's type is used.
struct CellSpan {
  std::span<const int64_t> numbers;
  std::span<const std::string_view> bytes;

  size_t size() const { return numbers.size() + bytes.size(); }
};

// One column of a batch. It points into the reader's buffers.
struct ColumnVector {
  // A byte for each row, 0 for NULL and else 1. May be empty when no row is NULL.
  std::span<const uint8_t> present;
  // The values of the rows that are not NULL, in order. Unused if there is a dictionary.
  CellSpan cells;
  // With a dictionary, each value is given as an index into it. Whoever holds the pointer keeps the
  // cells alive, and one pointer always stands for the same cells.
  std::shared_ptr<const CellSpan> dictionary;
  std::span<const int32_t> codes;

  size_t values() const { return dictionary ? codes.size() : cells.size(); }
};

// A column to be read.
struct ScanColumn {
  // Its place among the layout's fields.
  size_t field = 0;
  std::string name;  // In lower case.
  ColumnType type;
  // As the table declares it, in lower case.
  std::string spelled_type;
  // For a leaf, whose `field` is its struct: the way down from there.
  std::vector<Member> below;
};

// The columns of primitive types among `fields`, which have a `name` and a `type`, and then leaves.
template <typename Field>
std::vector<ScanColumn> PrimitiveColumns(const std::vector<Field>& fields, bool with_leaves) {
  std::vector<ScanColumn> columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (const auto type = ColumnType::Parse(fields[i].type)) {
      columns.push_back({i, Lower(fields[i].name), *type, Lower(fields[i].type)});
    }
  }
  if (!with_leaves) return columns;
  for (const Leaf& leaf : LeavesOf(fields)) {
    columns.push_back(
        {leaf.column, leaf.name, ColumnType::Parse(leaf.type).value(), leaf.type, leaf.path});
  }
  return columns;
}

// Rows of the scan's columns from `first_column` on. A reader may go over the same rows several
// times, a band of columns at a time; the band that starts at 0 holds at least kLeadingColumns
// columns, or all of them.
struct Batch {
  // Differs between the batches of a band in one file, and does not depend on timing. The number
  // or byte offset of the first row will do.
  uint64_t position = 0;
  // At most kBatchRows.
  size_t rows = 0;
  size_t first_column = 0;
  std::span<const ColumnVector> columns;
};

inline constexpr size_t kLeadingColumns = 100;

}  // namespace statstore::analyze

// Turns the lines of a text, CSV or JSON file into rows.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "analyze/readers/column_builder.h"
#include "analyze/readers/field_splitter.h"

namespace statstore::analyze {

class RowParser {
 public:
  virtual ~RowParser() = default;

  // Appends one value to each builder. They are in the order of the scan's columns.
  virtual void Parse(std::string_view line, std::span<ColumnBuilder> builders) = 0;
};

// `read` must outlive these.
std::unique_ptr<RowParser> MakeDelimitedParser(const SplitRead& read,
                                               FieldSplitter::NextLine next_line);
std::unique_ptr<RowParser> MakeJsonParser(const SplitRead& read);

// Appends a value that is written as Spark's CSV and JSON readers expect it.
void AppendSparkText(std::string_view text, ColumnBuilder& builder);

}  // namespace statstore::analyze

// How the files of a table or partition are to be read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyze/readers/batch.h"
#include "analyze/readers/doubt.h"
#include "analyze/readers/field_source.h"
#include "objects_types.h"

namespace statstore::analyze {

// How lines of text, CSV or JSON become values.
struct TextOptions {
  // Whose reader is imitated.
  enum class Dialect { kHive, kOpenX, kSpark };

  Dialect dialect = Dialect::kHive;
  // Empty for UTF-8.
  std::string encoding;
  int64_t header_lines = 0;
  int64_t footer_lines = 0;

  std::string delimiter = "\1";
  std::optional<char> quote;
  std::optional<char> escape;
  std::optional<std::string> null_text;
  bool last_column_takes_rest = false;

  // For Spark's CSV.
  std::optional<char> comment;
  bool multi_line = false;
  bool trim_leading = false;
  bool trim_trailing = false;
  // Whether Hive reads the same files as plain text.
  bool is_hive_text_too = false;

  // For JSON: whether a malformed line is a row of NULLs and not an error, and the lower-case keys
  // of the columns that are not read from their own name.
  bool malformed_is_null = false;
  std::map<std::string, std::string> json_keys;
};

struct Layout {
  enum class Format { kParquet, kOrc, kText, kCsv, kJson, kAvro };
  // How the fields of a file are found.
  enum class Matching {
    kHive,  // By the table's names, or by place.
    kStoredName,
    kId,
    kIdOrMappedName,
  };

  Format format = Format::kText;
  // The table's data columns, nested ones included, in order.
  std::vector<wire::FieldSchema> fields;
  // Whether a Parquet or ORC file's columns are matched by their place and not their names.
  bool by_position = false;
  // Whether Spark was told to. Hive always does.
  bool reads_subdirectories = false;
  TextOptions text;
  // By place among the fields: what Spark reads where a file lacks the column, in Hive's text form.
  // Nothing if it is an expression that is not understood.
  std::map<size_t, std::optional<std::string>> defaults;
  // The fields from this place on were added to the table, but not to this partition.
  size_t first_undeclared = SIZE_MAX;
  // What the table's definition leaves in doubt, whatever its files hold.
  Doubt doubt;
  Matching matching = Matching::kHive;
  // One for each field, unless they are matched as Hive does.
  std::vector<FieldSource> sources;
  // Whether old dates are in the Gregorian calendar, whatever a file says.
  bool is_proleptic = false;

  // Whether it is an Iceberg or Delta table's. Those define how a type may be widened.
  bool has_snapshots() const { return matching != Matching::kHive; }
  bool is_text() const { return format >= Format::kText && format <= Format::kJson; }
  // Of the column's field, or of what lies so many steps below that.
  const FieldSource& SourceOf(const ScanColumn& column, size_t depth) const;
  const FieldSource& SourceOf(const ScanColumn& column) const {
    return SourceOf(column, column.below.size());
  }
  bool is_spark_source() const { return text.dialect == TextOptions::Dialect::kSpark; }

  // Equal for two layouts only if they read the same values from the same files.
  std::string Signature() const;
};

}  // namespace statstore::analyze

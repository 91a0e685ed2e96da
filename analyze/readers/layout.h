// How the files of a table or partition are to be read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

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

  // For JSON: whether a malformed line is a row of NULLs and not an error, and the lower-case keys
  // of the columns that are not read from their own name.
  bool malformed_is_null = false;
  std::map<std::string, std::string> json_keys;
};

struct Layout {
  enum class Format { kParquet, kOrc, kText, kCsv, kJson };

  Format format = Format::kText;
  // The table's data columns, nested ones included, in order.
  std::vector<wire::FieldSchema> fields;
  // Whether a Parquet or ORC file's columns are matched by their place and not their names.
  bool by_position = false;
  TextOptions text;

  // Equal for two layouts only if they read the same values from the same files.
  std::string Signature() const;
};

}  // namespace statstore::analyze

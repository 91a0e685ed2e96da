// What existing files say about the table that they could be.
#pragma once

#include <string>
#include <vector>

#include "analyze/formats/table_format.h"

namespace statstore::analyze {

struct InferredSchema {
  // The names are spelled as in the files.
  Layout layout;
  // False for CSV that Hive's text reader would get wrong, such as any with quotes.
  bool hive_can_read = true;
  // What the user should know, a sentence each.
  std::vector<std::string> notes;
};

// Each takes a listing with at least one file and no empty one, and throws Error, naming the file,
// when the files do not make one table.

// Reads every footer, and unites the columns by name.
InferredSchema InferColumnarSchema(FileSystems& file_systems, const Listing& listing,
                                   Layout::Format format);
// Reads every line, so that each type holds all of its column's values.
InferredSchema InferCsvSchema(FileSystems& file_systems, const Listing& listing,
                              const CsvHints& hints);

// Parquet or ORC by their marks, and else CSV.
Layout::Format DetectFormat(FileSystems& file_systems, const Listing& listing);

// "Parquet", "ORC" or "CSV".
std::string_view FormatName(Layout::Format format);

}  // namespace statstore::analyze

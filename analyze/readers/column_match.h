// Finds a scan's columns among the fields of a Parquet, ORC or Avro file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analyze/readers/reader.h"

namespace statstore::analyze {

struct FileField;
using FileFields = std::vector<FileField>;

struct FileField {
  std::string name;
  std::optional<int32_t> id;
  bool is_primitive = false;
  // Set for a struct. It is a function as an Avro record may hold itself.
  std::function<FileFields()> members;
};

// A place among the file's fields, and then among the members of each struct in turn.
using FilePath = std::vector<int>;

// For each scan column, or nothing if the file lacks it. Throws kInvalidInput if several fields
// might be meant, or if the one that is meant is nested.
std::vector<std::optional<FilePath>> MatchColumns(const SplitRead& read, const FileFields& fields);

// For the zone that a writer has recorded.
inline bool IsUtcZone(std::string_view zone) {
  return zone.ends_with("UTC") || zone.ends_with("GMT") || zone == "Z";
}

}  // namespace statstore::analyze

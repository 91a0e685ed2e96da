#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis_types.h"
#include "analyze/formats/listing.h"
#include "analyze/readers/layout.h"

namespace statstore::analyze {

// The live files of a target, which is a partition or an unpartitioned table.
struct TargetFiles {
  // Why the files cannot be listed. If it is set, the rest are not.
  std::optional<std::string> failure;
  std::optional<Listing> listing;
  // Null if they cannot be read, for the reason given.
  std::shared_ptr<const Layout> layout;
  std::string unreadable_format;
  // The target's version, for AnalysisDigests.files: it differs once a scan might find other rows.
  std::string digest;
  // What the table's definition and the files' names leave in doubt.
  Doubt doubt;
};

// Says which files make up one table, and how to read them. Nothing outside formats/ knows more of
// a format than this. Thread-safe.
class TableFormat {
 public:
  virtual ~TableFormat() = default;

  // The data columns, nested ones included, in order.
  virtual const std::vector<wire::FieldSchema>& columns() const = 0;

  // Call it once before listing targets. Throws kUnsupported if the table's own directory shows it
  // to be of another format than the catalog says.
  virtual void CheckDirectory() const = 0;

  // For a target of the plan that the format was opened with. It opens no data file.
  virtual TargetFiles List(const wire::AnalysisTarget& target) const = 0;

  // These are for files that a job is writing, which belong to no target yet. The first throws
  // kNotFound, and the second kUnsupported for files that cannot be read.
  virtual Listing ListWritten(const Location& location) const = 0;
  virtual Layout LayoutOf(const wire::StorageDescriptor& descriptor) const = 0;
};

// What the user says of CSV files, where they do not tell it themselves.
struct CsvHints {
  bool has_header = true;
  // Such as "id,name,price decimal(9,2)". Empty to take the header's names.
  std::string columns;
  // Empty to find it out.
  std::string delimiter;

  bool operator==(const CsvHints&) const = default;
};

// A table that is not stored yet.
struct DiscoveredTable {
  wire::Table table;
  // Their descriptors hold only a location.
  std::vector<wire::Partition> partitions;
  // "Parquet", "ORC" or "CSV".
  std::string format;
  // Whether the location is a file and not a directory.
  bool is_one_file = false;
  int64_t files = 0;
  int64_t bytes = 0;
  std::vector<std::string> notes;
};

}  // namespace statstore::analyze

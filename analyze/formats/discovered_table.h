// What `register` finds at a location.
#pragma once

#include <string>
#include <vector>

#include "objects_types.h"
#include "warehouse/location.h"

namespace statstore::analyze {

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
  // An external table that has no columns or format yet.
  static DiscoveredTable At(const Location& location, const std::string& catalog,
                            const std::string& database, const std::string& name);

  wire::Table table;
  // The true data columns, which a Delta table's descriptor lacks.
  std::vector<wire::FieldSchema> columns;
  // Their descriptors hold only a location.
  std::vector<wire::Partition> partitions;
  // "Parquet", "ORC", "CSV", "Iceberg" or "Delta".
  std::string format;
  // Whether the location is a file and not a directory.
  bool is_one_file = false;
  int64_t files = 0;
  int64_t bytes = 0;
  std::vector<std::string> notes;
};

inline constexpr const char* kTextSerDe = "serde2.lazy.LazySimpleSerDe";

// The classes' names lack the start that all of their kind have.
void SetClasses(wire::StorageDescriptor& descriptor, const std::string& input,
                const std::string& output, const std::string& serde);

// Makes it a table of this data source, with the classes that Spark gives one that Hive cannot
// read. With them, Hive and Trino fail rather than misread.
void SetSparkOnly(std::string_view provider, wire::Table& table);

}  // namespace statstore::analyze

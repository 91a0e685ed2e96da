// What kind of table something is, and the rules for its columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "objects_types.h"
#include "stats/spark_stats.h"
#include "stats/table_formats.h"
#include "warehouse/location.h"

namespace statstore::catalog {

inline constexpr const char* kManagedTable = "MANAGED_TABLE";
inline constexpr const char* kExternalTable = "EXTERNAL_TABLE";
inline constexpr const char* kVirtualView = "VIRTUAL_VIEW";

inline bool IsView(const wire::Table& table) { return table.tableType == kVirtualView; }
// Only a managed table's files are ever moved or deleted.
inline bool IsManaged(const wire::Table& table) { return table.tableType == kManagedTable; }
inline bool IsIceberg(const wire::Table& table) {
  return FormatOf(table.parameters) == FormatKind::kIceberg;
}

std::optional<Location> LocationOf(const wire::StorageDescriptor& descriptor);
// Spark keeps a table's directory a second time, as this parameter of the SerDe.
inline constexpr const char* kSerdePathKey = "path";
std::optional<Location> SerdePath(const wire::StorageDescriptor& descriptor);

// Where the table's files are. For an external table that Hive cannot read, Spark gives a
// placeholder as the location and keeps the true one among the SerDe's parameters.
std::optional<Location> DataLocation(const wire::Table& table);
std::optional<std::string> DataLocationKey(const wire::Table& table);

// Lower-cases the column names, and fills in what Hive's clients expect never to be null.
void NormalizeDescriptor(wire::StorageDescriptor& descriptor);

// Normalizes a table that is about to be stored, settles its type, and checks its columns.
void NormalizeTable(wire::Table& table);

// The columns that the table's files hold, in their declared case where Spark recorded it. For
// formats that Hive cannot read, Spark's record is the only true one, and for Delta that of
// `analyze`.
std::vector<SparkField> DataColumns(const wire::Table& table);
// The data columns, followed by the partition keys.
std::vector<SparkField> AllColumns(const wire::Table& table);
// The data columns, followed by the leaves of their structs: all that `analyze` may describe.
std::vector<SparkField> AnalyzedColumns(const wire::Table& table);

// Throws kInvalidOperation unless files written with the old columns can be read with the new.
void CheckCompatibleColumns(const std::vector<wire::FieldSchema>& old_columns,
                            const std::vector<wire::FieldSchema>& new_columns);

// The lower-case names of the old columns that were dropped, renamed or given another type.
std::vector<std::string> ChangedColumns(const std::vector<SparkField>& old_columns,
                                        const std::vector<SparkField>& new_columns);
std::vector<SparkField> FieldsOf(const std::vector<wire::FieldSchema>& columns);

}  // namespace statstore::catalog

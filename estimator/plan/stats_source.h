// How the estimator learns about tables. The server implements this over the catalog.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stats/scan_stats.h"

namespace statstore::estimator {

class SynopsisIndex;

// All names are in lower case.
struct TableSchema {
  struct Column {
    std::string name;
    std::string type;       // As Hive spells it: "int", "decimal(10,2)", "array<string>".
    bool not_null = false;  // Declared by a constraint.
    bool is_collated = false;
    // For the leaf of a struct, such as address.city: that struct's place.
    std::optional<size_t> leaf_of;

    // Nothing unless its values compare as that type's do.
    std::optional<ColumnType> SureType() const {
      return is_collated ? std::nullopt : ColumnType::Parse(type);
    }
  };
  struct ForeignKey {
    std::vector<std::string> columns;
    std::string parent_database;
    std::string parent_table;
    std::vector<std::string> parent_columns;
    bool rely = false;
  };
  struct UniqueKey {
    std::vector<std::string> columns;
    bool primary = false;
    bool rely = false;
  };

  // Puts the leaves of the structs before the partition keys.
  void AddLeaves();

  std::string database;
  std::string name;
  // The data columns, followed by any leaves, and then by the partition keys.
  std::vector<Column> columns;
  size_t partition_key_count = 0;
  std::vector<UniqueKey> declared_keys;
  std::vector<ForeignKey> foreign_keys;
  // Set for a view: its defining query.
  std::optional<std::string> view_sql;
};

class SchemaSource {
 public:
  virtual ~SchemaSource() = default;

  virtual std::optional<TableSchema> FindTable(const std::string& database,
                                               const std::string& name) = 0;
};

class StatsSource : public SchemaSource {
 public:
  // `columns` are those that the caller needs. An empty `keep` reads every partition.
  virtual std::shared_ptr<const ScanStats> ReadStats(const TableSchema& table,
                                                     const std::vector<std::string>& columns,
                                                     const PartitionPredicate& keep) = 0;

  // Of the whole table. Null if it has none.
  virtual std::shared_ptr<const SynopsisIndex> ReadSynopsis(const TableSchema& /*table*/) {
    return nullptr;
  }
};

}  // namespace statstore::estimator

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/core/metastore.h"

namespace statstore::catalog {

std::shared_ptr<const wire::Table> GetTable(Metastore& metastore, const TableName& name);

// The lists here are sorted by name. Unknown tables are skipped. Throws kNotFound for an unknown
// database.
std::vector<wire::Table> GetTables(Metastore& metastore, const DatabaseName& database,
                                   const std::vector<std::string>& names);

// `pattern` is a NamePattern, or empty for all. No types means any type.
std::vector<std::string> ListTableNames(Metastore& metastore, const DatabaseName& database,
                                        const std::string& pattern,
                                        const std::vector<std::string>& types = {});

std::vector<wire::TableMeta> ListTableMeta(Metastore& metastore,
                                           const DatabaseName& database_pattern,
                                           const std::string& table_pattern,
                                           const std::vector<std::string>& types);

// `filter` is in the partition filters' grammar, over keys such as hive_filter_field_owner__.
std::vector<std::string> FilterTableNames(Metastore& metastore, const DatabaseName& database,
                                          const std::string& filter, std::optional<size_t> limit);

}  // namespace statstore::catalog

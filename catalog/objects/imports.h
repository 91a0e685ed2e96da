// Stores another metastore's objects as they are. Nothing here creates, lists or deletes a file.
#pragma once

#include <string>
#include <vector>

#include "catalog/statistics/statistics_writes.h"
#include "importing_types.h"

namespace statstore::catalog {

template <typename Object>
struct WithStatistics {
  // Its `colStats` count only towards telling whether it has changed.
  Object object;
  std::vector<NamedStats> statistics;
};

// Whether to write an object that has not changed since its last import, and over one that no
// import made.
enum class Force { kNo, kYes };

wire::ImportResponse ImportDatabase(Metastore& metastore,
                                    const wire::ImportDatabaseRequest& request);
// A table whose creation time or keys' names differ is another one, and starts without
// partitions.
wire::ImportResponse ImportTable(Metastore& metastore, const WithStatistics<wire::Table>& table,
                                 const std::string& source, Force force);
wire::ImportResponse ImportPartitions(
    Metastore& metastore, const TableName& table,
    const std::vector<WithStatistics<wire::Partition>>& partitions, Force force);

struct UntranslatedObjects {
  WithStatistics<wire::Table> table;
  std::vector<WithStatistics<wire::Partition>> partitions;
  bool imported = false;
  std::string source;
  std::vector<std::string> imported_partitions;
};

UntranslatedObjects ReadUntranslated(Metastore& metastore, const TableName& table,
                                     const std::vector<std::string>& partition_names);

}  // namespace statstore::catalog

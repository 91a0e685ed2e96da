#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/core/metastore.h"
#include "stats/column_stats.h"

namespace statstore::catalog {

struct NamedStats {
  std::string column;
  std::string type;
  ColumnStats stats;
  // Whether they were derived from Spark's.
  bool is_translation = false;
};

// By partition name. The empty name stands for the table itself.
using StatsByPartition = std::map<std::string, std::vector<NamedStats>>;

enum class WriteMode {
  kReplace,
  // The statistics are those of newly added rows. They are added to the stored ones of columns
  // that are flagged accurate, and dropped for the others, whose stored ones miss some rows.
  kMerge,
};

// Stores the whole batch or none of it, and flags the columns accurate. Other columns are left.
void PutStatistics(Metastore& metastore, const TableName& table, const std::string& engine,
                   const StatsByPartition& batch, WriteMode mode);

struct StatsDeletion {
  // The empty name stands for the table itself. An empty optional is every partition.
  std::optional<std::vector<std::string>> partitions;
  // An empty optional is every column, or every engine.
  std::optional<std::vector<std::string>> columns;
  std::optional<std::string> engine;
};

// Throws kNotFound if columns are named and none of them has statistics.
void DeleteStatistics(Metastore& metastore, const TableName& table, const StatsDeletion& deletion);

}  // namespace statstore::catalog

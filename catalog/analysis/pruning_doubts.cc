#include "catalog/analysis/pruning_doubts.h"

#include <fmt/format.h>

#include "stats/spark_stats.h"

namespace statstore::catalog {
namespace {

// Spark has readers of its own for Parquet and ORC, and goes through Hive's SerDe for the rest.
std::string DoubtOfNullPartition(const wire::Table& table, const PartitionTotals& all) {
  const std::string& serde = table.sd.serdeInfo.serializationLib;
  if (serde.ends_with(".ParquetHiveSerDe") || serde.ends_with(".OrcSerde")) return "";
  for (size_t i = 0; i < all.keys.size(); ++i) {
    const wire::FieldSchema& key = table.partitionKeys.at(i);
    if (!all.keys[i].has_default_partition() || KindOfType(key.type) != ValueKind::kString)
      continue;
    return fmt::format("Spark reads the default partition of {} as text, not as NULL", key.name);
  }
  return "";
}

}  // namespace

std::string DoubtOfPruning(const wire::Table& table, const PartitionTotals& all,
                           bool selects_none) {
  if (all.sizes.partitions == 0) return "";
  if (SparkProviderOf(table.parameters).empty()) {
    if (std::string doubt = DoubtOfNullPartition(table, all); !doubt.empty()) return doubt;
  } else if (FindParameter(table.parameters, "spark.sql.partitionProvider") != "catalog") {
    return "Spark finds the partitions in the directory, not in the catalog";
  }
  // Each partition's analysis repeats a doubt about the whole table, so any one can tell.
  return selects_none ? all.analyses.doubt : "";
}

}  // namespace statstore::catalog

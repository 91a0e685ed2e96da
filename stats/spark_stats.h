// The schema and statistics that Spark keeps in table and partition parameters.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/text.h"
#include "stats/column_stats.h"

namespace statstore {

inline constexpr const char* kSparkStatsPrefix = "spark.sql.statistics.";
inline constexpr const char* kSparkNumRows = "spark.sql.statistics.numRows";
inline constexpr const char* kSparkTotalSize = "spark.sql.statistics.totalSize";

struct SparkField {
  std::string name;  // In its declared case.
  std::string type;  // As Hive spells it. An array or a map is only "array" or "map".
  // What else Spark records of the column. A value that is not a string is in JSON.
  Parameters metadata;

  // Whether its strings compare otherwise than byte by byte.
  bool is_collated() const { return metadata.contains("__COLLATIONS"); }
};

// The data source through which Spark reads a table, in lower case. Empty for a table of Hive's.
std::string SparkProviderOf(const Parameters& parameters);

// Empty for a table that Spark did not create.
std::vector<SparkField> ReadSparkSchema(const Parameters& parameters);

// One column's parameters, such as spark.sql.statistics.colStats.Id.min.
struct SparkColumnStats {
  std::string name;   // In its declared case.
  Parameters fields;  // By the part of the key after the name: "min".

  // Every column's, by lower-case name.
  static std::map<std::string, SparkColumnStats> ReadAll(const Parameters& parameters);
  void AddTo(Parameters& parameters) const;
  void EraseFrom(Parameters& parameters) const;

  // Leaves out any figure that would not fit `field.type`, as Spark fails on such a one.
  static SparkColumnStats Format(const SparkField& field, const ColumnStats& stats);
  // A malformed figure is unknown. `rows` gives a one-valued boolean column its counts.
  ColumnStats Parse(ValueKind kind, std::optional<int64_t> rows) const;

  // Equal for two sets of fields that say the same, however their histograms were packed.
  std::string Canonical() const;
};

// The bytes that Spark assumes for a value of this type.
int64_t SparkDefaultWidth(std::string_view type);

}  // namespace statstore

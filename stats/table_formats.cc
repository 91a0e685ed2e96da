#include "stats/table_formats.h"

#include <fmt/core.h>

#include <boost/json.hpp>

namespace statstore {

FormatKind FormatOf(const Parameters& parameters) {
  if (Lower(FindParameter(parameters, "table_type").value_or("")).starts_with("iceberg")) {
    return FormatKind::kIceberg;
  }
  return SparkProviderOf(parameters) == "delta" ? FormatKind::kDelta : FormatKind::kHive;
}

std::string_view NameOf(FormatKind format) {
  if (format == FormatKind::kHive) return "hive";
  return format == FormatKind::kIceberg ? "iceberg" : "delta";
}

std::string SpellColumns(const std::vector<SparkField>& columns) {
  boost::json::array pairs;
  for (const SparkField& column : columns) {
    pairs.push_back(boost::json::array{column.name, column.type});
  }
  return boost::json::serialize(pairs);
}

std::vector<SparkField> ReadNotedColumns(const Parameters& parameters) {
  const auto text = FindParameter(parameters, kColumnsParameter);
  if (!text) return {};
  boost::json::error_code error;
  const auto pairs = boost::json::try_value_to<std::vector<std::array<std::string, 2>>>(
      boost::json::parse(*text, error));
  if (!pairs) return {};
  std::vector<SparkField> columns;
  for (const auto& [name, type] : *pairs) columns.push_back({name, type});
  return columns;
}

std::string StampOfCommit(int64_t bytes, int64_t modified_nanos) {
  return fmt::format("{} {}", bytes, modified_nanos / 1'000'000'000);
}

std::string DeltaCommitName(int64_t version) { return fmt::format("{:020}.json", version); }

}  // namespace statstore

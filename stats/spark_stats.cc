#include "stats/spark_stats.h"

#include <fmt/format.h>

#include <boost/json.hpp>
#include <cmath>

#include "common/calendar.h"
#include "stats/basic_stats.h"
#include "stats/cell.h"
#include "stats/leaves.h"
#include "stats/spark_histogram.h"

namespace statstore {
namespace {

constexpr std::string_view kColumnPrefix = "spark.sql.statistics.colStats.";
// 0001-01-01 and 9999-12-31.
constexpr int64_t kFirstDay = -719'162;
constexpr int64_t kLastDay = 2'932'896;

// Spark splits a long value into KEY.part.0, KEY.part.1... and KEY.numParts.
std::string ReadLongValue(const Parameters& parameters, const std::string& key) {
  std::string value(FindParameter(parameters, key).value_or(""));
  const int64_t parts = value.empty() ? ReadCount(parameters, key + ".numParts").value_or(0) : 0;
  for (int64_t index = 0; index < parts; ++index) {
    const auto part = FindParameter(parameters, fmt::format("{}.part.{}", key, index));
    if (!part) return "";
    value += *part;
  }
  return value;
}

std::string HiveTypeOf(const boost::json::value& spark_type) {
  if (const auto* nested = spark_type.if_object()) {
    std::string kind = nested->contains("type") ? HiveTypeOf(nested->at("type")) : "";
    const boost::json::value* fields = nested->if_contains("fields");
    if (kind != "struct" || fields == nullptr || !fields->is_array()) return kind;
    std::vector<std::string> members;
    for (const boost::json::value& field : fields->get_array()) {
      boost::json::error_code error;
      const boost::json::value* name = field.find_pointer("/name", error);
      if (name == nullptr || !name->is_string()) return kind;
      members.push_back(QuoteMember(name->get_string()) + ':' + HiveTypeOf(field));
    }
    return fmt::format("struct<{}>", fmt::join(members, ","));
  }
  if (!spark_type.is_string()) return "";
  static const Parameters kRenamed{
      {"byte", "tinyint"}, {"short", "smallint"}, {"integer", "int"}, {"long", "bigint"}};
  const std::string name(spark_type.get_string());
  return std::string(FindParameter(kRenamed, name).value_or(name));
}

Parameters MetadataOf(const boost::json::value& field) {
  const boost::json::value* found = field.get_object().if_contains("metadata");
  Parameters metadata;
  if (found == nullptr || !found->is_object()) return metadata;
  for (const auto& [key, value] : found->get_object()) {
    metadata[key] = value.is_string() ? std::string(value.get_string()) : serialize(value);
  }
  return metadata;
}

std::optional<std::string> FormatSparkBound(const Bound& bound, ValueKind kind,
                                            std::string_view type) {
  std::string text = FormatBound(bound, kind);
  if (const auto* real = std::get_if<double>(&bound)) {
    if (std::isinf(*real)) return *real < 0 ? "-Infinity" : "Infinity";
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }
  if (kind == ValueKind::kDecimal) return text;
  const int64_t value = std::get<int64_t>(bound);
  if (kind == ValueKind::kInteger) {
    return FitsIntegerType(value, type) ? std::optional(text) : std::nullopt;
  }
  const int64_t day = kind == ValueKind::kDate ? value : FloorDivide(value, kSecondsPerDay);
  if (day < kFirstDay || day > kLastDay) return std::nullopt;
  return kind == ValueKind::kDate ? text : text + ".000000";
}

EquiHeightHistogram Rescale(EquiHeightHistogram histogram, double factor) {
  for (auto& bin : histogram.bins) {
    bin.low *= factor;
    bin.high *= factor;
  }
  return histogram;
}

double SparkUnit(ValueKind kind) { return kind == ValueKind::kTimestamp ? kMicrosPerSecond : 1; }

void FormatBoolean(const ColumnStats& stats, Parameters& fields) {
  if (!stats.trues || !stats.falses) return;
  const int values = (*stats.trues > 0 ? 1 : 0) + (*stats.falses > 0 ? 1 : 0);
  fields["distinctCount"] = std::to_string(values);
  if (values == 0) return;
  fields["min"] = *stats.falses > 0 ? "false" : "true";
  fields["max"] = *stats.trues > 0 ? "true" : "false";
}

}  // namespace

std::string SparkProviderOf(const Parameters& parameters) {
  std::string name = Lower(FindParameter(parameters, "spark.sql.sources.provider").value_or(""));
  return name == "hive" ? "" : name;
}

std::vector<SparkField> ReadSparkSchema(const Parameters& parameters) {
  boost::json::error_code error;
  const boost::json::value schema = boost::json::parse(
      ReadLongValue(parameters, "spark.sql.sources.schema"), error, {}, {.max_depth = 256});
  const boost::json::value* fields = schema.find_pointer("/fields", error);
  if (fields == nullptr || !fields->is_array()) return {};
  std::vector<SparkField> result;
  for (const boost::json::value& field : fields->get_array()) {
    const boost::json::value* name = field.find_pointer("/name", error);
    if (name == nullptr || !name->is_string()) return {};
    result.push_back({std::string(name->get_string()), HiveTypeOf(field), MetadataOf(field)});
    // Spark calls a char or a varchar a string, and keeps the true type aside.
    SparkField& added = result.back();
    // A leaf's collation stands inside the type.
    if (added.type.starts_with("struct") &&
        serialize(field).find("__COLLATIONS") != std::string::npos) {
      added.metadata.try_emplace("__COLLATIONS");
    }
    const auto declared = FindParameter(added.metadata, "__CHAR_VARCHAR_TYPE_STRING");
    if (declared && added.type == "string") added.type = *declared;
  }
  return result;
}

std::map<std::string, SparkColumnStats> SparkColumnStats::ReadAll(const Parameters& parameters) {
  std::map<std::string, SparkColumnStats> columns;
  for (auto entry = parameters.lower_bound(std::string(kColumnPrefix));
       entry != parameters.end() && entry->first.starts_with(kColumnPrefix); ++entry) {
    // Column names may hold dots, so the field is found from the end.
    const std::string key = entry->first.substr(kColumnPrefix.size());
    size_t cut = key.rfind(".histogram.part.");
    if (cut == std::string::npos) cut = key.rfind(".histogram.numParts");
    if (cut == std::string::npos) cut = key.rfind('.');
    if (cut == std::string::npos) continue;
    const std::string name = key.substr(0, cut);
    SparkColumnStats& column = columns[Lower(name)];
    if (column.fields.empty()) column.name = name;
    if (column.name == name) column.fields[key.substr(cut + 1)] = entry->second;
  }
  return columns;
}

void SparkColumnStats::AddTo(Parameters& parameters) const {
  for (const auto& [field, value] : fields) {
    parameters[fmt::format("{}{}.{}", kColumnPrefix, name, field)] = value;
  }
}

void SparkColumnStats::EraseFrom(Parameters& parameters) const {
  for (const auto& [field, value] : fields) {
    parameters.erase(fmt::format("{}{}.{}", kColumnPrefix, name, field));
  }
}

SparkColumnStats SparkColumnStats::Format(const SparkField& field, const ColumnStats& stats) {
  Parameters fields{{"version", "2"}};
  const auto put_count = [&](const char* key, std::optional<int64_t> count) {
    if (count) fields[key] = std::to_string(*count);
  };
  put_count("nullCount", stats.nulls);
  // A column that has bounds has values, so its zero means unknown.
  if (stats.distinct != 0 || !stats.low) put_count("distinctCount", stats.distinct);
  if (stats.kind == ValueKind::kBoolean) FormatBoolean(stats, fields);

  if (stats.kind == ValueKind::kString || stats.kind == ValueKind::kBinary) {
    put_count("maxLen", stats.max_length);
    if (stats.average_length) {
      put_count("avgLen", std::llround(std::ceil(std::min(*stats.average_length, 0x1p31))));
    }
  } else {
    put_count("maxLen", SparkDefaultWidth(field.type));
    put_count("avgLen", SparkDefaultWidth(field.type));
  }

  const auto low = stats.low ? FormatSparkBound(*stats.low, stats.kind, field.type) : std::nullopt;
  const auto high =
      stats.high ? FormatSparkBound(*stats.high, stats.kind, field.type) : std::nullopt;
  if (low && high) {
    fields["min"] = *low;
    fields["max"] = *high;
    if (const auto histogram = stats.histogram ? stats.histogram : HistogramFromKll(stats)) {
      fields["histogram"] = EncodeSparkHistogram(Rescale(*histogram, SparkUnit(stats.kind)));
    }
  }
  return {field.name, std::move(fields)};
}

ColumnStats SparkColumnStats::Parse(ValueKind kind, std::optional<int64_t> rows) const {
  const std::string_view min = FindParameter(fields, "min").value_or("");
  const std::string_view max = FindParameter(fields, "max").value_or("");
  ColumnStats stats{.kind = kind,
                    .low = ParseBound(min, kind),
                    .high = ParseBound(max, kind),
                    .nulls = ReadCount(fields, "nullCount"),
                    .distinct = ReadCount(fields, "distinctCount")};
  if (kind == ValueKind::kString || kind == ValueKind::kBinary) {
    stats.max_length = ReadCount(fields, "maxLen");
    stats.average_length = ReadCount(fields, "avgLen");
  }
  if (kind == ValueKind::kBoolean && min == max && stats.nulls && stats.nulls <= rows) {
    const int64_t values = *rows - *stats.nulls;
    if (!min.empty() || values == 0) {
      stats.trues = min == "true" ? values : 0;
      stats.falses = values - *stats.trues;
    }
  }
  if (const auto histogram = DecodeSparkHistogram(ReadLongValue(fields, "histogram"))) {
    stats.histogram = Rescale(*histogram, 1 / SparkUnit(kind));
  }
  return stats;
}

std::string SparkColumnStats::Canonical() const {
  std::string canonical;
  for (const auto& [field, value] : fields) {
    if (!field.starts_with("histogram")) canonical += fmt::format("{}={};", field, value);
  }
  const std::string packed = ReadLongValue(fields, "histogram");
  const auto histogram = DecodeSparkHistogram(packed);
  return canonical + (histogram ? EncodeSparkHistogram(*histogram) : packed);
}

int64_t SparkDefaultWidth(std::string_view type) {
  static const std::map<std::string, int64_t> kWidths{
      {"boolean", 1},   {"tinyint", 1},       {"smallint", 2}, {"int", 4},
      {"float", 4},     {"date", 4},          {"bigint", 8},   {"double", 8},
      {"timestamp", 8}, {"timestamp_ntz", 8}, {"binary", 100}};
  if (KindOfType(type) == ValueKind::kDecimal) {
    const size_t start = type.find('(') + 1;
    const auto digits = ParseNumber<int>(type.substr(start, type.find_first_of(",)") - start));
    return digits.value_or(10) <= 18 ? 8 : 16;
  }
  const auto width = kWidths.find(Lower(type));
  return width == kWidths.end() ? 20 : width->second;
}

}  // namespace statstore

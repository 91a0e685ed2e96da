#include <fmt/format.h>

#include <algorithm>
#include <boost/json.hpp>

#include "analyze/formats/hive/definition_doubts.h"
#include "analyze/formats/hive/folder_listing.h"
#include "analyze/formats/hive/hive_folders.h"
#include "analyze/formats/hive/inferred_schema.h"
#include "analyze/formats/hive/partition_discovery.h"
#include "common/error.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

boost::json::object SparkFieldJson(std::string_view name, const boost::json::value& type) {
  return {{"name", name}, {"type", type}, {"nullable", true}, {"metadata", boost::json::object()}};
}

// Takes a type from the front of `text`, which is as the inference spells it.
boost::json::value TakeSparkType(std::string_view& text) {
  static const Parameters kSparkNames{
      {"tinyint", "byte"}, {"smallint", "short"}, {"int", "integer"}, {"bigint", "long"}};
  const auto take = [&](size_t count) {
    const std::string_view taken = text.substr(0, count);
    text.remove_prefix(taken.size());
    return taken;
  };
  const std::string name(
      take(text.starts_with("decimal") ? text.find(')') + 1 : text.find_first_of("<,>")));
  if (!text.starts_with('<')) {
    return boost::json::string(FindParameter(kSparkNames, name).value_or(name));
  }
  boost::json::array parts;
  while (take(1) != ">" && !text.empty()) {
    if (name != "struct") {
      parts.push_back(TakeSparkType(text));
      continue;
    }
    const size_t quote = text.starts_with('`') ? take(1).size() : 0;
    const std::string_view field = take(text.find(quote > 0 ? '`' : ':'));
    take(quote + 1);
    parts.push_back(SparkFieldJson(field, TakeSparkType(text)));
  }
  if (name == "struct") return {{"type", name}, {"fields", parts}};
  if (name == "array") {
    return {{"type", name}, {"elementType", parts.at(0)}, {"containsNull", true}};
  }
  return {{"type", name},
          {"keyType", parts.at(0)},
          {"valueType", parts.at(1)},
          {"valueContainsNull", true}};
}

// Until its classes are set again, only Spark can read the table.
void SetSparkSource(std::string_view provider, wire::Table& table) {
  SetSparkOnly(provider, table);
  boost::json::array fields;
  for (const auto* columns : {&table.sd.cols, &table.partitionKeys}) {
    for (const wire::FieldSchema& column : *columns) {
      std::string_view type = column.type;
      fields.push_back(SparkFieldJson(column.name, TakeSparkType(type)));
    }
  }
  const std::string key = "spark.sql.sources.schema";
  table.parameters[key] =
      boost::json::serialize(boost::json::object{{"type", "struct"}, {"fields", fields}});
  if (table.partitionKeys.empty()) return;
  table.parameters["spark.sql.partitionProvider"] = "catalog";
  table.parameters[key + ".numPartCols"] = std::to_string(table.partitionKeys.size());
  for (size_t i = 0; i < table.partitionKeys.size(); ++i) {
    table.parameters[fmt::format("{}.partCol.{}", key, i)] = table.partitionKeys[i].name;
  }
}

// Spark ignores the header count of a Hive table, so CSV is one of its data sources. Hive and Trino
// read the same table as text where that gives the same rows.
void SetCsvFormat(const InferredSchema& schema, wire::Table& table) {
  const TextOptions& text = schema.layout.text;
  Parameters& options = table.sd.serdeInfo.parameters;
  options = {{"header", text.header_lines > 0 ? "true" : "false"},
             {"sep", text.delimiter},
             {"escape", std::string(1, *text.escape)}};
  if (text.multi_line) options["multiLine"] = "true";
  if (text.trim_leading) options["ignoreLeadingWhiteSpace"] = "true";
  if (text.trim_trailing) options["ignoreTrailingWhiteSpace"] = "true";
  SetSparkSource("csv", table);
  if (!schema.hive_can_read) return;
  SetClasses(table.sd, "mapred.TextInputFormat", "HiveIgnoreKeyTextOutputFormat", kTextSerDe);
  options["field.delim"] = text.delimiter;
  options["serialization.null.format"] = "";
  if (text.header_lines > 0) table.parameters["skip.header.line.count"] = "1";
}

void SetFileFormat(const InferredSchema& schema, wire::Table& table) {
  if (schema.layout.format == Layout::Format::kCsv) return SetCsvFormat(schema, table);
  if (!schema.hive_can_read) return SetSparkSource(Lower(FormatName(schema.layout.format)), table);
  if (schema.layout.format == Layout::Format::kOrc) {
    return SetClasses(table.sd, "hive.ql.io.orc.OrcInputFormat", "orc.OrcOutputFormat",
                      "ql.io.orc.OrcSerde");
  }
  SetClasses(table.sd, "hive.ql.io.parquet.MapredParquetInputFormat",
             "parquet.MapredParquetOutputFormat", "ql.io.parquet.serde.ParquetHiveSerDe");
}

// A key that the files hold too is read from the directory's name.
void RemovePartitionKeys(const std::vector<wire::FieldSchema>& keys, Layout& layout) {
  const auto is_key = [&](const wire::FieldSchema& field) {
    return std::ranges::count(keys, Lower(field.name), &wire::FieldSchema::name) > 0;
  };
  const auto first = std::ranges::find_if(layout.fields, is_key);
  if (layout.format == Layout::Format::kCsv && !std::all_of(first, layout.fields.end(), is_key)) {
    throw Error(ErrorCode::kInvalidInput,
                "{} is both a partition key and a column in the middle of the CSV files; rename "
                "one of them",
                first->name);
  }
  std::erase_if(layout.fields, is_key);
}

}  // namespace

void DiscoverHiveFolders(FileSystems& file_systems, const Location& location, const CsvHints& csv,
                         DiscoveredTable& found) {
  Listing listing = RequireDataFiles(file_systems, location);
  const DiscoveredPartitions partitions = DiscoverPartitions(listing);
  found.files = std::ssize(listing.files);
  found.bytes = listing.TotalBytes();
  std::erase_if(listing.files, [](const DataFile& file) { return file.size == 0; });
  if (listing.files.empty()) {
    throw Error(ErrorCode::kInvalidInput, "{} holds no data to take columns from",
                location.ToString());
  }
  const Layout::Format format = DetectFormat(file_systems, listing);
  InferredSchema schema = format == Layout::Format::kCsv
                              ? InferCsvSchema(file_systems, listing, csv)
                              : InferColumnarSchema(file_systems, listing, format);
  RemovePartitionKeys(partitions.keys, schema.layout);
  if (schema.layout.fields.empty()) {
    throw Error(ErrorCode::kInvalidInput, "the files of {} have no column that a table can hold",
                location.ToString());
  }
  found.format = FormatName(format);
  found.notes = schema.notes;
  found.is_one_file = listing.files[0].name.empty();
  if (found.is_one_file) {
    schema.hive_can_read = false;
    found.notes.emplace_back(
        "Spark can read this table. For Hive and Trino, register a directory and not a file.");
  } else if (!schema.hive_can_read) {
    found.notes.emplace_back(
        "Spark can read these files. Hive and Trino cannot, as their text reader lacks quotes, "
        "blank lines, padding and most forms of timestamp.");
  }

  if (const size_t at = location.path().find_first_of(kPatternCharacters);
      at != std::string::npos) {
    found.notes.push_back(
        fmt::format("Engines take the '{}' in the path for a pattern, and may not find the files. "
                    "Rename the directory.",
                    location.path()[at]));
  }

  wire::Table& table = found.table;
  table.partitionKeys = partitions.keys;
  found.columns = table.sd.cols = schema.layout.fields;
  SetFileFormat(schema, table);
  for (const auto& [directory, values] : partitions.values) {
    wire::Partition& partition = found.partitions.emplace_back();
    partition.values = values;
    partition.sd.location = location.Child(directory).ToString();
  }
}

}  // namespace statstore::analyze

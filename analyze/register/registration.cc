#include "analyze/register/registration.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json.hpp>
#include <cstdlib>

#include "StatStore.h"
#include "analyze/register/inferred_schema.h"
#include "analyze/register/partition_discovery.h"
#include "common/text.h"

namespace statstore::analyze {
namespace {

constexpr size_t kPartitionsPerAdd = 500;

void SetClasses(wire::StorageDescriptor& descriptor, const std::string& input,
                const std::string& output, const std::string& serde) {
  descriptor.__set_inputFormat("org.apache.hadoop." + input);
  descriptor.__set_outputFormat("org.apache.hadoop.hive.ql.io." + output);
  descriptor.serdeInfo.__set_serializationLib("org.apache.hadoop.hive." + serde);
}

// For the primitive types that CSV columns and partition keys are given.
void SetSparkSchema(wire::Table& table) {
  const Parameters spark_names{{"int", "integer"}, {"bigint", "long"}};
  boost::json::array fields;
  for (const auto* columns : {&table.sd.cols, &table.partitionKeys}) {
    for (const wire::FieldSchema& column : *columns) {
      fields.push_back({{"name", column.name},
                        {"type", FindParameter(spark_names, column.type).value_or(column.type)},
                        {"nullable", true},
                        {"metadata", boost::json::object()}});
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
// read the same table as text where that gives the same rows. Elsewhere they get the classes that
// Spark gives such a table, and fail rather than misread.
void SetCsvFormat(const InferredSchema& schema, wire::Table& table) {
  const TextOptions& text = schema.layout.text;
  Parameters& options = table.sd.serdeInfo.parameters;
  options = {{"path", table.sd.location},
             {"header", "true"},
             {"sep", text.delimiter},
             {"escape", std::string(1, *text.escape)}};
  if (text.multi_line) options["multiLine"] = "true";
  if (text.trim_leading) options["ignoreLeadingWhiteSpace"] = "true";
  if (text.trim_trailing) options["ignoreTrailingWhiteSpace"] = "true";
  table.parameters["spark.sql.sources.provider"] = "csv";
  SetSparkSchema(table);
  const std::string serde = "serde2.lazy.LazySimpleSerDe";
  if (!schema.hive_can_read) {
    return SetClasses(table.sd, "mapred.SequenceFileInputFormat", "HiveSequenceFileOutputFormat",
                      serde);
  }
  SetClasses(table.sd, "mapred.TextInputFormat", "HiveIgnoreKeyTextOutputFormat", serde);
  options["field.delim"] = text.delimiter;
  options["serialization.null.format"] = "";
  table.parameters["skip.header.line.count"] = "1";
}

void SetFileFormat(const InferredSchema& schema, wire::Table& table) {
  if (schema.layout.format == Layout::Format::kCsv) return SetCsvFormat(schema, table);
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

// Returns false if it was there already.
bool CreateDatabaseOf(Client& client, const wire::Table& table) {
  wire::Database database;
  database.name = table.dbName;
  database.__set_catalogName(table.catName);
  try {
    client.Call([&](wire::StatStoreClient& service) { service.create_database(database); });
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kAlreadyExists) throw;
    return false;
  }
}

void AddRegisteredPartitions(Client& client, const Registration& registration) {
  std::vector<wire::Partition> batch;
  for (const wire::Partition& partition : registration.partitions) {
    batch.push_back(partition);
    batch.back().__set_sd(registration.table.sd);
    batch.back().sd.__set_location(partition.sd.location);
    if (batch.size() < kPartitionsPerAdd && &partition != &registration.partitions.back()) continue;
    client.Call([&](wire::StatStoreClient& service) { service.add_partitions(batch); });
    batch.clear();
  }
}

}  // namespace

Registration PlanRegistration(FileSystems& file_systems, const Location& location,
                              const std::string& catalog, const std::string& database,
                              const std::string& table_name) {
  auto listing = ListDataFiles(file_systems, location);
  if (!listing) throw Error(ErrorCode::kNotFound, "{} does not exist", location.ToString());
  const DiscoveredPartitions partitions = DiscoverPartitions(*listing);
  Registration registration{.files = std::ssize(listing->files), .bytes = listing->TotalBytes()};
  std::erase_if(listing->files, [](const DataFile& file) { return file.size == 0; });
  if (listing->files.empty()) {
    throw Error(ErrorCode::kInvalidInput, "{} holds no data to take columns from",
                location.ToString());
  }
  const Layout::Format format = DetectFormat(file_systems, *listing);
  InferredSchema schema = format == Layout::Format::kCsv
                              ? InferCsvSchema(file_systems, *listing)
                              : InferColumnarSchema(file_systems, *listing, format);
  RemovePartitionKeys(partitions.keys, schema.layout);
  if (schema.layout.fields.empty()) {
    throw Error(ErrorCode::kInvalidInput, "the files of {} have no column that a table can hold",
                location.ToString());
  }
  registration.format = FormatName(format);
  registration.notes = schema.notes;
  if (!schema.hive_can_read) {
    registration.notes.emplace_back(
        "Spark can read these files. Hive and Trino cannot, as their text reader lacks quotes, "
        "blank lines, padding and time zones.");
  }

  wire::Table& table = registration.table;
  table.__set_catName(catalog);
  table.dbName = Lower(database);
  table.tableName = Lower(table_name);
  const char* const user = std::getenv("USER");
  table.__set_owner(user != nullptr ? user : "statstore");
  table.tableType = "EXTERNAL_TABLE";
  table.parameters["EXTERNAL"] = "TRUE";
  table.partitionKeys = partitions.keys;
  table.__isset.sd = table.sd.__isset.serdeInfo = true;
  table.sd.cols = schema.layout.fields;
  table.sd.numBuckets = -1;
  table.sd.__set_location(location.ToString());
  SetFileFormat(schema, table);
  for (const auto& [directory, values] : partitions.values) {
    wire::Partition& partition = registration.partitions.emplace_back();
    partition.__set_catName(catalog);
    partition.dbName = table.dbName;
    partition.tableName = table.tableName;
    partition.values = values;
    partition.sd.location = location.Child(directory).ToString();
  }
  return registration;
}

bool StoreRegistrations(Client& client, std::span<const Registration> registrations) {
  const wire::Table& first = registrations.front().table;
  const bool created_database = CreateDatabaseOf(client, first);
  std::vector<std::string> created;
  try {
    for (const Registration& registration : registrations) {
      client.Call(
          [&](wire::StatStoreClient& service) { service.create_table(registration.table); });
      created.push_back(registration.table.tableName);
      AddRegisteredPartitions(client, registration);
    }
  } catch (const Error& error) {
    const std::string database = fmt::format("@{}#{}", first.catName, first.dbName);
    try {
      client.Call([&](wire::StatStoreClient& service) {
        for (const std::string& table : created) {
          service.drop_table(database, table, /*deleteData=*/false);
        }
        if (created_database) {
          service.drop_database(database, /*deleteData=*/false, /*cascade=*/false);
        }
      });
    } catch (const Error& undoing) {
      throw Error(error.code(), "{}; what was created in {} could not be dropped: {}", error.what(),
                  first.dbName, undoing.what());
    }
    throw;
  }
  return created_database;
}

}  // namespace statstore::analyze

#include <filesystem>

#include "analyze/known_formats.h"
#include "analyze/register/registration.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "cli/table_name.h"

namespace statstore::cli {
namespace {

// Text without a scheme is a local path, which may be relative.
Location TypedLocation(const std::string& text) {
  if (text.empty()) throw Error(ErrorCode::kInvalidInput, "the location is empty");
  const size_t scheme_end = text.find(":/");
  const bool has_scheme = scheme_end != std::string::npos && scheme_end < text.find('/');
  return Location::Parse(has_scheme ? text : std::filesystem::absolute(text).string());
}

boost::json::array ColumnsAsJson(const std::vector<wire::FieldSchema>& columns) {
  boost::json::array list;
  for (const wire::FieldSchema& column : columns) {
    list.push_back({{"name", Lower(column.name)}, {"type", column.type}});
  }
  return list;
}

std::string CountOfThings(int64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", WithSeparators(count), thing, count == 1 ? "" : "s");
}

}  // namespace

void Register(const Invocation& invocation, const std::string& table, const std::string& location) {
  const TableRef name = ParseTableName(invocation, table);
  const analyze::DiscoveredTable made =
      analyze::DiscoverTable(invocation.file_systems, TypedLocation(location), name.catalog,
                             name.database, name.table, invocation.csv);
  const bool created_database = analyze::StoreRegistrations(invocation.client, {&made, 1});

  const std::string full_name = made.table.dbName + "." + made.table.tableName;
  if (invocation.json) {
    return PrintJson({{"table", full_name},
                      {"location", made.table.sd.location},
                      {"format", Lower(made.format)},
                      {"columns", ColumnsAsJson(made.columns)},
                      {"partition_keys", ColumnsAsJson(made.table.partitionKeys)},
                      {"partitions", made.partitions.size()},
                      {"files", made.files},
                      {"bytes", made.bytes},
                      {"created_database", created_database},
                      {"notes", boost::json::array(made.notes.begin(), made.notes.end())}});
  }
  if (created_database) fmt::print("Created the database {}.\n", made.table.dbName);
  fmt::print(
      "Registered {}: {}{} at {}\n\n", full_name, CountOfThings(made.files, made.format + " file"),
      made.partitions.empty() ? ""
                              : " in " + CountOfThings(std::ssize(made.partitions), "partition"),
      Printable(made.table.sd.location));
  std::vector<std::vector<std::string>> rows{{"column", "type"}};
  for (const wire::FieldSchema& column : made.columns) {
    rows.push_back({Lower(column.name), column.type});
  }
  for (const wire::FieldSchema& key : made.table.partitionKeys) {
    rows.push_back({key.name, key.type + " (partition key)"});
  }
  fmt::print("{}\n", FormatTable(rows));
  for (const std::string& note : made.notes) fmt::print("Note: {}\n", Printable(note));
  fmt::print("Next: statstore analyze {}\n", full_name);
}

}  // namespace statstore::cli

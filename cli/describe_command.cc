#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "common/calendar.h"
#include "common/text.h"

namespace statstore::cli {
namespace {

// Reads "table", "database.table" or "catalog.database.table", with or without backticks.
wire::DescribeRequest DescribeRequestFor(const Invocation& invocation, std::string name) {
  std::erase(name, '`');
  const std::vector<std::string_view> parts = Split(name, '.');
  if (parts.size() > 3) throw Error(ErrorCode::kInvalidInput, "'{}' is not a table's name", name);
  wire::DescribeRequest request;
  request.table = parts.back();
  request.database = parts.size() > 1 ? parts[parts.size() - 2] : invocation.database;
  request.__set_catalog(parts.size() > 2 ? std::string(parts[0]) : invocation.catalog);
  return request;
}

boost::json::object ColumnToJson(const wire::ColumnDescription& column) {
  const auto& set = column.__isset;
  return {{"name", column.name},
          {"type", column.type},
          {"partition_key", column.partition_key},
          {"low", OrNull(set.low, column.low)},
          {"high", OrNull(set.high, column.high)},
          {"nulls", OrNull(set.nulls, column.nulls)},
          {"distinct", OrNull(set.distinct, column.distinct)},
          {"trues", OrNull(set.trues, column.trues)},
          {"falses", OrNull(set.falses, column.falses)},
          {"max_length", OrNull(set.max_length, column.max_length)},
          {"average_length", OrNull(set.average_length, JsonNumber(column.average_length))},
          {"analyzed_at", OrNull(set.analyzed_at, column.analyzed_at)},
          {"source", OrNull(set.source, column.source)},
          {"complete", column.complete}};
}

std::string ValuesOf(const wire::ColumnDescription& column) {
  const auto& set = column.__isset;
  if (set.low || set.high) {
    return fmt::format("{} to {}", set.low ? column.low : "?", set.high ? column.high : "?");
  }
  if (set.trues && set.falses) {
    return fmt::format("{} true, {} false", WithSeparators(column.trues),
                       WithSeparators(column.falses));
  }
  if (set.average_length && set.max_length) {
    return fmt::format("length {:.1f}, at most {}", column.average_length, column.max_length);
  }
  return "-";
}

void PrintForPeople(const wire::TableDescription& table) {
  std::string heading = fmt::format("{}.{}: ", table.database, table.table);
  if (table.table_type == "VIRTUAL_VIEW") {
    heading += "a view, which has no statistics of its own";
  } else if (table.__isset.rows) {
    heading += fmt::format("{} rows, from {}", WithSeparators(table.rows), table.rows_source);
  } else {
    heading += "no row count; run ANALYZE TABLE in Spark, Hive or Trino";
  }
  if (table.__isset.partitions) {
    heading += fmt::format("; {} partitions", WithSeparators(table.partitions));
  }

  std::vector<std::vector<std::string>> rows{
      {"column", "type", "nulls", "distinct", "values", "analyzed", "source"}};
  for (const wire::ColumnDescription& column : table.columns) {
    const auto& set = column.__isset;
    rows.push_back({column.name, column.type, set.nulls ? WithSeparators(column.nulls) : "-",
                    set.distinct ? WithSeparators(column.distinct) : "-", ValuesOf(column),
                    set.analyzed_at ? Age(NowSeconds() - column.analyzed_at) : "-",
                    set.source ? column.source : "no statistics"});
  }
  fmt::print("{}\n\n{}", Printable(heading), FormatTable(rows));
}

}  // namespace

void Describe(const Invocation& invocation, const std::string& table) {
  const wire::TableDescription description =
      invocation.client.Describe(DescribeRequestFor(invocation, table));
  if (!invocation.json) {
    PrintForPeople(description);
    return;
  }
  boost::json::array columns;
  for (const wire::ColumnDescription& column : description.columns) {
    columns.push_back(ColumnToJson(column));
  }
  const auto& set = description.__isset;
  PrintJson({{"database", description.database},
             {"table", description.table},
             {"table_type", description.table_type},
             {"rows", OrNull(set.rows, description.rows)},
             {"rows_source", OrNull(set.rows_source, description.rows_source)},
             {"partitions", OrNull(set.partitions, description.partitions)},
             {"columns", std::move(columns)},
             {"sample_rows", description.sample_rows},
             {"synopsis_bytes", description.synopsis_bytes}});
}

}  // namespace statstore::cli

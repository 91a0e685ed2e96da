#include "cli/describe_statement.h"

#include <fmt/format.h>

#include "cli/analyze_command.h"
#include "cli/description_output.h"
#include "cli/output.h"
#include "common/calendar.h"
#include "stats/basic_stats.h"

namespace statstore::cli {
namespace {

using Style = DescribeStatement::Style;
using Lines = std::vector<std::vector<std::string>>;

// What is shown of a table or partition beside its columns.
struct Details {
  std::string kind;
  Lines facts;
  wire::TableTotals totals;
  // Without the totals.
  Parameters parameters;
};

Details ReadDetails(const Invocation& invocation, const TableRef& name,
                    const wire::AnalysisPlan& plan, bool of_partition) {
  const wire::Table& table = plan.table;
  Details details{
      "Table", {{"Database", table.dbName}, {"Table", table.tableName}}, {}, table.parameters};
  wire::StorageDescriptor descriptor = table.sd;
  int64_t created = table.createTime;
  if (of_partition) {
    const wire::Partition partition = invocation.client.GetPartition(
        name.catalog, name.database, name.table, plan.targets.at(0).name);
    details.kind = "Partition";
    details.facts.push_back(
        {"Partition Value", fmt::format("[{}]", fmt::join(partition.values, ", "))});
    details.parameters = partition.parameters;
    descriptor = partition.sd;
    created = partition.createTime;
    if (const auto count = ReadCount(partition.parameters, kNumFiles)) {
      details.totals.__set_files(*count);
    }
    if (const auto count = ReadCount(partition.parameters, kNumRows)) {
      details.totals.__set_rows(*count);
    }
    if (const auto count = ReadCount(partition.parameters, kTotalSize)) {
      details.totals.__set_bytes(*count);
    }
    if (const auto count = ReadCount(partition.parameters, kRawDataSize)) {
      details.totals.__set_raw_bytes(*count);
    }
  } else {
    details.facts.push_back({"Owner", table.owner});
    details.facts.push_back({"Table Type", table.tableType});
    wire::TotalsRequest request;
    request.database = name.database;
    request.table = name.table;
    request.__set_catalog(name.catalog);
    details.totals = invocation.client.GetTableTotals(request);
  }
  details.facts.insert(details.facts.end(),
                       {{"CreateTime", FormatTimestamp(created) + " UTC"},
                        {"Location", descriptor.location},
                        {"SerDe Library", descriptor.serdeInfo.serializationLib},
                        {"InputFormat", descriptor.inputFormat}});
  for (const char* key : {kNumFiles, kNumRows, kTotalSize, kRawDataSize}) {
    details.parameters.erase(key);
  }
  // Spark's own records are long, and repeat what is shown elsewhere.
  std::erase_if(details.parameters, [](const auto& entry) {
    return entry.first.starts_with("spark.sql.statistics.") ||
           entry.first.starts_with("spark.sql.sources.schema");
  });
  return details;
}

// The totals come first, in Hive's order.
Lines ParameterLines(const Details& details) {
  Lines lines;
  const std::string totals = FormatTotals(details.totals);
  for (const std::string_view figure : Split(totals, ',')) {
    const auto halves = Split(Trim(figure), '=');
    if (halves.size() == 2) lines.push_back({std::string(halves[0]), std::string(halves[1])});
  }
  for (const auto& [key, value] : details.parameters) lines.push_back({key, value});
  return lines;
}

std::string JoinPairs(const Lines& lines, std::string_view mark) {
  std::vector<std::string> pairs;
  for (const auto& line : lines) pairs.push_back(fmt::to_string(fmt::join(line, mark)));
  return fmt::to_string(fmt::join(pairs, ", "));
}

void PrintFields(std::string_view heading, const std::vector<wire::FieldSchema>& fields) {
  Lines lines{{"# col_name", "data_type", "comment"}};
  for (const wire::FieldSchema& field : fields) {
    lines.push_back({field.name, field.type, field.comment});
  }
  if (!fields.empty()) fmt::print("{}{}", heading, FormatTable(lines));
}

void PrintDetailsAsJson(const wire::AnalysisPlan& plan, const Details& details) {
  boost::json::array columns;
  for (const auto* fields : {&plan.columns, &plan.table.partitionKeys}) {
    for (const wire::FieldSchema& field : *fields) {
      columns.push_back(
          {{"name", field.name}, {"type", field.type}, {"partition_key", fields != &plan.columns}});
    }
  }
  boost::json::object facts, parameters;
  for (const auto& line : details.facts) facts[line[0]] = line[1];
  for (const auto& line : ParameterLines(details)) parameters[line[0]] = line[1];
  PrintJson({{"columns", columns}, {"details", facts}, {"parameters", parameters}});
}

void DescribeColumn(const Invocation& invocation, const TableRef& name,
                    const DescribeStatement& statement) {
  const wire::TableDescription table =
      invocation.client.Describe(DescribeRequestFor(name, statement.partition));
  const auto column =
      std::ranges::find(table.columns, statement.column, &wire::ColumnDescription::name);
  if (column == table.columns.end()) {
    throw Error(ErrorCode::kNotFound, "{}.{} has no column {}", table.database, table.table,
                statement.column.value());
  }
  if (invocation.json) {
    PrintJson(ColumnToJson(*column));
    return;
  }
  const auto& set = column->__isset;
  const auto shown = [](bool is_set, const auto& value) {
    return is_set ? fmt::format("{}", value) : "";
  };
  fmt::print("{}", FormatTable({{"col_name", column->name},
                                {"data_type", column->type},
                                {"min", shown(set.low, column->low)},
                                {"max", shown(set.high, column->high)},
                                {"num_nulls", shown(set.nulls, column->nulls)},
                                {"distinct_count", shown(set.distinct, column->distinct)},
                                {"avg_col_len", shown(set.average_length, column->average_length)},
                                {"max_col_len", shown(set.max_length, column->max_length)},
                                {"num_trues", shown(set.trues, column->trues)},
                                {"num_falses", shown(set.falses, column->falses)},
                                {"source", set.source ? column->source : "no statistics"}}));
  fmt::print("{}", DrawColumn(*column));
}

}  // namespace

void RunDescribeStatement(const Invocation& invocation, const DescribeStatement& statement) {
  const TableRef name = ParseTableName(invocation, statement.table);
  if (statement.column) {
    DescribeColumn(invocation, name, statement);
    return;
  }
  const bool of_partition = !statement.partition.empty();
  wire::AnalysisPlanRequest request = PlanRequestFor(name, statement.partition);
  request.without_targets = !of_partition;
  const wire::AnalysisPlan plan = invocation.client.PlanAnalysis(request);
  if (of_partition && plan.targets.size() != 1) {
    throw Error(ErrorCode::kInvalidInput,
                "DESCRIBE takes one partition; give a value for each key");
  }
  const Details details = ReadDetails(invocation, name, plan, of_partition);
  if (invocation.json) {
    PrintDetailsAsJson(plan, details);
    return;
  }
  PrintFields("", plan.columns);
  PrintFields("\n# Partition Information\n", plan.table.partitionKeys);
  if (statement.style == Style::kExtended) {
    fmt::print("\n{}\n",
               Printable(fmt::format("Detailed {0} Information  {0}({1}, parameters:{{{2}}})",
                                     details.kind, JoinPairs(details.facts, ":"),
                                     JoinPairs(ParameterLines(details), "="))));
  } else if (statement.style == Style::kFormatted) {
    fmt::print("\n# Detailed {0} Information\n{1}\n# {0} Parameters\n{2}", details.kind,
               FormatTable(details.facts), FormatTable(ParameterLines(details)));
  }
}

}  // namespace statstore::cli

#include "cli/workload.h"

#include "analyze/known_formats.h"
#include "cli/analyze_command.h"
#include "cli/output.h"
#include "cli/script.h"
#include "estimator/advice/column_groups.h"
#include "estimator/plan/parser.h"
#include "estimator/plan/view.h"
#include "stats/table_formats.h"

namespace statstore::cli {

std::optional<estimator::TableSchema> CatalogSchemas::FindTable(const std::string& database,
                                                                const std::string& name) {
  const auto [entry, is_new] = known_.try_emplace({database, name});
  if (!is_new) return entry->second;
  wire::AnalysisPlanRequest request = PlanRequestFor({invocation_.catalog, database, name});
  request.without_targets = true;
  wire::AnalysisPlan plan;
  try {
    plan = invocation_.client.PlanAnalysis(request);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    return std::nullopt;
  }
  const wire::Table& table = plan.table;
  estimator::TableSchema schema{
      .database = database, .name = name, .partition_key_count = table.partitionKeys.size()};
  // The catalog has no columns of a Delta table before its first analysis.
  if (FormatOf(table.parameters) == FormatKind::kDelta &&
      !table.parameters.contains(kColumnsParameter)) {
    try {
      plan.columns = analyze::OpenFormat(invocation_.file_systems, plan)->columns();
    } catch (const Error&) {
      plan.columns.clear();  // Its analysis meets the same error, and reports it.
    }
  }
  for (const auto* fields : {&plan.columns, &plan.table.partitionKeys}) {
    for (const wire::FieldSchema& field : *fields) {
      schema.columns.push_back({Lower(field.name), field.type});
    }
  }
  schema.AddLeaves();
  if (table.tableType == "VIRTUAL_VIEW") {
    schema.view_sql = estimator::ChooseViewText(table.viewOriginalText, table.viewExpandedText);
  }
  return entry->second = schema;
}

void AddWorkloadGroups(const Invocation& invocation, const std::string& path,
                       std::vector<analyze::TableRequest>& tables) {
  const std::vector<std::string> queries = ReadStatements(path, invocation.dialect.for_parser);
  if (tables.empty()) return;
  // Bare names are first looked up in the database that is being analyzed.
  const std::array databases{tables[0].plan.database, Lower(invocation.database)};
  CatalogSchemas schemas(invocation);
  size_t understood = 0;
  for (size_t i = 0; i < queries.size(); ++i) {
    std::optional<std::vector<estimator::TableGroup>> found;
    std::string cause;
    for (const std::string& database : databases) {
      try {
        if (!found) {
          found = estimator::FindColumnGroups(
              *estimator::ParseQuery(queries[i], invocation.dialect.for_parser), schemas, database);
        }
      } catch (const Error& error) {
        if (error.code() == ErrorCode::kUnavailable) throw;
        if (cause.empty()) cause = error.what();
      }
    }
    if (!found) {
      fmt::print(stderr, "note: skipped query {} of {}: {}\n", i + 1, Printable(path),
                 Printable(cause));
      continue;
    }
    ++understood;
    for (const estimator::TableGroup& group : *found) {
      for (analyze::TableRequest& table : tables) {
        if (table.plan.database == group.database && table.plan.table == group.table &&
            std::ranges::count(table.groups, group.columns) == 0) {
          table.groups.push_back(group.columns);
        }
      }
    }
  }
  if (understood == 0) throw Error(ErrorCode::kInvalidInput, "no query of {} could be used", path);
}

}  // namespace statstore::cli

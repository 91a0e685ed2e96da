#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/output.h"
#include "cli/script.h"
#include "common/text.h"

namespace statstore::cli {
namespace {

boost::json::object StepToJson(const wire::EstimateResult& result, size_t index) {
  const wire::EstimateStep& step = result.steps.at(index);
  boost::json::array children;
  for (const int32_t child : step.children) children.push_back(StepToJson(result, child));
  return {{"operation", step.operation}, {"rows", JsonNumber(step.rows)},
          {"rule", step.rule},           {"inputs", boost::json::value_from(step.inputs)},
          {"guess", step.guess},         {"children", std::move(children)}};
}

}  // namespace

wire::EstimatorRequest EstimatorRequestFor(const Invocation& invocation, const std::string& sql) {
  wire::EstimatorRequest request;
  request.__set_sql(sql);
  request.__set_catalog(invocation.catalog);
  request.__set_database(invocation.database);
  request.__set_model(invocation.model);
  return request;
}

void Keys(const Invocation& invocation, const std::string& table_or_query) {
  const wire::UniqueKeysResult result =
      invocation.client.UniqueKeys(EstimatorRequestFor(invocation, table_or_query));
  boost::json::array keys;
  std::vector<std::vector<std::string>> rows{{"key", "evidence", "nullable", "because"}};
  for (const wire::UniqueKey& key : result.keys) {
    const std::string evidence = Lower(wire::to_string(key.evidence));
    keys.push_back({{"columns", boost::json::value_from(key.columns)},
                    {"evidence", evidence},
                    {"nullable", key.nullable},
                    {"reason", key.reason}});
    rows.push_back({key.columns.empty() ? "at most one row"
                                        : fmt::format("({})", fmt::join(key.columns, ", ")),
                    evidence, key.nullable ? "yes" : "no", key.reason});
  }
  if (invocation.json) {
    PrintJson({{"keys", std::move(keys)}, {"notes", boost::json::value_from(result.notes)}});
    return;
  }
  fmt::print("{}", result.keys.empty() ? "No unique key was found.\n" : FormatTable(rows));
  for (const std::string& note : result.notes) fmt::print("note: {}\n", Printable(note));
}

void Estimate(const Invocation& invocation, const std::string& query) {
  const wire::EstimateResult result =
      invocation.client.Estimate(EstimatorRequestFor(invocation, query));
  if (invocation.json) {
    PrintJson({{"rows", JsonNumber(result.rows)},
               {"upper_bound", OrNull(result.__isset.upper_bound, JsonNumber(result.upper_bound))},
               {"plan", StepToJson(result, 0)}});
  } else {
    fmt::print("{}\n", Trim(Printable(result.text)));
  }
}

void EstimateFile(const Invocation& invocation, const std::string& path) {
  const std::vector<std::string> queries = ReadStatements(path);
  size_t failures = 0;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (!invocation.json) fmt::print("{}-- query {}\n", i > 0 ? "\n" : "", i + 1);
    try {
      Estimate(invocation, queries[i]);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kUnavailable) throw;
      ++failures;
      // A failed query keeps its line, so that answers stay in step with queries.
      if (invocation.json) {
        PrintJson({{"rows", nullptr},
                   {"upper_bound", nullptr},
                   {"plan", nullptr},
                   {"error", error.what()}});
      }
      std::fflush(stdout);
      fmt::print(stderr, "statstore: query {}: {}\n", i + 1, Printable(error.what()));
    }
  }
  if (failures > 0) {
    throw Error(ErrorCode::kFailed, "{} of {} queries failed", failures, queries.size());
  }
}

}  // namespace statstore::cli
